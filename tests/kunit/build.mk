# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The KUnit modules, built beside the driver for a kernel that has KUnit.

KUNIT_SOURCES := $(wildcard tests/kunit/Kbuild tests/kunit/*.[ch])

ifeq ($(KERNEL),debug)
guest-files: $(KERNEL_BUILD)/kunit
endif

$(KERNEL_BUILD)/kunit: $(KUNIT_SOURCES) $(KERNEL_BUILD)/vmw_pvrdma.ko
	@cp --symbolic-link --force --parents $(abspath $(KUNIT_SOURCES)) $(@D)/kbuild
	+@$(MAKE) -s -C /lib/modules/$(RELEASE)/build KCFLAGS=-Werror modules \
		M=$(abspath $(@D))/kbuild$(CURDIR)/tests/kunit
	@rm -rf $@ && mkdir $@ && cp $(@D)/kbuild$(CURDIR)/tests/kunit/*.ko $@
