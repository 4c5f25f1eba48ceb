// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Follows function 0's netdev, whichever driver made it, on behalf of function 1. */

#include <linux/rtnetlink.h>

#include "compat/compat.h"
#include "hw/pvrdma_hw.h"
#include "pair/pair.h"

#define PVRDMA_ETH_FUNCTION 0
#define PVRDMA_RDMA_FUNCTION 1

/* Guarded by the RTNL. */
static LIST_HEAD(pvrdma_pairs);

static unsigned int pvrdma_pair_devfn(const struct pci_dev *pdev, unsigned int function)
{
	return PCI_DEVFN(PCI_SLOT(pdev->devfn), function);
}

static bool pvrdma_pair_matches(const struct pvrdma_pair *pair, const struct net_device *netdev)
{
	struct device *parent = netdev->dev.parent;
	struct pci_dev *pdev;

	if (!parent || !dev_is_pci(parent))
		return false;

	pdev = to_pci_dev(parent);
	return pdev->bus == pair->rdma_pdev->bus &&
	       pdev->devfn == pvrdma_pair_devfn(pair->rdma_pdev, PVRDMA_ETH_FUNCTION) &&
	       pdev->vendor == PCI_VENDOR_ID_VMWARE && pdev->device == PCI_DEVICE_ID_VMWARE_VMXNET3;
}

static void pvrdma_pair_set_netdev(struct pvrdma_pair *pair, struct net_device *netdev)
{
	pair->netdev = netdev;
	pair->ops->netdev_changed(pair, netdev);
}

static void pvrdma_pair_set_link(struct pvrdma_pair *pair, bool up)
{
	if (pair->link_up == up)
		return;

	pair->link_up = up;
	pair->ops->link_changed(pair);
}

static void pvrdma_pair_refresh(struct pvrdma_pair *pair, bool has_restarted)
{
	bool is_running = netif_running(pair->netdev);

	WRITE_ONCE(pair->is_running, is_running);
	if (is_running && has_restarted)
		pair->ops->restarted(pair);
	pvrdma_pair_set_link(pair, is_running && netif_carrier_ok(pair->netdev));
}

static int pvrdma_pair_notify(struct notifier_block *notifier, unsigned long event, void *info)
{
	struct pvrdma_pair *pair = container_of(notifier, struct pvrdma_pair, notifier);
	struct net_device *netdev = netdev_notifier_info_to_dev(info);

	if (event == NETDEV_REGISTER && !pair->netdev && pvrdma_pair_matches(pair, netdev))
		pvrdma_pair_set_netdev(pair, netdev);
	if (netdev != pair->netdev)
		return NOTIFY_DONE;

	switch (event) {
	case NETDEV_UP:
	/* Stock vmxnet3 restarts function 0 to change the MTU, and sends only this event. */
	case NETDEV_CHANGEMTU:
		pvrdma_pair_refresh(pair, true);
		break;
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
		pvrdma_pair_refresh(pair, false);
		break;
	case NETDEV_UNREGISTER:
		/*
		 * A netdev that moves to another namespace is unregistered, then registered there.
		 */
		WRITE_ONCE(pair->is_running, false);
		pvrdma_pair_set_link(pair, false);
		pvrdma_pair_set_netdev(pair, NULL);
		break;
	}
	return NOTIFY_DONE;
}

static void pvrdma_pair_unlist(struct pvrdma_pair *pair)
{
	rtnl_lock();
	list_del(&pair->node);
	rtnl_unlock();
}

int pvrdma_pair_start(struct pvrdma_pair *pair, struct pci_dev *rdma_pdev,
		      const struct pvrdma_pair_ops *ops)
{
	int err;

	*pair = (struct pvrdma_pair){
		.rdma_pdev = rdma_pdev,
		.ops = ops,
		.notifier.notifier_call = pvrdma_pair_notify,
	};

	rtnl_lock();
	list_add(&pair->node, &pvrdma_pairs);
	rtnl_unlock();

	/* Registration replays NETDEV_REGISTER and NETDEV_UP for the netdevs that already exist. */
	err = register_netdevice_notifier(&pair->notifier);
	if (err)
		pvrdma_pair_unlist(pair);
	return err;
}

void pvrdma_pair_stop(struct pvrdma_pair *pair)
{
	unregister_netdevice_notifier(&pair->notifier);
	pvrdma_pair_unlist(pair);
}

/* Reads configuration space, which works even if function 1 has been removed through sysfs. */
bool pvrdma_pair_slot_has_rdma(struct pci_dev *eth_pdev)
{
	unsigned int devfn = pvrdma_pair_devfn(eth_pdev, PVRDMA_RDMA_FUNCTION);
	u32 id;

	if (PCI_FUNC(eth_pdev->devfn) != PVRDMA_ETH_FUNCTION)
		return false;
	if (pci_bus_read_config_dword(eth_pdev->bus, devfn, PCI_VENDOR_ID, &id))
		return false;

	return lower_16_bits(id) == PCI_VENDOR_ID_VMWARE &&
	       upper_16_bits(id) == PCI_DEVICE_ID_VMWARE_PVRDMA;
}

void pvrdma_pair_report_restart(struct net_device *netdev)
{
	struct pvrdma_pair *pair;

	ASSERT_RTNL();

	list_for_each_entry(pair, &pvrdma_pairs, node) {
		if (pair->netdev == netdev)
			pair->ops->restarted(pair);
	}
}
