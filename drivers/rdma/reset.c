// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The one way down and up again, for a fatal event, a failed command, a PCI reset and
 * suspend alike.
 *
 * The ib_device stays registered, because storage clients take its removal as final.
 * They see their QPs fail, and reconnect with the PDs, CQs and SRQs that they have.
 * Processes lose their queues and regions, and make new ones in the same contexts and PDs.
 */

#include "rdma/gid.h"
#include "rdma/mmap.h"
#include "rdma/port.h"
#include "rdma/report.h"
#include "rdma/reset.h"

/* The delay before a restart doubles with each failure. Running for this long halves it again. */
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

/* From the device's interrupt. */
void pvrdma_reset_after_fatal_event(struct pvrdma_adapter *adapter)
{
	queue_work(adapter->dev.wq, &adapter->fatal_work);
}

/* Halts the device and keeps it so. */
void pvrdma_reset_and_stop(struct pvrdma_adapter *adapter)
{
	mutex_lock(&adapter->dev.lock);
	pvrdma_dev_stop(&adapter->dev);
	mutex_unlock(&adapter->dev.lock);

	cancel_work_sync(&adapter->fatal_work);
	cancel_delayed_work_sync(&adapter->restart_work);
}

/* If the device does not start now, it is tried again later. */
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
