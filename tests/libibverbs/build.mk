# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The provider as it is installed, and a program that prints what it learns of libibverbs.

BUILT_FOR_libibverbs := rig/provider-files build/rig/print-layout

.PHONY: rig/provider-files
rig/provider-files: $(PROVIDER_FILES)
	+@$(MAKE) provider-files DESTDIR=build/rig/provider-files

build/rig/print-layout: tests/libibverbs/print_layout.c $(PROVIDER_COMPAT)/library.c \
		$(PROVIDER_COMPAT)/layout.c $(PROVIDER_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(RIG_CFLAGS) -I$(PROVIDER_DIR) -fsanitize=address -o $@ $(filter %.c,$^) -libverbs

ifdef COVERAGE
$(PROVIDER_OUT)/libpvrdma.so: build/rig/old_strtol.o
endif

build/rig/old_strtol.o: tests/libibverbs/old_strtol.c
	@mkdir -p $(@D)
	@$(CC) -std=c11 -fPIC -c -o $@ $<
