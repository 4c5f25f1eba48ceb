# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Builds the provider against an unbuilt rdma-core source tree.

PROVIDER_DIR := providers/pvrdma
PROVIDER_OUT := build/provider
PROVIDER_CONFIG := $(PROVIDER_OUT)/include/config.h
PROVIDER_SOURCES := $(wildcard $(PROVIDER_DIR)/*.c)
PROVIDER_HEADERS := $(PROVIDER_CONFIG) \
	$(wildcard $(PROVIDER_DIR)/*.h $(PROVIDER_DIR)/compat/*.h include/uapi/pvrdma/*.h)
PROVIDER_OBJECTS := $(PROVIDER_SOURCES:$(PROVIDER_DIR)/%.c=$(PROVIDER_OUT)/%.o)

PROVIDER_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -Iinclude/uapi -isystem $(PROVIDER_OUT)/include
# The signatures of the ops are libibverbs's, used or not.
PROVIDER_WARNINGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wmissing-prototypes -Wshadow
# A post passes through five files, and only the linker can inline across them.
PROVIDER_CODEGEN := -fPIC -fno-semantic-interposition -flto=auto
CFLAGS ?= -O2 -g

# Expanded only in recipes, once the configuration exists.
PROVIDER_ABI = $(shell sed -n 's/^.define IBVERBS_PABI_VERSION //p' $(PROVIDER_CONFIG))
PROVIDER_LIBRARY = build/libpvrdma-rdmav$(PROVIDER_ABI).so

.PHONY: provider provider-sparse provider-configure

provider: $(PROVIDER_OUT)/libpvrdma.so
	@[ $< -ef $(PROVIDER_LIBRARY) ] || ln -f $< $(PROVIDER_LIBRARY)

$(PROVIDER_CONFIG): provider-configure
	@$(PROVIDER_DIR)/configure.sh "$(RDMA_CORE)" $(PROVIDER_OUT) $(CC) $(PROVIDER_CPPFLAGS)

$(PROVIDER_OUT)/%.o: $(PROVIDER_DIR)/%.c $(PROVIDER_HEADERS)
	@$(CC) $(PROVIDER_CPPFLAGS) $(PROVIDER_WARNINGS) $(CPPFLAGS) $(PROVIDER_CODEGEN) \
		$(CFLAGS) -c -o $@ $<

$(PROVIDER_OUT)/libpvrdma.so: $(PROVIDER_OBJECTS) $(PROVIDER_DIR)/libpvrdma.map
	@echo "linking $(PROVIDER_LIBRARY)"
	@$(CC) $(PROVIDER_CODEGEN) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(PROVIDER_OBJECTS) \
		-Wl,-z,defs -Wl,--version-script=$(PROVIDER_DIR)/libpvrdma.map \
		-libverbs -ldl -pthread

provider-sparse: $(PROVIDER_CONFIG)
	@for source in $(PROVIDER_SOURCES); do \
		sparse -Wsparse-error -D__CHECK_ENDIAN__ -I$(PROVIDER_OUT)/sparse \
			$(PROVIDER_CPPFLAGS) $$source || exit; \
	done
