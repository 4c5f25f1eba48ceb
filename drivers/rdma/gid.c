// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Keeps the device's GID table equal to the core's, across refusals and resets. */

#include "rdma/gid.h"

static int pvrdma_gid_unbind(struct pvrdma_adapter *adapter, u32 index)
{
	struct pvrdma_gid_slot *slot = &adapter->port.gids[index];
	int err = slot->bound ? pvrdma_cmd_destroy_bind(&adapter->dev, index, slot->gid.raw) : 0;

	if (!err)
		slot->bound = false;
	return err;
}

static int pvrdma_gid_sync(struct pvrdma_adapter *adapter, u32 index)
{
	struct pvrdma_gid_slot *slot = &adapter->port.gids[index];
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

int pvrdma_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct pvrdma_adapter *adapter = to_adapter(attr->device);
	struct pvrdma_gid_slot *slot = &adapter->port.gids[attr->index];
	int err;

	mutex_lock(&adapter->dev.lock);
	/* The slot is still bound if the device refused to delete its last GID (U25). */
	err = pvrdma_gid_unbind(adapter, attr->index);
	if (!err) {
		slot->gid = attr->gid;
		slot->wanted = true;
		err = pvrdma_gid_sync(adapter, attr->index);
		slot->wanted = !err;
	}
	mutex_unlock(&adapter->dev.lock);
	return err;
}

int pvrdma_del_gid(const struct ib_gid_attr *attr, void **context)
{
	struct pvrdma_adapter *adapter = to_adapter(attr->device);
	int err;

	mutex_lock(&adapter->dev.lock);
	adapter->port.gids[attr->index].wanted = false;
	err = pvrdma_gid_sync(adapter, attr->index);
	mutex_unlock(&adapter->dev.lock);
	return err;
}

void pvrdma_gids_detach(struct pvrdma_adapter *adapter)
{
	lockdep_assert_held(&adapter->dev.lock);

	for (u32 i = 0; adapter->port.gids && i < adapter->dev.caps.gid_tbl_len; i++)
		adapter->port.gids[i].bound = false;
}

/* A GID that the device refuses is tried again next time, and does not keep the others out. */
void pvrdma_gids_restore(struct pvrdma_adapter *adapter)
{
	for (u32 i = 0; i < adapter->dev.caps.gid_tbl_len; i++)
		pvrdma_gid_sync(adapter, i);
}
