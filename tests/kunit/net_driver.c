// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The Ethernet driver's queues and device layer, compiled with the hooks of net_hooks.h. */

#include <linux/pci.h>

#include "compat/net.h"
#include "net_hooks.h"

struct net_hooks hooks;

static bool allocation_fails(void)
{
	return hooks.failing_allocation && !--hooks.failing_allocation;
}

static void run_hook(void (*hook)(void))
{
	barrier();
	if (hook)
		hook();
	barrier();
}

static void write_register(u32 value, void __iomem *reg)
{
	if (reg == hooks.command_register)
		value = hooks.on_command ? hooks.on_command(value) : 0;
	writel(value, reg);
}

static void keep_received(struct sk_buff *skb)
{
	consume_skb(hooks.received);
	hooks.received = skb;
	hooks.nreceived++;
}

static int grant_vectors(unsigned int most, unsigned int types)
{
	if ((types & PCI_IRQ_MSIX) && hooks.msix_vectors) {
		hooks.irq_type = PCI_IRQ_MSIX;
		return min(most, hooks.msix_vectors);
	}

	hooks.irq_type = (types & PCI_IRQ_MSI) && hooks.has_msi ? PCI_IRQ_MSI : PCI_IRQ_INTX;
	return types & hooks.irq_type ? 1 : -ENOSPC;
}

/* No device reads these rings, so the barriers have nothing to order. */
#undef dma_wmb
#define dma_wmb() run_hook(hooks.on_write_barrier)
#undef dma_rmb
#define dma_rmb() run_hook(hooks.on_read_barrier)
#undef virt_mb
/* virt_mb() is the barrier that keeps a later load from passing an earlier store. */
#define virt_mb() run_hook(hooks.on_full_barrier)

#undef writel
#define writel write_register

#define dma_map_page_attrs(...) \
	(allocation_fails() ? DMA_MAPPING_ERROR : dma_map_page_attrs(__VA_ARGS__))
#define page_pool_alloc_frag(...) (allocation_fails() ? NULL : page_pool_alloc_frag(__VA_ARGS__))
#define napi_build_skb(...) (allocation_fails() ? NULL : napi_build_skb(__VA_ARGS__))
#define napi_alloc_skb(...) (allocation_fails() ? NULL : napi_alloc_skb(__VA_ARGS__))

#define napi_gro_receive(napi, skb) keep_received(skb)

#define __netdev_tx_sent_queue(queue, bytes, more) \
	(hooks.bytes_in_flight += (bytes), __netdev_tx_sent_queue(queue, bytes, more))
#define netdev_txq_completed_mb(queue, packets, bytes) \
	(hooks.bytes_in_flight -= (bytes), netdev_txq_completed_mb(queue, packets, bytes))

#define pci_alloc_irq_vectors(pdev, least, most, types) grant_vectors(most, types)
#define pci_dev_msi_enabled(pdev) (hooks.irq_type != PCI_IRQ_INTX)

#include "net/intr.c"
#include "net/nic.c"
#include "net/offload.c"
#include "net/revision.c"
#include "net/rx.c"
#include "net/rxoffload.c"
#include "net/rxring.c"
#include "net/rxxdp.c"
#include "net/shared.c"
#include "net/status.c"
#include "net/tuning.c"
#include "net/tx.c"
#include "net/txdoorbell.c"
