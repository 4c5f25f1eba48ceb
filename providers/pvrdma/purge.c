// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Removes a QP's CQEs from its CQs: docs/abi/pvrdma-device.md, 14.4. */

#include "cookie.h"
#include "cq_ring.h"

struct pvrdma_purge {
	struct pvrdma_cq *cq;
	struct pvrdma_qp *qp;
};

static struct pvrdma_cqe *pvrdma_purge_cqe_at(void *arg, __u32 slot)
{
	return pvrdma_cq_slot(((struct pvrdma_purge *)arg)->cq, slot);
}

static int pvrdma_purge_drops(void *arg, const struct pvrdma_cqe *cqe)
{
	struct pvrdma_qp *qp = ((struct pvrdma_purge *)arg)->qp;
	uint64_t cookie = le64toh(cqe->wr_id);
	struct pvrdma_recv_record record;

	if ((le64toh(cqe->qp) ^ qp->handle) & PVRDMA_CQE_QP_MASK)
		return false;
	/* An SRQ outlives the QP, so the record of its receive must be freed. */
	if (pvrdma_cookie_is_recv(cookie) && !pvrdma_qp_owns_rq(qp))
		pvrdma_rq_retire(qp->rq, cookie, &record);
	return true;
}

static void pvrdma_cq_purge(struct pvrdma_cq *cq, struct pvrdma_qp *qp)
{
	struct pvrdma_purge purge = { .cq = cq, .qp = qp };

	pvrdma_lock(&cq->lock);
	pvrdma_consumer_purge(&cq->ring, pvrdma_purge_cqe_at, pvrdma_purge_drops, &purge);
	pvrdma_unlock(&cq->lock);
}

/* Removes the CQEs of a QP that the device has reset or destroyed. */
void pvrdma_qp_purge(struct pvrdma_qp *qp)
{
	pvrdma_cq_purge(qp->send_cq, qp);
	if (qp->recv_cq != qp->send_cq)
		pvrdma_cq_purge(qp->recv_cq, qp);
}
