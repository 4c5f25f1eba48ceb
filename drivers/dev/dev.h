/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The adapter's RDMA function (PCI function 1) as a device: its resources and its state.
 *
 * This layer knows nothing of verbs objects. drivers/rdma calls down into it, and it calls back
 * only through struct pvrdma_dev_ops. "The device's lock" always means pvrdma_dev.lock.
 */
#ifndef PVRDMA_DEV_H
#define PVRDMA_DEV_H

#include <linux/mutex.h>
#include <linux/pci.h>

#include "dev/caps.h"
#include "dev/eq.h"
#include "dev/irq.h"
#include "dev/limit.h"
#include "dev/mbox.h"
#include "dev/regs.h"
#include "dev/uar.h"

/**
 * struct pvrdma_dev_ops - how this layer reports events to the layer above
 * @async_event: reports an entry of the async event ring. Its type is an event code of the device,
 *	and its info is an object's handle or a port number.
 * @cq_notified: reports an entry of the notification ring, which names a CQ that has a new CQE
 * @cq_notifications_lost: the notification ring was found full or corrupt, so a notification for
 *	any CQ may have been lost
 * @halted: the device has been reset, and has forgotten every object. The callback runs under the
 *	device's lock, possibly from within a command that has failed.
 *
 * @async_event, @cq_notified and @cq_notifications_lost run under the spinlock of their event ring,
 * usually in the interrupt handler. Their arguments come straight from the device, so the callback
 * must check them.
 */
struct pvrdma_dev_ops {
	void (*async_event)(struct pvrdma_dev *dev, u32 type, u32 info);
	void (*cq_notified)(struct pvrdma_dev *dev, u32 handle);
	void (*cq_notifications_lost)(struct pvrdma_dev *dev);
	void (*halted)(struct pvrdma_dev *dev);
};

/**
 * enum pvrdma_dev_state - whether the device is running; docs/architecture.md has the transitions
 * @PVRDMA_DEV_STOPPED: halted on purpose: suspended, in a PCI reset, or not in use
 * @PVRDMA_DEV_FAILED: halted after a fault, and to be started again
 * @PVRDMA_DEV_RUNNING: active. In the other states the device touches no guest memory, except while
 *	pvrdma_dev_start() is setting it up.
 */
enum pvrdma_dev_state {
	PVRDMA_DEV_STOPPED,
	PVRDMA_DEV_FAILED,
	PVRDMA_DEV_RUNNING,
};

/**
 * struct pvrdma_dev - the RDMA function of one adapter
 * @pdev: the PCI function
 * @ops: the callbacks of the layer above
 * @regs: the mapping of the registers in BAR 1
 * @uar: the doorbell pages in BAR 2
 * @caps: the device's capabilities. The first start sets them, and they never change afterwards.
 * @shared_region: the page that tells the device where @mbox and @events are, and in which the
 *	device reports its capabilities
 * @events: the async event ring and the notification ring
 * @irqs: the interrupt vectors
 * @limit_log: limits the rate of the messages of pvrdma_limit_report()
 * @wq: a workqueue for this layer and the one above. It makes progress under memory pressure, since
 *	storage may be waiting for its work.
 * @npages: how many pages from pvrdma_page_alloc() are in use
 * @lock: the device's lock. It guards @mbox, @state, @nfailures and the CTL, REQUEST and ERR
 *	registers. The layer above also uses it to guard its objects.
 * @mbox: the command channel
 * @state: whether the device is running. pvrdma_dev_is_running() reads it without @lock.
 * @nfailures: how many times pvrdma_dev_fail() has reset the device
 */
struct pvrdma_dev {
	struct pci_dev *pdev;
	const struct pvrdma_dev_ops *ops;
	void __iomem *regs;
	struct pvrdma_uar uar;
	struct pvrdma_caps caps;
	struct pvrdma_page shared_region;
	struct pvrdma_events events;
	struct pvrdma_irqs irqs;
	struct pvrdma_limit_log limit_log;
	struct workqueue_struct *wq;
	atomic_long_t npages;

	struct mutex lock; /* guards mbox, state, nfailures and the control registers */
	struct pvrdma_mbox mbox;
	enum pvrdma_dev_state state;
	u64 nfailures;
};

/**
 * pvrdma_dev_open() - enable the PCI function, and acquire its BARs, DMA memory and interrupts
 * @dev: the structure to set up, which must be zeroed
 * @pdev: the PCI function
 * @ops: the callbacks for the device's events
 *
 * The device is left in %PVRDMA_DEV_STOPPED, for pvrdma_dev_start().
 *
 * Context: May sleep.
 * Return: 0, or a negative errno, after which nothing needs to be released.
 */
int pvrdma_dev_open(struct pvrdma_dev *dev, struct pci_dev *pdev, const struct pvrdma_dev_ops *ops);

/**
 * pvrdma_dev_close() - release all that pvrdma_dev_open() acquired
 * @dev: the device, which must be in %PVRDMA_DEV_STOPPED
 *
 * Context: May sleep. The caller must not hold the device's lock.
 */
void pvrdma_dev_close(struct pvrdma_dev *dev);

/**
 * pvrdma_dev_start() - activate a halted device
 * @dev: the device
 *
 * This function gives the device its shared region, checks its capabilities, unmasks its interrupts
 * and writes ACTIVATE. The device then has no objects and no GIDs.
 *
 * Context: The caller holds the device's lock.
 * Return: 0 with the device in %PVRDMA_DEV_RUNNING, or -ENODEV with the device in
 *	%PVRDMA_DEV_FAILED. The reason for a failure has been logged.
 */
int pvrdma_dev_start(struct pvrdma_dev *dev);

/**
 * pvrdma_dev_stop() - halt the device on purpose, and leave it in %PVRDMA_DEV_STOPPED
 * @dev: the device, in any state
 *
 * If the device was running, this function resets it and calls &pvrdma_dev_ops.halted.
 *
 * Context: The caller holds the device's lock. May sleep.
 */
void pvrdma_dev_stop(struct pvrdma_dev *dev);

/**
 * pvrdma_dev_fail() - halt the device after a fault, and leave it in %PVRDMA_DEV_FAILED
 * @dev: the device
 * @format: a printf format for the cause, which is logged after "resetting the device: "
 * @...: the arguments for @format
 *
 * This function resets the device and calls &pvrdma_dev_ops.halted, which schedules the restart. So
 * every object has been lost by the time it returns. It does nothing if the device is not running.
 *
 * Context: The caller holds the device's lock. May sleep.
 */
__printf(2, 3) void pvrdma_dev_fail(struct pvrdma_dev *dev, const char *format, ...);

/**
 * pvrdma_dev_unquiesce() - tell the device that its Ethernet function is up
 * @dev: the device
 *
 * The device needs UNQUIESCE each time that the netdev comes up. A refusal is only logged. This
 * function does nothing if the device is not running.
 *
 * Context: The caller holds the device's lock.
 */
void pvrdma_dev_unquiesce(struct pvrdma_dev *dev);

/**
 * pvrdma_dev_is_running() - check whether the device takes commands and doorbells
 * @dev: the device
 *
 * Context: Any context. Without the device's lock, the answer can be out of date at once.
 * Return: true in %PVRDMA_DEV_RUNNING.
 */
static inline bool pvrdma_dev_is_running(const struct pvrdma_dev *dev)
{
	return READ_ONCE(dev->state) == PVRDMA_DEV_RUNNING;
}

#endif
