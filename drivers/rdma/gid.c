// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Keeps the device's GID table equal to the RDMA core's, despite refused commands and resets. */

#include "rdma/gid.h"

static int pvrdma_gid_unbind(struct pvrdma_adapter *adapter, u32 index)
{
	struct pvrdma_gid_slot *slot = &adapter->port.gids.slots[index];
	int err = slot->bound ? pvrdma_cmd_destroy_bind(&adapter->dev, index, slot->gid.raw) : 0;

	if (!err)
		slot->bound = false;
	return err;
}

/* Binds or unbinds one slot on the device, if it differs from what the RDMA core wants. */
static int pvrdma_gid_sync(struct pvrdma_adapter *adapter, u32 index)
{
	struct pvrdma_gid_slot *slot = &adapter->port.gids.slots[index];
	int err;

	lockdep_assert_held(&adapter->dev.lock);

	if (slot->wanted == slot->bound || !pvrdma_dev_is_running(&adapter->dev))
		return 0;
	if (!slot->wanted)
		return pvrdma_gid_unbind(adapter, index);

	err = pvrdma_cmd_create_bind(&adapter->dev, index, slot->gid.raw);
	slot->bound = !err;
	return err;
}

/* Ends the current series of attempts, so that the next one starts from the shortest delay. */
static void pvrdma_gids_end_attempts(struct pvrdma_gids *gids)
{
	pvrdma_backoff_clear(&gids->backoff);
	cancel_delayed_work(&gids->work);
}

/* Starts a new series of attempts, unless the caller is running within pvrdma_gids_work(). */
static void pvrdma_gids_retry(struct pvrdma_gids *gids)
{
	if (current_work() == &gids->work.work)
		return;

	pvrdma_gids_end_attempts(gids);
	schedule_delayed_work(&gids->work, pvrdma_backoff_next(&gids->backoff));
}

/*
 * Logs the GID that fills the table. The RDMA core refuses the next address without calling the
 * driver, and its own message gives only an errno.
 */
static void pvrdma_gids_report_if_full(struct pvrdma_adapter *adapter, const union ib_gid *added)
{
	const struct pvrdma_gids *gids = &adapter->port.gids;

	for (u32 i = 0; i < gids->len; i++) {
		if (!gids->slots[i].wanted)
			return;
	}
	pvrdma_limit_report(&adapter->dev, PVRDMA_LIMIT_GID_COUNT,
			    "the device's limit is %u, and %pI6c has taken the last", gids->len,
			    added->raw);
}

int pvrdma_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct pvrdma_adapter *adapter = to_adapter(attr->device);
	struct pvrdma_gids *gids = &adapter->port.gids;
	struct pvrdma_gid_slot *slot = &gids->slots[attr->index];
	int err;

	mutex_lock(&adapter->dev.lock);
	/*
	 * The slot is still bound if the device refused to delete its last GID. The effect of
	 * binding an occupied slot is unknown (U25), so unbind it first.
	 */
	err = pvrdma_gid_unbind(adapter, attr->index);
	if (!slot->bound) {
		slot->gid = attr->gid;
		slot->wanted = true;
		err = pvrdma_gid_sync(adapter, attr->index);
	}

	/* A halted device is no reason to fail: the restart will bind the GID. */
	if (!pvrdma_dev_is_running(&adapter->dev))
		err = 0;

	/*
	 * The RDMA core forgets a GID that we refuse. The device may only have been about to fail,
	 * so have the core offer the GID again later.
	 */
	if (err) {
		slot->wanted = false;
		gids->is_incomplete = true;
		pvrdma_gids_retry(gids);
	}
	pvrdma_gids_report_if_full(adapter, &attr->gid);
	mutex_unlock(&adapter->dev.lock);
	return err;
}

int pvrdma_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct pvrdma_adapter *adapter = to_adapter(attr->device);
	int err;

	mutex_lock(&adapter->dev.lock);
	adapter->port.gids.slots[attr->index].wanted = false;
	err = pvrdma_gid_sync(adapter, attr->index);
	mutex_unlock(&adapter->dev.lock);
	return err;
}

/* Tries every slot, even after a refusal. Returns false if the device refused any. */
static bool pvrdma_gids_sync(struct pvrdma_adapter *adapter)
{
	bool is_in_step = true;

	for (u32 i = 0; i < adapter->port.gids.len; i++)
		is_in_step &= !pvrdma_gid_sync(adapter, i);
	return is_in_step;
}

static void pvrdma_gids_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), port.gids.work.work);
	struct pvrdma_gids *gids = &adapter->port.gids;

	mutex_lock(&adapter->dev.lock);
	if (adapter->registration != PVRDMA_REGISTERED)
		goto unlock;

	if (gids->is_incomplete) {
		gids->is_incomplete = false;
		mutex_unlock(&adapter->dev.lock);
		rdma_roce_rescan_device(&adapter->ibdev);
		mutex_lock(&adapter->dev.lock);
	}

	if ((!pvrdma_gids_sync(adapter) || gids->is_incomplete) &&
	    !pvrdma_backoff_is_longest(&gids->backoff))
		schedule_delayed_work(&gids->work, pvrdma_backoff_next(&gids->backoff));
unlock:
	mutex_unlock(&adapter->dev.lock);
}

void pvrdma_gids_rescan(struct pvrdma_adapter *adapter)
{
	struct pvrdma_gids *gids = &adapter->port.gids;

	lockdep_assert_held(&adapter->dev.lock);

	gids->is_incomplete = true;
	pvrdma_gids_end_attempts(gids);
	schedule_delayed_work(&gids->work, 0);
}

void pvrdma_gids_detach(struct pvrdma_adapter *adapter)
{
	lockdep_assert_held(&adapter->dev.lock);

	for (u32 i = 0; i < adapter->port.gids.len; i++)
		adapter->port.gids.slots[i].bound = false;
}

void pvrdma_gids_restore(struct pvrdma_adapter *adapter)
{
	if (!pvrdma_gids_sync(adapter) || adapter->port.gids.is_incomplete)
		pvrdma_gids_retry(&adapter->port.gids);
}

void pvrdma_gids_work_init(struct pvrdma_adapter *adapter)
{
	INIT_DELAYED_WORK(&adapter->port.gids.work, pvrdma_gids_work);
}

/* The table's length is in both the capabilities and QUERY_PORT. The lower one is safe. */
int pvrdma_gids_alloc(struct pvrdma_adapter *adapter)
{
	u32 port_len = le32_to_cpu(adapter->port.attr.gid_tbl_len);
	u32 len = min_not_zero(adapter->dev.caps.gid_tbl_len, port_len);
	struct pvrdma_gids *gids = &adapter->port.gids;

	gids->slots = kcalloc(len, sizeof(*gids->slots), GFP_KERNEL);
	if (!gids->slots)
		return -ENOMEM;

	gids->len = len;
	return 0;
}

void pvrdma_gids_cancel(struct pvrdma_adapter *adapter)
{
	cancel_delayed_work_sync(&adapter->port.gids.work);
}

void pvrdma_gids_free(struct pvrdma_adapter *adapter)
{
	pvrdma_gids_cancel(adapter);
	kfree(adapter->port.gids.slots);
}
