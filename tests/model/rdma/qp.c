// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "qp.h"
#include "qp_attr.h"
#include "send.h"

/* A physical QP number is a generation above the scrambled handle. */
#define PHYSICAL_QPN_SCRAMBLE 0x5ac3U
#define PHYSICAL_QPN_GENERATIONS 254
#define PHYSICAL_QPN_GENERATION_SHIFT 16

bool qp_numbers_are_handles(const struct device *dev)
{
	return !dev->settings.physical_ids || device_version(dev) < PVRDMA_QPHANDLE_VERSION;
}

static uint32_t choose_number(struct device *dev, const struct qp *qp)
{
	uint32_t generation;

	if (qp->type == PVRDMA_QPT_GSI)
		return GSI_QPN;
	if (qp_numbers_are_handles(dev))
		return qp->object.handle;
	generation = 1 + dev->generation++ % PHYSICAL_QPN_GENERATIONS;
	return generation << PHYSICAL_QPN_GENERATION_SHIFT |
	       (qp->object.handle ^ PHYSICAL_QPN_SCRAMBLE);
}

struct qp *qp_find_receiver(const struct device *dev, uint32_t qpn)
{
	uint32_t handle = qp_numbers_are_handles(dev) ? qpn : qpn ^ PHYSICAL_QPN_SCRAMBLE;
	struct qp *qp = qpn == GSI_QPN ? dev->gsi :
					 object_find(dev, OBJECT_QP, handle & PVRDMA_CQE_QP_MASK);

	if (!qp || qp->qpn != qpn || qp->state < PVRDMA_QPS_RTR || qp->state == PVRDMA_QPS_ERR)
		return NULL;
	return device_moves_data(dev) ? qp : NULL;
}

static int find_relations(struct device *dev, const struct pvrdma_cmd_create_qp *req, struct qp *qp)
{
	uint32_t context;

	qp->pd = object_expect(dev, OBJECT_PD, req->pd_handle);
	qp->send_cq = object_expect(dev, OBJECT_CQ, req->send_cq_handle);
	qp->recv_cq = object_expect(dev, OBJECT_CQ, req->recv_cq_handle);
	qp->srq = req->is_srq ? object_expect(dev, OBJECT_SRQ, req->srq_handle) : NULL;
	if (!qp->pd || !qp->send_cq || !qp->recv_cq || (req->is_srq && !qp->srq))
		return EINVAL;

	context = qp->pd->context;
	if (qp->send_cq->context != context || qp->recv_cq->context != context ||
	    (qp->srq && qp->srq->pd->context != context))
		return complain(dev, "a QP of context %u uses another's queue", context);
	return 0;
}

static int check_kind(struct device *dev, const struct pvrdma_cmd_create_qp *req,
		      const struct qp *qp)
{
	if (req->qp_type != PVRDMA_QPT_RC && req->qp_type != PVRDMA_QPT_UD &&
	    req->qp_type != PVRDMA_QPT_GSI)
		return complain(dev, "a QP of type %u", req->qp_type);
	if (req->qp_type == PVRDMA_QPT_GSI && (dev->gsi || qp->pd->context != KERNEL_CONTEXT))
		return complain(dev, "a second GSI QP, or a user's");
	if (req->max_inline_data)
		quibble(dev, "a QP with %u bytes of inline data (U1)", req->max_inline_data);
	if (req->access_flags != PVRDMA_ACCESS_LOCAL_WRITE || req->lkey || req->max_atomic_arg ||
	    req->sq_sig_all > 1 || req->is_srq > 1)
		return complain(dev, "create_qp with a wrong value in a fixed field");
	return 0;
}

static int lay_out(struct device *dev, const struct pvrdma_cmd_create_qp *req, struct qp *qp)
{
	const struct pvrdma_device_caps *caps = &dev->settings.caps;
	int err = wq_init(&qp->sq, dev, RING_SEND, req->max_send_wr, caps->max_qp_wr,
			  req->max_send_sge, caps->max_sge);

	if (!err && !qp->srq)
		err = wq_init(&qp->rq, dev, RING_RECEIVE, req->max_recv_wr, caps->max_qp_wr,
			      req->max_recv_sge, caps->max_sge);
	if (err)
		return err;
	if (qp->srq && (req->max_recv_wr || req->max_recv_sge))
		return complain(dev, "a QP with both an SRQ and a receive queue");

	qp->sq.ring.owner = qp->pd->context;
	qp->rq.ring.owner = qp->pd->context;
	qp->sq.ring.first_page = 1;
	qp->rq.ring.first_page = 1 + req->send_chunks;
	if (req->send_chunks != ring_npages(&qp->sq.ring) ||
	    req->total_chunks != qp->rq.ring.first_page + ring_npages(&qp->rq.ring))
		return complain(dev, "%u pages, %u of them for sends, are not the size of the QP",
				req->total_chunks, req->send_chunks);
	return 0;
}

