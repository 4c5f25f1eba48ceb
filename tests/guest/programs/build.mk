# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each C file here is a program on the guests' PATH. All are linked with lib/.

PROGRAM_DIR := tests/guest/programs
PROGRAM_HEADERS := $(wildcard $(PROGRAM_DIR)/lib/*.h)
PROGRAM_LIB := $(patsubst $(PROGRAM_DIR)/%.c,build/rig/programs/%.o,\
	$(wildcard $(PROGRAM_DIR)/lib/*.c))
PROGRAMS := $(patsubst $(PROGRAM_DIR)/%.c,build/rig/programs/%,$(wildcard $(PROGRAM_DIR)/*.c))

RIG_TARGETS += $(PROGRAMS)

$(PROGRAM_LIB): build/rig/programs/%.o: $(PROGRAM_DIR)/%.c $(PROGRAM_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(RIG_CFLAGS) -c -o $@ $<

$(PROGRAMS): build/rig/programs/%: $(PROGRAM_DIR)/%.c $(PROGRAM_LIB) $(PROGRAM_HEADERS)
	@$(CC) $(RIG_CFLAGS) $(PROGRAM_CFLAGS) -o $@ $< $(PROGRAM_LIB) -libverbs -pthread \
		$(PROGRAM_LIBS)
