# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What a guest boots with, for each kernel: initramfs, our module and a module index.

KERNEL_BUILD := build/rig/kernel/$(RELEASE)
MODULE_SOURCES := Kbuild dkms.conf $(shell find drivers include \
	\( -name '*.[ch]' -o -name '*.sh' \) ! -name probed.h)

# Kbuild writes beside its sources, so it gets a tree of links: $(call kbuild,DIR,RELEASE,ARGS).
define kbuild
	@mkdir -p $(1) && find $(1) -xtype l -delete
	@cp --symbolic-link --force --parents $(abspath $(MODULE_SOURCES)) $(1)
	+@$(MAKE) -s -C /lib/modules/$(2)/build M=$(abspath $(1))$(CURDIR) \
		CONFIG_DEBUG_INFO_BTF_MODULES= $(3) modules
endef

.PHONY: guest-files
ifeq ($(RELEASE),)
# This fails, and names the kernels that there are.
guest-files:
	@python3 -m harness.kernel $(SERIES)
else
guest-files: $(addprefix $(KERNEL_BUILD)/,initramfs vmw_pvrdma.ko index)
endif

$(KERNEL_BUILD)/vmw_pvrdma.ko: $(MODULE_SOURCES)
	@echo "building the module for $(RELEASE)"
	$(call kbuild,$(@D)/kbuild,$(RELEASE),KCFLAGS=-Werror)
	@strip --strip-debug -o $@ $(@D)/kbuild$(CURDIR)/$(@F)

# Changes only with the module's dependencies, since indexing all modules is slow.
$(KERNEL_BUILD)/depends: $(KERNEL_BUILD)/vmw_pvrdma.ko
	@modinfo -F depends $< >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(KERNEL_BUILD)/index: $(KERNEL_BUILD)/depends
	@echo "indexing the modules of $(RELEASE)"
	@tests/harness/boot/index-modules $(RELEASE) $(@D)/vmw_pvrdma.ko $@

$(KERNEL_BUILD)/initramfs: tests/harness/boot/make-initramfs tests/harness/boot/init
	@mkdir -p $(@D)
	@$< $(RELEASE) $@
