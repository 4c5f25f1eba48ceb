/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The hooks by which a case observes or disturbs the driver that net_driver.c compiles. */
#ifndef NET_HOOKS_H
#define NET_HOOKS_H

#include <linux/skbuff.h>

extern struct net_hooks {
	/* If N, the Nth DMA mapping or allocation of a buffer or skb from now fails. 0 for none. */
	u32 failing_allocation;

	/* Called at the driver's barriers, so that a case can act as the host at that moment. */
	void (*on_write_barrier)(void);
	void (*on_read_barrier)(void);
	void (*on_full_barrier)(void);
	/* Returns the command's result, which is otherwise 0. */
	u32 (*on_command)(u32 command);
	const void __iomem *command_register;

	/* Received packets come here instead of going to the stack. Only the latest is kept. */
	struct sk_buff *received;
	u32 nreceived;

	/* The bytes reported to byte queue limits, which the debug kernel is built without. */
	u32 bytes_in_flight;

	/* The interrupts that the platform offers, and the type that the driver was given. */
	u32 msix_vectors;
	bool has_msi;
	unsigned int irq_type;
} hooks;

#endif
