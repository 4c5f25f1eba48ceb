// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Halts the device and starts it again. A fatal event, a command that times out, a PCI reset and
 * suspend all take this one path.
 *
 * A reset makes the device forget every object and GID. The ib_device stays registered, because
 * storage ULPs treat its removal as final. What survives for the owners is:
 *
 * - Kernel ULPs keep their PDs, DMA MRs, CQs and SRQs, and the RDMA core keeps its GSI QP. All
 *   other kernel QPs fail and are flushed, and fast-registration MRs are dead. The ULPs reconnect.
 * - Applications keep their user contexts and PDs. Their CQs, SRQs, QPs and MRs are dead, but new
 *   ones can be created in the same contexts and PDs.
 *
 * pvrdma_restart() brings things back in this order:
 *
 * 1. The device itself, with its event rings.
 * 2. The GIDs.
 * 3. The kernel's objects, in the order in which they were first created. The receives of SRQs and
 *    of the GSI QP are posted again.
 * 4. The port's ACTIVE state. disconnect.c then tells the peers of the dead RC QPs.
 *
 * A user context or PD comes back later, when its application next creates an object in it. The
 * context's doorbell page comes back with its first new CQ or SRQ.
 */

#include "rdma/gid.h"
#include "rdma/mmap.h"
#include "rdma/port.h"
#include "rdma/report.h"
#include "rdma/reset.h"

/*
 * The delay before a restart doubles with each failure. It is halved again for each period of this
 * length that the device has run since its last start.
 */
#define PVRDMA_RESTART_HALF_LIFE (2 * HZ)

static void pvrdma_restart_later(struct pvrdma_adapter *adapter)
{
	struct pvrdma_dev *dev = &adapter->dev;

	lockdep_assert_held(&dev->lock);

	if (dev->state != PVRDMA_DEV_FAILED)
		return;

	mod_delayed_work(dev->wq, &adapter->restart_work,
			 pvrdma_backoff_next(&adapter->restart_backoff));
	dev_info(&dev->pdev->dev, "starting the device again in %u ms\n",
		 adapter->restart_backoff.last_ms);
}

void pvrdma_reset_halted(struct pvrdma_dev *dev)
{
	struct pvrdma_adapter *adapter = dev_to_adapter(dev);

	pvrdma_adapter_report_event(adapter, IB_EVENT_DEVICE_FATAL);
	pvrdma_doorbells_revoke_all(adapter);
	pvrdma_objects_lose(adapter);
	pvrdma_quarantine_release_all(adapter);
	pvrdma_gids_detach(adapter);
	pvrdma_port_update(adapter);

	pvrdma_backoff_halve(&adapter->restart_backoff,
			     (jiffies - adapter->start_time) / PVRDMA_RESTART_HALF_LIFE);
	pvrdma_restart_later(adapter);
}

static int pvrdma_restart(struct pvrdma_adapter *adapter)
{
	struct pvrdma_dev *dev = &adapter->dev;
	int err;

	err = pvrdma_dev_start(dev);
	if (err) {
		pvrdma_restart_later(adapter);
		return err;
	}

	adapter->start_time = jiffies;
	pvrdma_port_restore(adapter);
	err = pvrdma_objects_restore(adapter);
	if (err) {
		pvrdma_dev_fail(dev, "its objects could not be restored");
		return err;
	}

	pvrdma_port_update(adapter);
	return 0;
}

static void pvrdma_restart_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), restart_work.work);

	mutex_lock(&adapter->dev.lock);
	if (adapter->dev.state == PVRDMA_DEV_FAILED && !pvrdma_restart(adapter))
		dev_info(&adapter->dev.pdev->dev, "the device is back\n");
	mutex_unlock(&adapter->dev.lock);
}

static void pvrdma_fatal_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), fatal_work);

	mutex_lock(&adapter->dev.lock);
	pvrdma_dev_fail(&adapter->dev, "it reported a fatal error");
	mutex_unlock(&adapter->dev.lock);
}

void pvrdma_reset_after_fatal_event(struct pvrdma_adapter *adapter)
{
	queue_work(adapter->dev.wq, &adapter->fatal_work);
}

void pvrdma_reset_and_stop(struct pvrdma_adapter *adapter)
{
	mutex_lock(&adapter->dev.lock);
	pvrdma_dev_stop(&adapter->dev);
	mutex_unlock(&adapter->dev.lock);

	cancel_work_sync(&adapter->fatal_work);
	cancel_delayed_work_sync(&adapter->restart_work);
}

void pvrdma_restart_now(struct pvrdma_adapter *adapter)
{
	mutex_lock(&adapter->dev.lock);
	pvrdma_backoff_clear(&adapter->restart_backoff);
	if (!pvrdma_dev_is_running(&adapter->dev))
		pvrdma_restart(adapter);
	mutex_unlock(&adapter->dev.lock);
}

void pvrdma_reset_init(struct pvrdma_adapter *adapter)
{
	adapter->start_time = jiffies;
	INIT_WORK(&adapter->fatal_work, pvrdma_fatal_work);
	INIT_DELAYED_WORK(&adapter->restart_work, pvrdma_restart_work);
}
