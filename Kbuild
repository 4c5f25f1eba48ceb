# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

obj-m := vmw_pvrdma.o

vmw_pvrdma-y := drivers/module.o drivers/pair/pair.o
vmw_pvrdma-y += $(addprefix drivers/net/, \
	channel.o control.o ethtool.o filter.o intr.o netdev.o nic.o offload.o pci.o rx.o \
	rxring.o shared.o stats.o tx.o)
vmw_pvrdma-y += $(addprefix drivers/dev/, \
	caps.o cmd.o dev.o eq.o irq.o mbox.o pdir.o regs.o state.o trace.o uar.o)
vmw_pvrdma-y += $(addprefix drivers/rdma/, \
	ah.o backstop.o context.o cq.o disconnect.o event.o gid.o handle.o ibdev.o inspect.o \
	memory.o mmap.o mr.o notify.o object.o pci.o pd.o port.o port_attr.o qp.o qp_state.o \
	quarantine.o query.o repair.o report.o reset.o srq.o stats.o table.o translate.o uapi.o)
vmw_pvrdma-y += $(addprefix drivers/rdma/ulp/, \
	cq_ring.o poll.o pool.o post.o queues.o watchdog.o work_ring.o wq.o)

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
