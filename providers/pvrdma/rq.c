// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Posts receives, and keeps those that the device has no room for in a backlog. */

#include <stdlib.h>

#include <config.h>
#include <ccan/minmax.h>

#include "cookie.h"
#include "rq.h"
#include "sge.h"

/* The backlog waits until this fraction of the ring is free, to refill it with one doorbell. */
#define PVRDMA_REFILL_DIVISOR 16

/* Sets depth and nslots. @device_max_wr is a power of two. */
int pvrdma_rq_size(struct pvrdma_rq_attr *attr, uint32_t max_wr, uint32_t device_max_wr)
{
	if (max_wr > PVRDMA_MAX_RECV_DEPTH)
		return EINVAL;
	attr->depth = pvrdma_ring_slots(max_wr);
	attr->nslots = min(attr->depth, device_max_wr);
	return 0;
}

static void pvrdma_rq_clear(struct pvrdma_rq *rq)
{
	for (rq->nfree = 0; rq->nfree < rq->attr.depth; rq->nfree++) {
		rq->records[rq->nfree].cookie = 0;
		rq->free_records[rq->nfree] = rq->nfree;
	}
	rq->in_device = 0;
	rq->backlog_head = rq->backlog_tail;
	pvrdma_producer_init(&rq->ring, rq->attr.shared, rq->attr.nslots);
}

static void pvrdma_rq_free(struct pvrdma_rq *rq)
{
	free(rq->backlog);
	free(rq->free_records);
	free(rq->records);
}

/* The doorbell is set up apart, once the device has named the queue. */
int pvrdma_rq_init(struct pvrdma_rq *rq, const struct pvrdma_rq_attr *attr)
{
	bool is_deep = attr->depth > attr->nslots;

	*rq = (struct pvrdma_rq){ .attr = *attr, .stride = pvrdma_rq_stride(attr->max_sge) };
	rq->records = calloc(attr->depth, sizeof(*rq->records));
	rq->free_records = calloc(attr->depth, sizeof(*rq->free_records));
	rq->backlog = is_deep ? calloc(attr->depth, rq->stride) : NULL;
	if (!rq->records || !rq->free_records || (is_deep && !rq->backlog)) {
		pvrdma_rq_free(rq);
		return ENOMEM;
	}
	pvrdma_lock_init(&rq->lock, attr->single_threaded);
	pvrdma_rq_clear(rq);
	return 0;
}

void pvrdma_rq_fini(struct pvrdma_rq *rq)
{
	atomic_fetch_sub(rq->attr.outstanding, rq->attr.depth - rq->nfree);
	pvrdma_lock_fini(&rq->lock);
	pvrdma_rq_free(rq);
}

/* For a QP in RESET whose CQEs are gone. */
void pvrdma_rq_reset(struct pvrdma_rq *rq)
{
	pvrdma_lock(&rq->lock);
	atomic_fetch_sub(rq->attr.outstanding, rq->attr.depth - rq->nfree);
	pvrdma_doorbell_reset(&rq->doorbell);
	pvrdma_rq_clear(rq);
	pvrdma_unlock(&rq->lock);
}

static bool pvrdma_rq_has_backlog(const struct pvrdma_rq *rq)
{
	return rq->backlog_head != rq->backlog_tail;
}

static void *pvrdma_rq_backlog_slot(const struct pvrdma_rq *rq, uint32_t index)
{
	return rq->backlog + (size_t)(index & (rq->attr.depth - 1)) * rq->stride;
}

/* Claims the ring's next slot. */
static int pvrdma_rq_claim(struct pvrdma_rq *rq, void **wqe)
{
	int slot;

	/* A slot that the device has read does not mean that it can take another WR (U9). */
	if (rq->in_device == rq->attr.nslots)
		return ENOMEM;
	slot = pvrdma_producer_peek(&rq->ring);
	if (slot < 0)
		return slot == PVRDMA_RING_CORRUPT ? EIO : ENOMEM;

	pvrdma_producer_stage(&rq->ring);
	rq->in_device++;
	*wqe = rq->attr.slots + (size_t)slot * rq->stride;
	return 0;
}

