/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Connects the two functions of an adapter.
 *
 * The RDMA port takes its MAC address, GIDs and link state from the netdev of function 0, which
 * either our Ethernet driver or stock vmxnet3 may have registered. The two functions can be bound
 * and unbound in any order. This layer finds that netdev with a netdevice notifier, and reports its
 * changes to the RDMA driver, so that neither driver calls the other.
 */
#ifndef PVRDMA_PAIR_H
#define PVRDMA_PAIR_H

#include <linux/netdevice.h>
#include <linux/pci.h>

struct pvrdma_pair;

/**
 * struct pvrdma_pair_ops - callbacks that tell the RDMA driver about function 0
 * @netdev_changed: function 0's netdev has been registered. If the netdev argument is NULL, it is
 *   being unregistered, and the callback must drop every reference to it.
 * @restarted: function 0 has been started or restarted. That quiesces function 1, which the RDMA
 *   driver must then unquiesce.
 * @link_changed: &pvrdma_pair.link_up has changed. The link is down to begin with, so the calls
 *   alternate between up and down.
 *
 * Every callback runs under the RTNL, and so must not wait for a command of function 1.
 */
struct pvrdma_pair_ops {
	void (*netdev_changed)(struct pvrdma_pair *pair, struct net_device *netdev);
	void (*restarted)(struct pvrdma_pair *pair);
	void (*link_changed)(struct pvrdma_pair *pair);
};

/**
 * struct pvrdma_pair - what one RDMA function knows about the Ethernet function in its slot
 * @rdma_pdev: function 1
 * @ops: the RDMA driver's callbacks
 * @notifier: receives the events of every netdev, in every network namespace
 * @node: the entry in the list that pvrdma_pair_report_restart() searches
 * @netdev: function 0's netdev, or NULL if it has none; the pair holds no reference on it
 * @is_running: @netdev exists and is up; may be read with READ_ONCE() without the RTNL
 * @link_up: @netdev exists, is up and has a carrier
 *
 * The RTNL guards @node, @netdev, @is_running and @link_up.
 */
struct pvrdma_pair {
	struct pci_dev *rdma_pdev;
	const struct pvrdma_pair_ops *ops;
	struct notifier_block notifier;
	struct list_head node;
	struct net_device *netdev;
	bool is_running;
	bool link_up;
};

/**
 * pvrdma_pair_start() - start to follow function 0's netdev, on behalf of the RDMA driver
 * @pair: the structure to initialise
 * @rdma_pdev: function 1
 * @ops: the callbacks
 *
 * If the netdev already exists, the callbacks report it and its state before this returns.
 *
 * Context: May sleep. Takes the RTNL.
 * Return: 0, or a negative errno.
 */
int pvrdma_pair_start(struct pvrdma_pair *pair, struct pci_dev *rdma_pdev,
		      const struct pvrdma_pair_ops *ops);

/**
 * pvrdma_pair_stop() - undo pvrdma_pair_start()
 * @pair: the pair
 *
 * If the netdev exists, the callbacks first report that its link is down and that it is gone. No
 * callback runs after this returns.
 *
 * Context: May sleep. Takes the RTNL.
 */
void pvrdma_pair_stop(struct pvrdma_pair *pair);

/**
 * pvrdma_pair_slot_has_rdma() - tell an adapter's Ethernet function from a plain vmxnet3 NIC
 * @eth_pdev: a PCI function that has vmxnet3's ids
 *
 * Return: true if @eth_pdev is function 0 of a slot whose function 1 is a PVRDMA device.
 */
bool pvrdma_pair_slot_has_rdma(struct pci_dev *eth_pdev);

/**
 * pvrdma_pair_report_restart() - tell the RDMA driver that function 0 has been restarted
 * @netdev: function 0's netdev
 *
 * Our Ethernet driver calls this because no netdevice event reports the restart for a recovery, a
 * resume or a change of the rings. Does nothing if no RDMA function is following @netdev.
 *
 * Context: The caller holds the RTNL.
 */
void pvrdma_pair_report_restart(struct net_device *netdev);

#endif
