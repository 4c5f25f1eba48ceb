# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The device model. See docs/model.md.

MODEL_HEADERS := $(wildcard tests/model/*/*.h drivers/hw/*.h) include/uapi/pvrdma/queue.h
MODEL_OBJECTS := $(patsubst tests/%.c,build/rig/%.o,$(wildcard tests/model/*.c tests/model/*/*.c))

RIG_TARGETS += build/rig/pvrdma-model

$(MODEL_OBJECTS): build/rig/%.o: tests/%.c $(MODEL_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(RIG_CFLAGS) -Itests/model -Idrivers/hw -Iinclude/uapi -c -o $@ $<

build/rig/pvrdma-model: $(MODEL_OBJECTS)
	@$(CC) -o $@ $^ -ljson-c
