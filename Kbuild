# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

obj-m := vmw_pvrdma.o

vmw_pvrdma-y := drivers/module.o \
	$(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/drivers/*/*.c)))

ccflags-y := -I$(src)/drivers -I$(src)/include/uapi -I$(obj)/drivers

# Stable and vendor kernels take interface changes from newer ones, so a version says too little.
probed := drivers/compat/probed.h
probe_dir := $(src)/drivers/compat/probes

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $(src)/drivers/compat/probe.sh $@ $(probe_dir) $(CC) \
	$(NOSTDINC_FLAGS) $(LINUXINCLUDE) -include linux/compiler_types.h $(KBUILD_CPPFLAGS) \
	$(KBUILD_CFLAGS) -DMODULE -DKBUILD_MODNAME='"probe"' -DKBUILD_BASENAME='"probe"'

$(obj)/$(probed): $(wildcard $(probe_dir)/*.c) $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(vmw_pvrdma-y)): $(obj)/$(probed)

targets += $(probed)
