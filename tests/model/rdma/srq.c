// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "send.h"
#include "srq.h"

static void srq_release(struct object *object)
{
	struct srq *srq = container_of(object, struct srq, object);

	send_forget_queue(&srq->wq);
	srq->pd->object.users--;
}

/* As in verbs, the limit is armed only by a later MODIFY_SRQ. */
int srq_create(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_create_srq *req = &cmd->req.create_srq;
	const struct pvrdma_device_caps *caps = &dev->settings.caps;
	struct pd *pd = object_expect(dev, OBJECT_PD, req->pd_handle);
	struct pages pages;
	struct srq *srq;
	struct wq wq;
	int err;

	if (!caps->max_srq || req->srq_type)
		return complain(dev, "the device has no SRQs of type %u", req->srq_type);
	if (!pd)
		return EINVAL;
	err = wq_init(&wq, dev, RING_RECEIVE, req->attrs.max_wr, caps->max_srq_wr,
		      req->attrs.max_sge, caps->max_srq_sge);
	if (err)
		return err;
	if (req->nchunks < 1 + 2 * ring_npages(&wq.ring))
		return complain(dev, "an SRQ in only %u pages (U21)", req->nchunks);
	if (pages_load(dev, &pages, req->pdir_dma, req->nchunks))
		return EINVAL;
	ring_expect_zeroed(dev, pd->context, &pages);
	srq = object_create(dev, OBJECT_SRQ, ANY_HANDLE, sizeof(*srq), &pages);
	if (!srq)
		return ENOMEM;

	srq->object.release = srq_release;
	srq->pd = pd;
	pd->object.users++;
	srq->wq = wq;
	srq->wq.ring.pages = &srq->object.pages;
	srq->wq.ring.owner = pd->context;
	srq->wq.ring.first_page = 1;
	cmd->resp.create_srq_resp.srqn = srq->object.handle;
	return 0;
}

int srq_modify(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_modify_srq *req = &cmd->req.modify_srq;
	struct srq *srq = object_expect(dev, OBJECT_SRQ, req->srq_handle);

	if (!srq)
		return EINVAL;
	if (req->attr_mask != PVRDMA_SRQ_LIMIT)
		return quibble(dev, "modify_srq with mask %#x (U22)", req->attr_mask);
	if (req->attrs.srq_limit > srq->wq.ring.nslots)
		return EINVAL;
	srq->limit = req->attrs.srq_limit;
	return 0;
}

int srq_query(struct device *dev, struct command *cmd)
{
	struct srq *srq = object_expect(dev, OBJECT_SRQ, cmd->req.query_srq.srq_handle);

	if (!srq)
		return EINVAL;
	cmd->resp.query_srq_resp.attrs = (struct pvrdma_srq_attr){
		.max_wr = srq->wq.ring.nslots,
		.max_sge = srq->wq.max_sge,
		.srq_limit = srq->limit,
	};
	return 0;
}

void srq_doorbell(struct srq *srq)
{
	if (wq_doorbell(&srq->wq))
		send_feed_starved(&srq->wq);
	else
		event_raise(srq->object.dev, PVRDMA_EVENT_SRQ_ERR, srq->object.handle);
}

void srq_check_limit(struct srq *srq)
{
	if (wq_pending(&srq->wq) >= srq->limit)
		return;
	srq->limit = 0;
	event_raise(srq->object.dev, PVRDMA_EVENT_SRQ_LIMIT_REACHED, srq->object.handle);
}
