# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The targets that run inside the rig. The top Makefile enters it and calls them.

RDMA_CORE := /usr/src/rdma-core
include Makefile

RIG_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE
RIG_TARGETS :=
UNIT_TESTS :=

RELEASE := $(shell python3 -m harness.kernel $(KERNEL))
ifeq ($(RELEASE),)
$(error cannot use KERNEL=$(KERNEL))
endif

include $(wildcard tests/*/build.mk tests/*/*/build.mk)
include tests/lint.mk

.PHONY: rig/demo rig/test rig/rig-build

GUEST_TARGETS := guest-files $(if $(wildcard providers/pvrdma/build.mk),provider)

rig/demo: $(GUEST_TARGETS) build/rig/pvrdma-model build/rig/programs/which_provider
	@python3 -m harness.demo $(KERNEL)

rig/rig-build: $(GUEST_TARGETS) $(RIG_TARGETS) $(UNIT_TESTS)

rig/test: rig/rig-build
	@UNIT_TESTS='$(UNIT_TESTS)' pytest -c tests/pytest.ini --kernel=$(KERNEL) $(TESTS)
