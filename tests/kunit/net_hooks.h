/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The points at which a case watches or disturbs the driver that net_driver.c compiles. */
#ifndef NET_HOOKS_H
#define NET_HOOKS_H

#include <linux/skbuff.h>

extern struct net_hooks {
	/* If not 0, counts down with each DMA mapping, buffer or skb, and the last one fails. */
	u32 failing_allocation;

	/* These let a case act as a host that runs at just that moment. */
	void (*on_write_barrier)(void);
	void (*on_read_barrier)(void);
	void (*on_full_barrier)(void);
	/* Returns the command's result, which is otherwise 0. */
	u32 (*on_command)(u32 command);
	const void __iomem *command_register;

	/* Packets end here, and not in the stack. Only the latest is kept. */
	struct sk_buff *received;
	u32 nreceived;

	/* As told to byte queue limits, which the debug kernel lacks. */
	u32 bytes_in_flight;

	/* What the platform would grant, and what it did. */
	u32 msix_vectors;
	bool has_msi;
	unsigned int irq_type;
} hooks;

#endif