static void pvrdma_rq_refill(struct pvrdma_rq *rq)
{
	uint32_t room = rq->attr.nslots - rq->in_device;
	void *wqe;

	if (!pvrdma_rq_has_backlog(rq) || rq->paused ||
	    room < rq->attr.nslots / PVRDMA_REFILL_DIVISOR)
		return;
	while (pvrdma_rq_has_backlog(rq) && !pvrdma_rq_claim(rq, &wqe))
		memcpy(wqe, pvrdma_rq_backlog_slot(rq, rq->backlog_head++), rq->stride);
	pvrdma_doorbell_ring(&rq->doorbell, pvrdma_producer_commit(&rq->ring));
}

/* Keeps pollers from ringing for a queue that the device is about to reset or forget. */
void pvrdma_rq_pause(struct pvrdma_rq *rq, bool paused)
{
	pvrdma_lock(&rq->lock);
	rq->paused = paused;
	pvrdma_rq_refill(rq);
	pvrdma_unlock(&rq->lock);
}

/* Claims a slot in the ring, or else in the backlog. Nothing overtakes the backlog. */
static int pvrdma_rq_place(struct pvrdma_rq *rq, void **wqe)
{
	int err = pvrdma_rq_has_backlog(rq) ? ENOMEM : pvrdma_rq_claim(rq, wqe);

	if (err != ENOMEM || !rq->backlog)
		return err;
	if (pvrdma_producer_peek(&rq->ring) == PVRDMA_RING_CORRUPT)
		return EIO;
	*wqe = pvrdma_rq_backlog_slot(rq, rq->backlog_tail++);
	return 0;
}

/* Returns the WR's cookie. */
static uint64_t pvrdma_rq_record(struct pvrdma_rq *rq, const struct ibv_recv_wr *wr)
{
	uint16_t index = rq->free_records[--rq->nfree];
	struct pvrdma_recv_record *record = &rq->records[index];

	record->wr_id = wr->wr_id;
	record->cookie = pvrdma_recv_cookie(rq->sequence++, index);
	record->first_sge = wr->num_sge ? wr->sg_list[0] : (struct ibv_sge){};
	return record->cookie;
}

static int pvrdma_rq_stage(struct pvrdma_rq *rq, const struct ibv_recv_wr *wr)
{
	struct pvrdma_rq_wqe_hdr *wqe;
	void *slot;
	int err;

	if ((uint32_t)wr->num_sge > rq->attr.max_sge)
		return EINVAL;
	if (!rq->nfree)
		return ENOMEM;
	err = pvrdma_rq_place(rq, &slot);
	if (err)
		return err;

	wqe = slot;
	*wqe = (struct pvrdma_rq_wqe_hdr){
		.wr_id = htole64(pvrdma_rq_record(rq, wr)),
		.num_sge = htole32(wr->num_sge),
	};
	pvrdma_sges_encode(slot + sizeof(*wqe), wr->sg_list, wr->num_sge);
	return 0;
}

int pvrdma_rq_post(struct pvrdma_rq *rq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr)
{
	uint32_t naccepted = 0, nstaged;
	int err = 0;

	pvrdma_lock(&rq->lock);
	for (; wr; wr = wr->next, naccepted++) {
		err = pvrdma_rq_stage(rq, wr);
		if (err) {
			*bad_wr = wr;
			break;
		}
	}
	atomic_fetch_add(rq->attr.outstanding, naccepted);
	nstaged = pvrdma_producer_commit(&rq->ring);
	if (nstaged)
		pvrdma_doorbell_post(&rq->doorbell, nstaged);
	pvrdma_unlock(&rq->lock);
	return err;
}

/* False if @cookie is no outstanding WR's. */
bool pvrdma_rq_retire(struct pvrdma_rq *rq, uint64_t cookie, struct pvrdma_recv_record *record)
{
	uint16_t index = pvrdma_recv_cookie_record(cookie);
	bool is_genuine;

	pvrdma_lock(&rq->lock);
	is_genuine = index < rq->attr.depth && rq->records[index].cookie == cookie && rq->in_device;
	if (is_genuine) {
		*record = rq->records[index];
		rq->records[index].cookie = 0;
		rq->free_records[rq->nfree++] = index;
		rq->in_device--;
		atomic_fetch_sub(rq->attr.outstanding, 1);
		pvrdma_rq_refill(rq);
	}
	pvrdma_unlock(&rq->lock);
	return is_genuine;
}
