/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Function 1 as a device: its resources and its state. Knows nothing of verbs. */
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
 * struct pvrdma_dev_ops - events of the device, whose handles are not yet checked
 * @async_event: an entry of the async ring, under the ring's lock
 * @cq_notified: an entry of the notification ring, under the ring's lock
 * @cq_notifications_lost: that ring overran; likewise under its lock
 * @halted: the device was reset and has forgotten every object. Called under its lock,
 *	possibly from within a command.
 */
struct pvrdma_dev_ops {
	void (*async_event)(struct pvrdma_dev *dev, u32 type, u32 info);
	void (*cq_notified)(struct pvrdma_dev *dev, u32 handle);
	void (*cq_notifications_lost)(struct pvrdma_dev *dev);
	void (*halted)(struct pvrdma_dev *dev);
};

/* docs/architecture.md has the transitions. Only a running device touches memory. */
enum pvrdma_dev_state {
	PVRDMA_DEV_STOPPED, /* halted on purpose: suspended, in a PCI reset, or not in use */
	PVRDMA_DEV_FAILED, /* halted after a fault, and to be started again */
	PVRDMA_DEV_RUNNING,
};

struct pvrdma_dev {
	struct pci_dev *pdev;
	const struct pvrdma_dev_ops *ops;
	void __iomem *regs;
	struct pvrdma_uar uar;
	struct pvrdma_caps caps; /* constant from the first start */
	struct pvrdma_page shared_region;
	struct pvrdma_events events;
	struct pvrdma_irqs irqs;
	struct pvrdma_limit_log limit_log;
	struct workqueue_struct *wq; /* makes progress under memory pressure */
	atomic_long_t npages; /* of DMA memory held */

	struct mutex lock; /* guards the rest, and the control registers */
	struct pvrdma_mbox mbox;
	enum pvrdma_dev_state state; /* also read without the lock */
	u64 nfailures;
};

/* Takes the function's resources and leaves it held. */
int pvrdma_dev_open(struct pvrdma_dev *dev, struct pci_dev *pdev, const struct pvrdma_dev_ops *ops);
void pvrdma_dev_close(struct pvrdma_dev *dev);

/* These need the lock. Failing a device that is not running does nothing. */
int pvrdma_dev_start(struct pvrdma_dev *dev);
void pvrdma_dev_stop(struct pvrdma_dev *dev);
__printf(2, 3) void pvrdma_dev_fail(struct pvrdma_dev *dev, const char *format, ...);
void pvrdma_dev_unquiesce(struct pvrdma_dev *dev);

static inline bool pvrdma_dev_is_running(const struct pvrdma_dev *dev)
{
	return READ_ONCE(dev->state) == PVRDMA_DEV_RUNNING;
}

#endif
