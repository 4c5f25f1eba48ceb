# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

obj-m := vmw_pvrdma.o

vmw_pvrdma-y := drivers/module.o drivers/pair/pair.o
vmw_pvrdma-y += $(addprefix drivers/dev/, \
	caps.o cmd.o dev.o eq.o irq.o limit.o mbox.o pdir.o peek.o regs.o state.o trace.o uar.o)
vmw_pvrdma-y += $(addprefix drivers/rdma/, \
	ah.o backstop.o context.o cq.o disconnect.o event.o gid.o handle.o ibdev.o inspect.o \
	memory.o mmap.o mr.o notify.o object.o pci.o pd.o pma.o port.o port_attr.o qp.o \
	qp_state.o quarantine.o query.o repair.o report.o reset.o srq.o stats.o table.o \
	translate.o uapi.o)
vmw_pvrdma-y += $(addprefix drivers/rdma/ulp/, \
	batch.o cq_ring.o poll.o pool.o post.o queues.o vlan.o watchdog.o work_ring.o wq.o)

module_version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)

ccflags-y := -I$(src)/drivers -I$(src)/include/uapi -I$(obj)/drivers
ccflags-y += -DPVRDMA_MODULE_VERSION='"$(module_version)"'
# Older kernels compile as C89, and the driver needs C11.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

# Stable and vendor kernels backport interface changes, so a version number does not show which
# interfaces a kernel has. Each probe that compiles defines a HAVE_ macro in this header instead.
probed := drivers/compat/probed.h
probe_dir := $(src)/drivers/compat/probes
probe_cc = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) -include linux/compiler_types.h \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -DMODULE -DKBUILD_MODNAME='"probe"' \
	-DKBUILD_BASENAME='"probe"'

# The Ethernet driver receives into page-pool fragments that the stack recycles. On a kernel that
# cannot do that safely it would need a page for each packet, so it is left out, and stock vmxnet3
# drives function 0. This probe decides which objects are built, so it runs while make reads this
# file, and not with the other probes.
can_recycle := $(shell $(probe_cc) -fsyntax-only -w $(probe_dir)/page_pool_recycling.c \
	2>/dev/null && echo y)

ifeq ($(can_recycle),y)
vmw_pvrdma-y += $(addprefix drivers/net/, \
	channel.o coalesce.o control.o dump.o ethtool.o filter.o handover.o health.o intr.o \
	netdev.o nic.o offload.o pci.o revision.o rss.o rx.o rxoffload.o rxring.o rxxdp.o shared.o \
	stats.o stats_stock.o status.o tuning.o tx.o txdoorbell.o wake.o xdp.o)
else
vmw_pvrdma-y += drivers/net/absent.o
endif

quiet_cmd_probe = PROBE   $@
      cmd_probe = $(CONFIG_SHELL) $(src)/drivers/compat/probe.sh $@ $(probe_dir) $(probe_cc)

$(obj)/$(probed): $(wildcard $(probe_dir)/*.c) $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(vmw_pvrdma-y)): $(obj)/$(probed)

targets += $(probed)
