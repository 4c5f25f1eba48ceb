# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The targets that run inside the rig. The top Makefile enters it and calls them.
#
# SETS names the package sets that the selected tests need, which also says what to build.

RDMA_CORE := /usr/src/rdma-core
WERROR := -Werror

ifdef COVERAGE
COVERAGE_FLAGS := --coverage -fprofile-update=atomic
CFLAGS := -O2 -g $(COVERAGE_FLAGS)
export GCOV_PROFILE := y
endif

include Makefile

RIG_CFLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE
RIG_TARGETS := provider
UNIT_TESTS :=
WORKERS := 0

SERIES := $(or $(KERNEL),6.12)
# Empty in a rig that has no such kernel.
RELEASE := $(shell python3 -m harness.kernel $(SERIES) 2>/dev/null)

include $(wildcard tests/*/build.mk tests/*/*/build.mk)
include tests/lint.mk

BUILT_FOR_unit := $(UNIT_TESTS) doctor
BUILT_FOR_test := $(RIG_TARGETS)

PYTEST := UNIT_TESTS='$(UNIT_TESTS)' pytest -c tests/pytest.ini --kernel=$(KERNEL)

.PHONY: $(addprefix rig/,demo rig-build plan test mutate coverage bench bench-ethernet)

rig/demo: guest-files provider build/rig/pvrdma-model build/rig/programs/which_provider
	@python3 -m harness.demo $(SERIES)

rig/rig-build: guest-files $(BUILT_FOR_unit) $(BUILT_FOR_test)

rig/plan:
	@echo 0 >/tmp/plan
	@$(PYTEST) $(TESTS) --collect-only -qqq --plan=/tmp/plan >/tmp/log 2>&1 || ! cat /tmp/log >&2
	@cat /tmp/plan

rig/test: $(foreach set,$(SETS),$(BUILT_FOR_$(set)))
	@$(PYTEST) --numprocesses=$(WORKERS) $(TESTS)

# These two run in a copy of the checkout, and leave their results in the real one.
RESULTS := /tmp/checkout/build

rig/mutate: rig/rig-build
	+@python3 -m harness.mutants $(RESULTS)/mutants '$(MUTANTS)'

rig/coverage:
	@rm -rf build && mkdir -p $(RESULTS)
	@$(MAKE) -f tests/rig.mk rig/test COVERAGE=yes; status=$$?; \
		python3 -m harness.coverage $(RESULTS)/uncovered.txt && exit $$status

rig/bench: guest-files $(RIG_TARGETS)
	@python3 -m bench.rdma $(BENCH)

rig/bench-ethernet: guest-files $(RIG_TARGETS)
	@python3 -m bench.ethernet $(SERIES) $(BENCH)
