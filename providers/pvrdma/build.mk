# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Builds the provider and check-provider, from libibverbs's public headers alone.

PROVIDER_DIR := providers/pvrdma
PROVIDER_OUT := build/provider
PROVIDER_COMPAT := $(PROVIDER_DIR)/compat
PROVIDER_SOURCES := $(wildcard $(PROVIDER_DIR)/*.c $(PROVIDER_COMPAT)/*.c)
PROVIDER_CHECK_SOURCES := $(wildcard $(PROVIDER_COMPAT)/check/*.c)
PROVIDER_HEADERS := $(wildcard $(PROVIDER_DIR)/*.h $(PROVIDER_COMPAT)/*.h \
	$(PROVIDER_COMPAT)/check/*.h include/uapi/pvrdma/*.h)
PROVIDER_OBJECTS := $(PROVIDER_SOURCES:$(PROVIDER_DIR)/%.c=$(PROVIDER_OUT)/%.o)
PROVIDER_CHECK_OBJECTS := $(PROVIDER_CHECK_SOURCES:$(PROVIDER_DIR)/%.c=$(PROVIDER_OUT)/%.o) \
	$(PROVIDER_OUT)/compat/library.o
PROVIDER_FILES := $(PROVIDER_OUT)/libpvrdma.so $(PROVIDER_OUT)/check-provider

# The numbers of libibverbs's private ABI in releases 33 to 65.
PROVIDER_KNOWN_ABIS := 33 34 57 59 64 65
PROVIDER_HOME := /usr/lib/pvrdma

PROVIDER_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude/uapi
# The signatures of the ops are libibverbs's, used or not.
PROVIDER_WARNINGS = -Wall -Wextra -Wno-unused-parameter -Wmissing-prototypes -Wshadow $(WERROR)
# A post passes through five files, and only the linker can inline across them. Older compilers
# lack the first form, and clang needs a linker plugin that may not be installed.
PROVIDER_LTO = $(eval PROVIDER_LTO := $(shell for flag in -flto=auto -flto; do \
	$(CC) $$flag -shared -o $(PROVIDER_OUT)/lto.so $(PROVIDER_COMPAT)/ioctl.c 2>/dev/null && \
	echo $$flag && break; done))$(PROVIDER_LTO)
# Packing pairs of fields into vectors takes more instructions than it saves.
PROVIDER_CODEGEN = -fPIC -fno-semantic-interposition -fno-tree-slp-vectorize $(PROVIDER_LTO)
CFLAGS ?= -O2 -g

.PHONY: provider provider-files provider-sparse

provider: $(PROVIDER_FILES)
	@abis=$$($(PROVIDER_COMPAT)/link/abi-numbers "$(RDMA_CORE)" $(CC) $(LDFLAGS)) && \
	for abi in $$abis; do \
		library=build/libpvrdma-rdmav$$abi.so; \
		[ $< -ef $$library ] || ln -f $< $$library || exit; \
	done

provider-files: $(PROVIDER_FILES)
	@install -d "$(DESTDIR)$(PROVIDER_HOME)"
	@install -m 644 $(PROVIDER_OUT)/libpvrdma.so "$(DESTDIR)$(PROVIDER_HOME)"
	@install -m 755 $(PROVIDER_OUT)/check-provider "$(DESTDIR)$(PROVIDER_HOME)"
	@for abi in $(PROVIDER_KNOWN_ABIS); do \
		ln -sf libpvrdma.so "$(DESTDIR)$(PROVIDER_HOME)/libpvrdma-rdmav$$abi.so" || exit; \
	done

$(PROVIDER_OUT)/compat/check:
	@mkdir -p $@

$(PROVIDER_OUT)/%.o: $(PROVIDER_DIR)/%.c $(PROVIDER_HEADERS) | $(PROVIDER_OUT)/compat/check
	@$(CC) $(PROVIDER_CPPFLAGS) $(PROVIDER_WARNINGS) $(CPPFLAGS) $(PROVIDER_CODEGEN) \
		$(CFLAGS) -c -o $@ $<

$(PROVIDER_OUT)/unversioned.so: $(PROVIDER_COMPAT)/link/unversioned.c | $(PROVIDER_OUT)/compat/check
	@$(CC) -fPIC -shared -nostdlib -Wl,-soname,libdl.so.2 -o $@ $<

$(PROVIDER_OUT)/libpvrdma.so: $(PROVIDER_OBJECTS) $(PROVIDER_OUT)/unversioned.so \
		$(PROVIDER_DIR)/libpvrdma.map
	@echo "linking $@"
	@$(CC) $(PROVIDER_CODEGEN) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter-out %.map,$^) \
		-Wl,-z,defs -Wl,--version-script=$(PROVIDER_DIR)/libpvrdma.map -libverbs -pthread

$(PROVIDER_OUT)/check-provider: $(PROVIDER_CHECK_OBJECTS)
	@$(CC) $(PROVIDER_CODEGEN) $(CFLAGS) $(LDFLAGS) -o $@ $^ -libverbs -ldl

# rdma-core's source has versions of three libc headers in which sparse can follow byte order.
provider-sparse:
	@for source in $(PROVIDER_SOURCES) $(PROVIDER_CHECK_SOURCES); do \
		sparse -Wsparse-error -D__CHECK_ENDIAN__ -I$(RDMA_CORE)/buildlib/sparse-include \
			-I$(RDMA_CORE) $(PROVIDER_CPPFLAGS) $$source || exit; \
	done
