# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The targets that run inside the rig. The top Makefile enters it and calls them.

RDMA_CORE := /usr/src/rdma-core
include Makefile

RIG_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE
RIG_TARGETS :=
UNIT_TESTS :=

SERIES := $(or $(KERNEL),6.12)
RELEASE := $(shell python3 -m harness.kernel $(SERIES))
ifeq ($(RELEASE),)
$(error cannot use KERNEL=$(KERNEL))
endif

include $(wildcard tests/*/build.mk tests/*/*/build.mk)
include tests/lint.mk

.PHONY: rig/demo rig/test rig/bench rig/bench-ethernet rig/rig-build

GUEST_TARGETS := guest-files $(if $(wildcard providers/pvrdma/build.mk),provider)

rig/demo: $(GUEST_TARGETS) build/rig/pvrdma-model build/rig/programs/which_provider
	@python3 -m harness.demo $(SERIES)

rig/rig-build: $(GUEST_TARGETS) $(RIG_TARGETS) $(UNIT_TESTS)

rig/test: rig/rig-build
	@UNIT_TESTS='$(UNIT_TESTS)' pytest -c tests/pytest.ini --kernel=$(KERNEL) $(TESTS)

rig/bench: rig/rig-build
	@python3 -m bench.rdma $(BENCH)

rig/bench-ethernet: rig/rig-build
	@python3 -m bench.ethernet $(SERIES) $(BENCH)
