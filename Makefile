# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
TESTS ?= tests

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

define HELP
In a guest:
  make install                   Install the DKMS module, the provider and pvrdma-doctor
  make uninstall                 Remove them
  make deb, make rpm             Build the same as packages, build/pvrdma-*
  make kmod-deb, make kmod-rpm   Build the module as a binary package, build/pvrdma-modules-*
       [KVER=release]            For that kernel, and not the running one
       [MOK_KEY=file MOK_CERTIFICATE=file]  Signed with that key
  make modules [KDIR=dir]        Build ./vmw_pvrdma.ko
  make provider                  Build build/libpvrdma-rdmav<N>.so
  make doctor                    Build build/pvrdma-doctor
  make compile_commands.json [KDIR=dir]  Build those three under bear, for clangd

On any Debian or Ubuntu machine, as root or with sudo:
  make demo                      Boot two guests; run perftest and rping
  make check                     Run the host tests, which need no guest
  make smoke                     Boot two guests once, and run perftest, rping and storage
  make test [TESTS=args]         Run the suite, or the tests that pytest's args select
            [KERNEL=series]      Boot 5.10, 6.1, 6.12, newest or debug where a test can
  make test-all                  Run the suite, and the tests that are too slow for it
  make mutate [MUTANTS=pattern]  Show that a test catches each of a list of bugs
  make coverage [TESTS=args]     Count the lines of the product that the tests run
  make bench [BENCH=args]        Compare speed and VM exits with the in-tree driver
  make bench-ethernet            Likewise with vmxnet3
  make lint                      Check style, types and layering
  make format                    Reformat the C sources
  make rig-build                 Compile what the tests need, and run nothing

  make clean                     Remove what was built in this checkout
endef

.PHONY: help modules demo check smoke test test-all mutate coverage bench bench-ethernet lint \
	format rig-build clean compile_commands.json

help:
	@: $(info $(HELP))

modules:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# bear records only what is compiled, so everything must be compiled again.
compile_commands.json:
	rm -rf build/provider build/doctor
	find drivers -name '*.o' -delete
	bear --output $@ -- $(MAKE) modules provider doctor

-include providers/pvrdma/build.mk
include tools/doctor/build.mk
include tools/install/build.mk

KERNEL_SET_5.10 := kernels
KERNEL_SET_6.1 := kernels
KERNEL_SET_newest := kernels
KERNEL_SET_debug := debug

# $(call rig_make,SETS,GOAL[,OPTION]) makes a goal of tests/rig.mk in a rig with those package sets.
rig_make = tests/harness/rig/enter $(3) "$(1)" \
	make --no-print-directory -f tests/rig.mk -j$(shell nproc) rig/$(2) KERNEL=$(KERNEL) \
	BENCH='$(BENCH)' MUTANTS='$(MUTANTS)' TESTS='$(subst ','\'',$(TESTS))'

in_rig = @$(call rig_make,$(1) $(KERNEL_SET_$(KERNEL)),$@)

# $(call run_tests,GOAL[,OPTION]) first asks pytest for the workers and sets that TESTS need.
run_tests = @plan=$$($(call rig_make,,plan)) && set -- $$plan && workers=$$1 && shift && \
	$(call rig_make,$$*,$(1),$(2)) WORKERS=$$workers SETS="$$*"

demo:
	$(call in_rig,demo)

check: override TESTS = tests/unit
smoke: override TESTS = tests/guest/test_smoke.py
check smoke test:
	$(call run_tests,test)

test-all:
	@$(MAKE) test TESTS='tests --override-ini=norecursedirs= --effort=5'
	@$(MAKE) test TESTS='tests/guest -m prefers_debug_kernel' KERNEL=6.12

mutate:
	@$(call rig_make,unit demo test debug,mutate,--scratch)

# gcov's own instructions would break the limits on those of the verbs.
coverage: TESTS = tests/unit tests/libibverbs tests/guest -k "not more_instructions"
coverage:
	$(call run_tests,coverage,--scratch)

bench bench-ethernet:
	$(call in_rig,demo test bench)

rig-build:
	$(call in_rig,unit demo test)

lint format:
	$(call in_rig,demo test lint)

clean:
	rm -rf build Module.symvers modules.order vmw_pvrdma.* .*.cmd .*.o drivers/compat/probed.h \
		compile_commands.json
	find drivers \( -name '*.o' -o -name '.*.cmd' \) -delete