static void count_uses(struct qp *qp, int change)
{
	qp->pd->object.users += change;
	qp->send_cq->object.users += change;
	qp->recv_cq->object.users += change;
	if (qp->srq)
		qp->srq->object.users += change;
}

static void qp_release(struct object *object)
{
	struct qp *qp = container_of(object, struct qp, object);

	qp_enter(qp, PVRDMA_QPS_RESET);
	send_forget_queue(&qp->rq);
	count_uses(qp, -1);
	if (object->dev->gsi == qp)
		object->dev->gsi = NULL;
}

static struct pvrdma_qp_cap capacity(const struct qp *qp)
{
	return (struct pvrdma_qp_cap){
		.max_send_wr = qp->sq.ring.nslots,
		.max_recv_wr = qp->rq.ring.nslots,
		.max_send_sge = qp->sq.max_sge,
		.max_recv_sge = qp->rq.max_sge,
	};
}

static void describe(const struct qp *qp, union pvrdma_cmd_resp *resp)
{
	struct pvrdma_qp_cap cap = capacity(qp);

	if (device_version(qp->object.dev) >= PVRDMA_QPHANDLE_VERSION)
		resp->create_qp_resp_v2 = (struct pvrdma_cmd_create_qp_resp_v2){
			.qpn = qp->qpn,
			.qp_handle = qp->object.handle,
			.max_send_wr = cap.max_send_wr,
			.max_recv_wr = cap.max_recv_wr,
			.max_send_sge = cap.max_send_sge,
			.max_recv_sge = cap.max_recv_sge,
		};
	else
		resp->create_qp_resp = (struct pvrdma_cmd_create_qp_resp){
			.qpn = qp->qpn,
			.max_send_wr = cap.max_send_wr,
			.max_recv_wr = cap.max_recv_wr,
			.max_send_sge = cap.max_send_sge,
			.max_recv_sge = cap.max_recv_sge,
		};
}

int qp_create(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_create_qp *req = &cmd->req.create_qp;
	struct qp plan = { .type = req->qp_type, .signal_all = req->sq_sig_all }, *qp;
	bool is_gsi = req->qp_type == PVRDMA_QPT_GSI;
	struct pages pages;
	int err;

	err = find_relations(dev, req, &plan) ?: check_kind(dev, req, &plan);
	if (!err)
		err = lay_out(dev, req, &plan);
	if (!err)
		err = pages_load(dev, &pages, req->pdir_dma, req->total_chunks);
	if (err)
		return err;
	qp = object_create(dev, OBJECT_QP,
			   is_gsi && qp_numbers_are_handles(dev) ? GSI_QPN : ANY_HANDLE,
			   sizeof(*qp), &pages);
	if (!qp)
		return ENOMEM;

	plan.object = qp->object;
	*qp = plan;
	qp->object.release = qp_release;
	qp->sq.ring.pages = &qp->object.pages;
	qp->rq.ring.pages = &qp->object.pages;
	qp->qpn = choose_number(dev, qp);
	count_uses(qp, 1);
	if (is_gsi)
		dev->gsi = qp;
	describe(qp, &cmd->resp);
	return 0;
}

int qp_query(struct device *dev, struct command *cmd)
{
	struct qp *qp = object_expect(dev, OBJECT_QP, cmd->req.query_qp.qp_handle);
	struct pvrdma_qp_attr *attr = &cmd->resp.query_qp_resp.attrs;

	if (!qp)
		return EINVAL;
	if (cmd->req.query_qp.attr_mask & ~ALL_QP_ATTRS)
		return complain(dev, "query_qp with mask %#x", cmd->req.query_qp.attr_mask);
	*attr = qp->attr;
	attr->qp_state = qp->state;
	attr->cur_qp_state = qp->state;
	attr->cap = capacity(qp);
	return 0;
}
