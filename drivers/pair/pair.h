/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Joins the two functions of a slot: tells function 1 what becomes of function 0's netdev. */
#ifndef PVRDMA_PAIR_H
#define PVRDMA_PAIR_H

#include <linux/netdevice.h>
#include <linux/pci.h>

struct pvrdma_pair;

/**
 * struct pvrdma_pair_ops - events of function 0; called under the RTNL, so none may wait for a
 * command
 * @netdev_changed: its netdev arrived, or is leaving (NULL) and must be let go
 * @restarted: it has been started or restarted, which quiesces function 1
 * @link_changed: its link, which starts down, has come up or gone down
 */
struct pvrdma_pair_ops {
	void (*netdev_changed)(struct pvrdma_pair *pair, struct net_device *netdev);
	void (*restarted)(struct pvrdma_pair *pair);
	void (*link_changed)(struct pvrdma_pair *pair);
};

struct pvrdma_pair {
	struct pci_dev *rdma_pdev;
	const struct pvrdma_pair_ops *ops;
	struct notifier_block notifier;
	/* The RTNL guards the rest. */
	struct list_head node;
	struct net_device *netdev;
	bool is_running; /* also read without it */
	bool link_up;
};

/* For function 1. Starting reports a netdev that is already there; stopping, its loss. */
int pvrdma_pair_start(struct pvrdma_pair *pair, struct pci_dev *rdma_pdev,
		      const struct pvrdma_pair_ops *ops);
void pvrdma_pair_stop(struct pvrdma_pair *pair);

/* For function 0. */
bool pvrdma_pair_slot_has_rdma(struct pci_dev *eth_pdev);
void pvrdma_pair_report_restart(struct net_device *netdev);

#endif
