// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Carries out a hand-over: loads vmxnet3, releases function 0, and has the driver core bind vmxnet3
 * to it. This runs in a work item, because a hand-over is requested from probe or under the RTNL,
 * where the driver cannot be unbound.
 */

#include <linux/delay.h>
#include <linux/kmod.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "compat/net.h"
#include "net/handover.h"

#define PVRDMA_STOCK_DRIVER "vmxnet3"

/*
 * After a resume, work items run slightly before the kernel allows modprobe again. Until it does,
 * request_module() returns -EBUSY and is retried.
 */
#define PVRDMA_MODPROBE_TRIES 50
#define PVRDMA_MODPROBE_PAUSE_MS 100

/**
 * struct pvrdma_handover - a hand-over that has been requested and has not finished
 * @work: carries out the hand-over, and then frees this structure
 * @node: the entry in pvrdma_handovers; guarded by pvrdma_handover_lock
 * @pdev: function 0, on which this structure holds a reference
 * @reason: the fault to log, or NULL if the module is only being unloaded
 *
 * This cannot be part of &struct pvrdma_eth, because the hand-over frees the netdev.
 */
struct pvrdma_handover {
	struct work_struct work;
	struct list_head node;
	struct pci_dev *pdev;
	const char *reason;
};

static struct workqueue_struct *pvrdma_handover_queue;
static DEFINE_SPINLOCK(pvrdma_handover_lock);
static LIST_HEAD(pvrdma_handovers); /* guarded by pvrdma_handover_lock */

bool pvrdma_handover_is_pending(const struct pci_dev *pdev)
{
	struct pvrdma_handover *handover;
	bool found = false;

	spin_lock(&pvrdma_handover_lock);
	list_for_each_entry(handover, &pvrdma_handovers, node)
		found |= handover->pdev == pdev;
	spin_unlock(&pvrdma_handover_lock);
	return found;
}

/*
 * Returns whether vmxnet3 is loaded or is being loaded. If it registers later, it binds any
 * function that has no driver by then.
 */
static bool pvrdma_load_stock_driver(void)
{
	if (driver_find(PVRDMA_STOCK_DRIVER, &pci_bus_type))
		return true;

	/*
	 * The installed softdep makes "modprobe vmxnet3" load this module first, so modprobe waits
	 * for our init function. An init function that fails waits in turn for this work item.
	 * Waiting for modprobe here could therefore deadlock.
	 */
	if (THIS_MODULE->state == MODULE_STATE_COMING)
		return !request_module_nowait(PVRDMA_STOCK_DRIVER);

	/*
	 * In every other case, wait for modprobe. That matters during module exit: if modprobe ran
	 * after this module had gone, the softdep would load this module again.
	 */
	for (int i = 0; i < PVRDMA_MODPROBE_TRIES; i++) {
		if (request_module(PVRDMA_STOCK_DRIVER) != -EBUSY)
			break;
		msleep(PVRDMA_MODPROBE_PAUSE_MS);
	}
	return driver_find(PVRDMA_STOCK_DRIVER, &pci_bus_type);
}

/* Taking the device's lock also waits for the end of a failed probe that requested a hand-over. */
static bool pvrdma_device_is_ours(struct device *dev)
{
	bool ours;

	device_lock(dev);
	ours = dev->driver && dev->driver->owner == THIS_MODULE;
	device_unlock(dev);
	return ours;
}

static void pvrdma_hand_over(struct device *dev, const char *reason)
{
	if (!pvrdma_load_stock_driver()) {
		if (reason)
			dev_err(dev, "%s, and vmxnet3 is not there to take over\n", reason);
		return;
	}

	if (reason)
		dev_warn(dev, "handing the Ethernet function to vmxnet3: %s\n", reason);
	if (pvrdma_device_is_ours(dev))
		device_release_driver(dev);
	if (device_attach(dev) <= 0)
		dev_notice(dev, "vmxnet3 has not taken the Ethernet function yet\n");
}

static void pvrdma_handover_work(struct work_struct *work)
{
	struct pvrdma_handover *handover = container_of(work, struct pvrdma_handover, work);

	pvrdma_hand_over(&handover->pdev->dev, handover->reason);

	spin_lock(&pvrdma_handover_lock);
	list_del(&handover->node);
	spin_unlock(&pvrdma_handover_lock);
	pci_dev_put(handover->pdev);
	kfree(handover);
}

void pvrdma_handover_request(struct pci_dev *pdev, const char *reason)
{
	struct pvrdma_handover *handover;

	if (pvrdma_handover_is_pending(pdev))
		return;

	/* This must not fail: a probe that ran out of memory needs its hand-over too. */
	handover = kmalloc(sizeof(*handover), GFP_KERNEL | __GFP_NOFAIL);
	handover->pdev = pci_dev_get(pdev);
	handover->reason = reason;
	INIT_WORK(&handover->work, pvrdma_handover_work);

	spin_lock(&pvrdma_handover_lock);
	list_add(&handover->node, &pvrdma_handovers);
	spin_unlock(&pvrdma_handover_lock);
	queue_work(pvrdma_handover_queue, &handover->work);
}

static int pvrdma_handover_request_one(struct device *dev, void *unused)
{
	pvrdma_handover_request(to_pci_dev(dev), NULL);
	return 0;
}

void pvrdma_handover_request_all(struct pci_driver *driver)
{
	WARN_ON(driver_for_each_device(&driver->driver, NULL, NULL, pvrdma_handover_request_one));
}

int pvrdma_handover_init(void)
{
	/* Freezable, since drivers cannot be bound during a suspend. */
	pvrdma_handover_queue = alloc_ordered_workqueue("pvrdma_handover", WQ_FREEZABLE);
	return pvrdma_handover_queue ? 0 : -ENOMEM;
}

void pvrdma_handover_exit(void)
{
	destroy_workqueue(pvrdma_handover_queue);
}
