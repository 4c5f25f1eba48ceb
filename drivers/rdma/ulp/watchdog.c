// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Makes sure that a kernel QP in the error state is flushed, even if the device fails to.
 *
 * A kernel ULP that drains a QP waits for the flush with no time limit. But it is not known whether
 * the device flushes every WR (U10), or whether it raises LAST_WQE_REACHED (U27). So the watchdog
 * checks such a QP every two seconds. If the QP is not drained, and no WR has been retired since
 * the last check, the watchdog evicts the QP from the device. Only then is it safe to flush the
 * QP's WRs in software.
 */

#include "rdma/ulp/watchdog.h"

#define PVRDMA_FLUSH_TIMEOUT (2 * HZ)

void pvrdma_watchdog_start(struct pvrdma_qp *qp)
{
	if (unlikely(READ_ONCE(qp->state) == IB_QPS_ERR) && qp->ibqp.qp_type != IB_QPT_GSI &&
	    pvrdma_object_is_live(&qp->object))
		queue_delayed_work(qp->object.adapter->dev.wq, &qp->ulp.watchdog,
				   PVRDMA_FLUSH_TIMEOUT);
}

static void pvrdma_watchdog_work(struct work_struct *work)
{
	struct pvrdma_qp *qp = container_of(work, struct pvrdma_qp, ulp.watchdog.work);
	struct pvrdma_dev *dev = &qp->object.adapter->dev;
	u32 nretired;

	mutex_lock(&dev->lock);
	nretired = pvrdma_wq_nretired(&qp->ulp.sq);
	if (qp->ulp.receives == PVRDMA_RECEIVES_RQ)
		nretired += pvrdma_wq_nretired(&qp->ulp.rq);

	if (pvrdma_object_is_live(&qp->object) && qp->state == IB_QPS_ERR &&
	    !pvrdma_queues_are_drained(qp)) {
		if (nretired == qp->ulp.watchdog_nretired)
			pvrdma_object_evict(&qp->object);
		else
			pvrdma_watchdog_start(qp);
	}
	qp->ulp.watchdog_nretired = nretired;
	mutex_unlock(&dev->lock);
}

void pvrdma_watchdog_init(struct pvrdma_qp *qp)
{
	INIT_DELAYED_WORK(&qp->ulp.watchdog, pvrdma_watchdog_work);
}

void pvrdma_watchdog_cancel(struct pvrdma_qp *qp)
{
	cancel_delayed_work_sync(&qp->ulp.watchdog);
}
