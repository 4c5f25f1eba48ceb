// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The one way down and up again, for a fatal event, a failed command, a PCI reset and
 * suspend alike.
 *
 * The ib_device stays registered, because storage clients take its removal as final.
 * They see their QPs fail, and reconnect with the PDs, CQs and SRQs that they have.
 * Programs get a fatal event and must open the device again.
 */

#include "rdma/context.h"
#include "rdma/gid.h"
#include "rdma/port.h"
#include "rdma/report.h"
#include "rdma/reset.h"

#define PVRDMA_RESTART_MIN_DELAY_MS 100U
#define PVRDMA_RESTART_MAX_DELAY_MS 60000U

static void pvrdma_restart_later(struct pvrdma_adapter *adapter)
{
	unsigned int delay_ms = adapter->restart_delay_ms;

	lockdep_assert_held(&adapter->dev.lock);

	if (adapter->dev.state == PVRDMA_DEV_FAILED &&
	    queue_delayed_work(adapter->dev.wq, &adapter->restart_work, msecs_to_jiffies(delay_ms)))
		adapter->restart_delay_ms = min(2 * delay_ms, PVRDMA_RESTART_MAX_DELAY_MS);
}

void pvrdma_reset_halted(struct pvrdma_dev *dev)
{
	struct pvrdma_adapter *adapter = dev_to_adapter(dev);

	pvrdma_report(adapter, IB_EVENT_DEVICE_FATAL);
	pvrdma_contexts_revoke_doorbells(adapter);
	pvrdma_objects_lose(adapter);
	pvrdma_gids_detach(adapter);
	pvrdma_port_update(adapter);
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

	pvrdma_port_restore(adapter);
	err = pvrdma_objects_restore(adapter);
	if (err) {
		pvrdma_dev_fail(dev, "its objects could not be restored");
		return err;
	}

	adapter->restart_delay_ms = PVRDMA_RESTART_MIN_DELAY_MS;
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

/* Halts the device and keeps it so. */
void pvrdma_reset_hold(struct pvrdma_adapter *adapter)
{
	mutex_lock(&adapter->dev.lock);
	pvrdma_dev_hold(&adapter->dev);
	mutex_unlock(&adapter->dev.lock);

	cancel_work_sync(&adapter->fatal_work);
	cancel_delayed_work_sync(&adapter->restart_work);
}

/* If the device does not start now, it is tried again later. */
void pvrdma_reset_release(struct pvrdma_adapter *adapter)
{
	mutex_lock(&adapter->dev.lock);
	if (!pvrdma_dev_is_running(&adapter->dev))
		pvrdma_restart(adapter);
	mutex_unlock(&adapter->dev.lock);
}

void pvrdma_reset_init(struct pvrdma_adapter *adapter)
{
	adapter->restart_delay_ms = PVRDMA_RESTART_MIN_DELAY_MS;
	INIT_WORK(&adapter->fatal_work, pvrdma_fatal_work);
	INIT_DELAYED_WORK(&adapter->restart_work, pvrdma_restart_work);
}
