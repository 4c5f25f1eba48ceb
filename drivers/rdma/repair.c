// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Replaces a failed kernel CQ, SRQ or GSI QP, and leaves the rest of the device alone.
 *
 * No owner would replace these objects: the RDMA core creates its GSI QP only once, and lends its
 * pooled CQs to one kernel ULP after another. So the driver destroys the object on the device and
 * restores it, as after a reset. The QPs that use a failed CQ or SRQ are evicted first, except for
 * the GSI QP, which is restored with its CQ.
 */

#include "rdma/repair.h"

static bool pvrdma_object_is_child(const struct pvrdma_object *object,
				   const struct pvrdma_object *parent)
{
	for (int i = 0; i < PVRDMA_MAX_PARENTS; i++) {
		if (object->parents[i] == parent)
			return true;
	}
	return false;
}

static int pvrdma_repair_remove_qp(struct pvrdma_qp *qp, const struct pvrdma_object *failed)
{
	if (qp->ibqp.qp_type == IB_QPT_GSI)
		return pvrdma_object_withdraw(&qp->object);

	/*
	 * The failed CQ's lost CQEs were the only record of which receives the device has taken
	 * from the SRQ. So the SRQ must be replaced too, which posts its receives again.
	 */
	if (qp->ibqp.srq && failed == &qp->recv_cq->object)
		pvrdma_request_repair(&to_srq(qp->ibqp.srq)->object);
	pvrdma_object_evict(&qp->object);
	return 0;
}

static int pvrdma_repair(struct pvrdma_object *failed)
{
	struct pvrdma_adapter *adapter = failed->adapter;
	struct pvrdma_object *object;
	int err;

	list_for_each_entry(object, &adapter->objects, node) {
		if (!pvrdma_object_is_live(object) || !pvrdma_object_is_child(object, failed))
			continue;

		err = pvrdma_repair_remove_qp(container_of(object, struct pvrdma_qp, object),
					      failed);
		if (err)
			return err;
	}
	return pvrdma_object_withdraw(failed) ?: pvrdma_objects_restore(adapter);
}

static void pvrdma_repair_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, struct pvrdma_adapter, repair_work);
	struct pvrdma_dev *dev = &adapter->dev;
	struct pvrdma_object *object;

	mutex_lock(&dev->lock);
	list_for_each_entry(object, &adapter->objects, node) {
		const char *name = pvrdma_kind_of(object)->name;

		if (!READ_ONCE(object->needs_repair) || !pvrdma_object_is_live(object))
			continue;

		/* Not a warning: any user, and any host on the network, can fail the GSI QP. */
		dev_notice_ratelimited(&dev->pdev->dev, "replacing a kernel %s that has failed\n",
				       name);
		adapter->nrepairs++;
		if (pvrdma_repair(object))
			pvrdma_dev_fail(dev, "a kernel %s could not be repaired", name);
	}
	mutex_unlock(&dev->lock);
}

void pvrdma_repair_init(struct pvrdma_adapter *adapter)
{
	INIT_WORK(&adapter->repair_work, pvrdma_repair_work);
}

void pvrdma_repair_cleanup(struct pvrdma_adapter *adapter)
{
	cancel_work_sync(&adapter->repair_work);
}
