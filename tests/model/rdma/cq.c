// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cq.h"
#include "device.h"
#include "qp.h"

struct completion {
	struct pvrdma_cqe cqe;
	struct wq *wq;
	uint32_t nwqes;
	bool solicited;

	TAILQ_ENTRY(completion) link;
};

static void retire(const struct completion *completion)
{
	if (completion->wq)
		wq_retire(completion->wq, completion->nwqes);
}

static void unhold(struct cq *cq, struct completion *completion)
{
	TAILQ_REMOVE(&cq->held, completion, link);
	cq->nheld--;
	free(completion);
}

static void cq_release(struct object *object)
{
	struct cq *cq = container_of(object, struct cq, object);

	while (cq->nheld)
		unhold(cq, TAILQ_FIRST(&cq->held));
	free(cq->postponed);
	context_put(object->dev, cq->context);
}

int cq_create(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_create_cq *req = &cmd->req.create_cq;
	struct ring ring = {
		.dev = dev,
		.owner = req->ctx_handle,
		.role = RING_REPORT,
		.first_page = 1,
		.nslots = req->cqe,
		.stride = sizeof(struct pvrdma_cqe),
	};
	struct pages pages;
	struct cq *cq;

	if (!is_power_of_two(req->cqe) || req->cqe > dev->settings.caps.max_cqe ||
	    req->nchunks < ring.first_page + ring_npages(&ring))
		return complain(dev, "a CQ of %u entries in %u pages", req->cqe, req->nchunks);
	if (!context_expect(dev, req->ctx_handle) ||
	    pages_load(dev, &pages, req->pdir_dma, req->nchunks))
		return EINVAL;
	ring_expect_zeroed(dev, ring.owner, &pages);
	cq = object_create(dev, OBJECT_CQ, ANY_HANDLE, sizeof(*cq), &pages);
	if (!cq)
		return ENOMEM;

	cq->object.release = cq_release;
	cq->context = req->ctx_handle;
	context_hold(dev, cq->context);
	cq->ring = ring;
	cq->ring.pages = &cq->object.pages;
	TAILQ_INIT(&cq->held);

	cmd->resp.create_cq_resp.cq_handle = cq->object.handle;
	cmd->resp.create_cq_resp.cqe = req->cqe;
	return 0;
}

void cq_break(struct cq *cq, const char *reason)
{
	if (cq->broken)
		return;
	note(cq->object.dev, "cq %u %s", cq->object.handle, reason);
	cq->broken = true;
	event_raise(cq->object.dev, PVRDMA_EVENT_CQ_ERR, cq->object.handle);
}

static uint32_t room(struct cq *cq)
{
	struct ring *ring = &cq->ring;
	uint32_t head, queued;

	if (cq->broken)
		return 0;
	if (ring_read_guest_index(ring, &head)) {
		queued = ring_distance(ring, head, ring->own_index);
		if (queued <= ring->nslots)
			return ring->nslots - queued;
		complain_of(ring->dev, ring->owner, "the head of cq %u passed its tail",
			    cq->object.handle);
	}
	cq_break(cq, "has a corrupt head");
	return 0;
}

/* The slots are free by the time the guest can see the CQE. */
static void publish(struct cq *cq, const struct completion *completion)
{
	retire(completion);
	memcpy(ring_slot(&cq->ring, cq->ring.own_index), &completion->cqe, sizeof(completion->cqe));
	ring_advance(&cq->ring, 1);
}

static void release(struct cq *cq, uint32_t limit)
{
	while (limit-- && cq->nheld && room(cq)) {
		publish(cq, TAILQ_FIRST(&cq->held));
		unhold(cq, TAILQ_FIRST(&cq->held));
	}
}

void cq_poll(struct cq *cq)
{
	release(cq, cq->object.dev->settings.poll_limit ?: cq->nheld);
}

static struct completion *copy_of(const struct completion *completion)
{
	return memcpy(zalloc(1, sizeof(*completion)), completion, sizeof(*completion));
}

static void hold(struct cq *cq, const struct completion *completion)
{
	struct completion *held = copy_of(completion);

	TAILQ_INSERT_TAIL(&cq->held, held, link);
	cq->nheld++;
}

static void report(struct cq *cq, const struct completion *completion)
{
	bool solicited = completion->solicited || completion->cqe.status;
	struct device *dev = cq->object.dev;

	if (room(cq) <= cq->nheld) {
		retire(completion);
		cq_break(cq, "overflowed");
		return;
	}

	if (dev->settings.completions == COMPLETIONS_AT_ONCE)
		publish(cq, completion);
	else
		hold(cq, completion);

	if (cq->arming >= (solicited ? CQ_ARMED_SOLICITED : CQ_ARMED)) {
		cq->arming = CQ_UNARMED;
		release(cq, cq->nheld);
		event_notify_cq(dev, cq->object.handle);
	}
}

static void drop_postponed(struct cq *cq)
{
	free(cq->postponed);
	cq->postponed = NULL;
}

void cq_complete(struct cq *cq, struct wq *wq, const struct pvrdma_cqe *cqe, bool solicited)
{
	struct completion completion = {
		.cqe = *cqe, .wq = wq, .nwqes = wq ? wq->unreported : 0, .solicited = solicited
	};

	if (wq)
		wq->unreported = 0;

	if (cq->postponed) {
		report(cq, &completion);
		report(cq, cq->postponed);
		drop_postponed(cq);
	} else if (fault_strikes(cq->object.dev, FAULT_POSTPONE_CQE, ANY_SUBJECT, NULL)) {
		cq->postponed = copy_of(&completion);
	} else {
		report(cq, &completion);
	}
}

void cq_forget(struct cq *cq, uint32_t qp_handle)
{
	struct completion *completion, *next;

	if (cq->postponed && cq->postponed->cqe.qp == qp_handle) {
		retire(cq->postponed);
		drop_postponed(cq);
	}
	for (completion = TAILQ_FIRST(&cq->held); completion; completion = next) {
		next = TAILQ_NEXT(completion, link);
		if (completion->cqe.qp == qp_handle) {
			retire(completion);
			unhold(cq, completion);
		}
	}
}

static bool serves_gsi(const struct cq *cq)
{
	const struct qp *gsi = cq->object.dev->gsi;

	return gsi && (gsi->send_cq == cq || gsi->recv_cq == cq);
}

void cq_arm(struct cq *cq, enum cq_arming arming)
{
	cq->arming = MAX(cq->arming, arming);
	/* The stock driver's MAD layer sleeps after an arm, and would never see what is held. */
	if (cq->object.dev->settings.completions != COMPLETIONS_HELD_PAST_ARM || serves_gsi(cq))
		release(cq, cq->nheld);
}
