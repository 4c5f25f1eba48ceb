# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

KDIR ?= /lib/modules/$(shell uname -r)/build
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
TESTS ?= --numprocesses=2 tests

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

define HELP
In a guest:
  make install [RDMA_CORE=dir]   Install the DKMS module, the provider and pvrdma-doctor
  make uninstall                 Remove them
  make deb [RDMA_CORE=dir]       Build the same as packages, build/pvrdma-*.deb
  make modules [KDIR=dir]        Build ./vmw_pvrdma.ko
  make provider [RDMA_CORE=dir]  Build build/libpvrdma-rdmav<N>.so
  make doctor                    Build build/pvrdma-doctor

On any Debian or Ubuntu machine, as root or with sudo:
  make demo                      Boot two guests; run perftest and rping
  make test [TESTS=args]         Run every test, or those that pytest's args select
            [KERNEL=series]      Boot 6.1, 6.12, newest or debug wherever a test can
  make bench [BENCH=args]        Compare speed and VM exits with the in-tree driver
  make bench-ethernet            Likewise with vmxnet3
  make lint                      Check style, types and layering
  make format                    Reformat the C sources
  make rig-build                 Compile what the tests need, and run nothing

  make clean                     Remove what was built in this checkout
endef

.PHONY: help modules demo test bench bench-ethernet lint format rig-build clean

help:
	@: $(info $(HELP))

modules:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

-include providers/pvrdma/build.mk
include tools/doctor/build.mk
include tools/install/build.mk

KERNEL_SET_6.1 := kernels
KERNEL_SET_newest := kernels
KERNEL_SET_debug := debug

# Runs the same target of tests/rig.mk in the rig, with the named package sets.
in_rig = @tests/harness/rig/enter "$(1) $(KERNEL_SET_$(KERNEL))" \
	make --no-print-directory -f tests/rig.mk -j$(shell nproc) rig/$@ \
	KERNEL=$(KERNEL) BENCH='$(BENCH)' TESTS='$(subst ','\'',$(TESTS))'

demo:
	$(call in_rig,demo)

test:
	$(call in_rig,demo test kernels install debug)

bench bench-ethernet:
	$(call in_rig,demo test bench)

rig-build:
	$(call in_rig,demo test)

lint format:
	$(call in_rig,demo test lint)

clean:
	rm -rf build Module.symvers modules.order vmw_pvrdma.* .*.cmd .*.o drivers/compat/probed.h
	find drivers \( -name '*.o' -o -name '.*.cmd' \) -delete
