// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The device's side of the doorbell page and the rings. It does without ring.h on purpose. */

#include <assert.h>

#include "fake_clock.h"
#include "fake_objects.h"
#include "uar.h"

struct fake_settings fake;
struct fake_objects objects;
static struct fake_doorbells doorbells;
static struct pvrdma_sq_wqe_hdr last_send;

static uint32_t load(const __le32 *index)
{
	return le32toh(__atomic_load_n(index, __ATOMIC_ACQUIRE));
}

static void increment(__le32 *index, uint32_t nslots)
{
	__atomic_store_n(index, htole32((load(index) + 1) % (2 * nslots)), __ATOMIC_RELEASE);
}

static void cq_write(struct fake_cq *cq, const struct pvrdma_cqe *cqe)
{
	uint32_t tail = load(&cq->shared->prod_tail);

	assert((tail ^ load(&cq->shared->cons_head)) != cq->nslots);
	cq->slots[tail % cq->nslots] = *cqe;
	increment(&cq->shared->prod_tail, cq->nslots);
}

static void cq_release(struct fake_cq *cq, uint32_t limit)
{
	uint32_t count = limit && limit < cq->nheld ? limit : cq->nheld;

	for (uint32_t i = 0; i < count; i++)
		cq_write(cq, &cq->held[i].cqe);
	cq->nheld -= count;
	memmove(cq->held, cq->held + count, cq->nheld * sizeof(*cq->held));
}

/* Writes the held completions of @qp to the ring if @writes is set, and otherwise drops them. */
static void cq_end_hold(struct fake_cq *cq, const struct fake_qp *qp, bool writes)
{
	uint32_t nkept = 0;

	for (uint32_t i = 0; i < cq->nheld; i++) {
		if (&objects.qps[le64toh(cq->held[i].cqe.qp) & PVRDMA_CQE_QP_MASK] != qp)
			cq->held[nkept++] = cq->held[i];
		else if (writes)
			cq_write(cq, &cq->held[i].cqe);
	}
	cq->nheld = nkept;
}

static void complete(struct fake_cq *cq, const struct fake_qp *qp, struct pvrdma_cqe cqe)
{
	if (fake.loses_completions)
		return;
	/* Set the upper bits, which the real device may not clear (U23). */
	cqe.qp = htole64(0xabc0000 | (qp - objects.qps));
	if (fake.edit_cqe)
		fake.edit_cqe(&cqe);
	assert(cq->nheld < FAKE_MAX_HELD);
	cq->held[cq->nheld++] = (struct fake_held){ cqe, fake_clock_now_ns() };
	/* No message is solicited. */
	if (cq->device_arm & (cqe.status ? PVRDMA_ARM_SOLICITED : PVRDMA_ARM_UNSOLICITED)) {
		cq->device_arm = 0;
		cq_release(cq, 0);
		fake_cq_notified(cq);
	}
	if (fake.holds_completions)
		return;
	if (!fake.holding_qps)
		cq_release(cq, 0);
	else if (!(fake.holding_qps >> (qp - objects.qps) & 1))
		cq_end_hold(cq, qp, true);
}

static void wq_fetch(struct fake_wq *wq, bool keeps_slots)
{
	uint32_t tail = load(&wq->shared->prod_tail);

	assert(tail < 2 * wq->nslots);
	for (; wq->next != tail; wq->next = (wq->next + 1) % (2 * wq->nslots)) {
		assert(wq->nfetched - wq->ndone < wq->nslots);
		memcpy(wq->fetched[wq->nfetched++ % FAKE_MAX_WR],
		       wq->slots + wq->next % wq->nslots * wq->stride, wq->stride);
		if (!keeps_slots)
			increment(&wq->shared->cons_head, wq->nslots);
	}
}

static void *wq_oldest(struct fake_wq *wq)
{
	return wq->ndone == wq->nfetched ? NULL : wq->fetched[wq->ndone % FAKE_MAX_WR];
}

static void wq_flush(struct fake_wq *wq, struct fake_cq *cq, const struct fake_qp *qp)
{
	for (const __le64 *wr_id; (wr_id = wq_oldest(wq)); wq->ndone++) {
		struct pvrdma_cqe cqe = { .wr_id = *wr_id, .opcode = htole32(UINT32_MAX) };

		cqe.status = htole32(PVRDMA_WC_WR_FLUSH_ERR);
		complete(cq, qp, cqe);
	}
}

static uint8_t *sge_bytes(const struct pvrdma_sge *sge)
{
	uint32_t key = le32toh(sge->lkey);
	uint64_t offset;

	assert(key < FAKE_MAX_OBJECTS && objects.live[FAKE_MR][fake_renumber(key)]);
	offset = le64toh(sge->addr) - objects.mrs[key].iova;
	assert(offset + le32toh(sge->length) <= objects.mrs[key].length);
	return objects.mrs[key].addr + offset;
}

/* Fills only the first SGE. A datagram leaves the GRH area as the test has filled it. */
static void receive(struct fake_qp *qp, const struct pvrdma_sq_wqe_hdr *send)
{
	const struct pvrdma_rq_wqe_hdr *recv = wq_oldest(qp->rq);
	const struct pvrdma_sge *from = (void *)(send + 1), *to = (void *)(recv + 1);
	struct pvrdma_cqe cqe = { .wr_id = recv->wr_id, .opcode = htole32(PVRDMA_WC_RECV) };
	uint32_t length = qp->is_ud ? sizeof(struct ibv_grh) : 0;

	for (uint32_t i = 0; i < le32toh(send->num_sge); i++) {
		assert(length + le32toh(from[i].length) <= le32toh(to->length));
		memcpy(sge_bytes(to) + length, sge_bytes(&from[i]), le32toh(from[i].length));
		length += le32toh(from[i].length);
	}
	cqe.byte_len = htole32(length);
	qp->rq->ndone++;
	if (fake.keeps_receive_slots)
		increment(&qp->rq->shared->cons_head, qp->rq->nslots);
	complete(qp->recv_cq, qp, cqe);
}

static bool run_one(struct fake_qp *qp)
{
	const struct pvrdma_sq_wqe_hdr *send = wq_oldest(&qp->sq);

	if (!send)
		return false;
	if (le32toh(send->opcode) == PVRDMA_WR_SEND) {
		if (!wq_oldest(qp->rq))
			return false;
		receive(qp, send);
	}
	if (fake.on_run)
		fake.on_run(send);
	last_send = *send;
	qp->sq.ndone++;
	if (qp->signals_all || (le32toh(send->send_flags) & PVRDMA_SEND_SIGNALED))
		complete(qp->send_cq, qp, (struct pvrdma_cqe){ .wr_id = send->wr_id });
	return true;
}

static void progress(struct fake_qp *qp)
{
	if (qp->state == IBV_QPS_ERR && !fake.flushes_lazily) {
		wq_flush(&qp->sq, qp->send_cq, qp);
		wq_flush(&qp->own_rq, qp->recv_cq, qp);
	}
	while (qp->state != IBV_QPS_ERR && !fake.stalled && run_one(qp))
		continue;
}

void fake_qp_set_state(struct fake_qp *qp, enum ibv_qp_state state)
{
	qp->state = state;
	if (state == IBV_QPS_RESET) {
		qp->sq.ndone = qp->sq.nfetched;
		qp->sq.next = 0;
		qp->own_rq.ndone = qp->own_rq.nfetched;
		qp->own_rq.next = 0;
		cq_end_hold(qp->send_cq, qp, false);
		cq_end_hold(qp->recv_cq, qp, false);
	}
	progress(qp);
}

static void ring_qp(uint32_t handle, uint32_t operation)
{
	struct fake_qp *qp = &objects.qps[handle];

	assert(objects.live[FAKE_QP][handle] && qp->state != IBV_QPS_RESET);
	if (operation == PVRDMA_UAR_QP_SEND) {
		doorbells.send++;
		wq_fetch(&qp->sq, false);
		if (qp->state == IBV_QPS_ERR)
			wq_flush(&qp->sq, qp->send_cq, qp);
	} else {
		assert(operation == PVRDMA_UAR_QP_RECV && qp->rq == &qp->own_rq);
		doorbells.recv++;
		wq_fetch(qp->rq, fake.keeps_receive_slots);
		if (qp->state == IBV_QPS_ERR)
			wq_flush(qp->rq, qp->recv_cq, qp);
	}
	progress(qp);
}

static void cq_arm(struct fake_cq *cq, uint32_t arm)
{
	if (fake.answers_arms)
		cq->device_arm |= arm;
}

static void ring_cq(uint32_t handle, uint32_t operation)
{
	assert(objects.live[FAKE_CQ][handle]);
	if (operation == PVRDMA_UAR_CQ_POLL) {
		doorbells.poll++;
		if (!fake.poll_lag_ns)
			cq_release(&objects.cqs[handle], fake.poll_limit);
		else if (!objects.cqs[handle].answer_ns)
			objects.cqs[handle].answer_ns = fake_clock_now_ns() + fake.poll_lag_ns;
	} else if (operation == PVRDMA_UAR_CQ_ARM) {
		doorbells.arm++;
		cq_arm(&objects.cqs[handle], PVRDMA_ARM_SOLICITED | PVRDMA_ARM_UNSOLICITED);
	} else {
		assert(operation == PVRDMA_UAR_CQ_ARM_SOL);
		doorbells.arm_solicited++;
		cq_arm(&objects.cqs[handle], PVRDMA_ARM_SOLICITED);
	}
}

static void ring_srq(uint32_t handle, uint32_t operation)
{
	assert(objects.live[FAKE_SRQ][handle] && operation == PVRDMA_UAR_SRQ_RECV);
	doorbells.recv++;
	wq_fetch(&objects.srqs[handle], fake.keeps_receive_slots);
	for (int i = 0; i < FAKE_MAX_OBJECTS; i++) {
		if (objects.live[FAKE_QP][i] && !objects.dead[FAKE_QP][i])
			progress(&objects.qps[i]);
	}
}

int pvrdma_uar_map(struct pvrdma_uar *uar, int cmd_fd)
{
	return 0;
}

void pvrdma_uar_unmap(struct pvrdma_uar *uar)
{
}

static enum fake_kind doorbell_kind(uint32_t offset)
{
	if (offset == PVRDMA_UAR_QP_OFFSET)
		return FAKE_QP;
	if (offset == PVRDMA_UAR_CQ_OFFSET)
		return FAKE_CQ;
	assert(offset == PVRDMA_UAR_SRQ_OFFSET);
	return FAKE_SRQ;
}

bool fake_ring(uint32_t offset, uint32_t value)
{
	uint32_t handle = value & PVRDMA_UAR_HANDLE_MASK;
	enum fake_kind kind = doorbell_kind(offset);

	assert(handle < FAKE_MAX_OBJECTS);
	if (objects.dead[kind][handle])
		return false;
	if (kind == FAKE_QP)
		ring_qp(handle, value ^ handle);
	else if (kind == FAKE_CQ)
		ring_cq(handle, value ^ handle);
	else
		ring_srq(handle, value ^ handle);
	return true;
}

static void take_doorbell(uint32_t offset, uint32_t value)
{
	LOCK_OBJECTS();
	doorbells.lost += !fake_ring(offset, value);
}

void pvrdma_uar_write(struct pvrdma_uar *uar, uint32_t offset, uint32_t value)
{
	if (fake.before_doorbell)
		fake.before_doorbell();
	take_doorbell(offset, value);
	if (fake.after_doorbell)
		fake.after_doorbell();
}

unsigned int fake_run(struct ibv_qp *qp, unsigned int count)
{
	unsigned int nrun = 0;

	LOCK_OBJECTS();
	while (nrun < count && run_one(&objects.qps[qp->handle]))
		nrun++;
	return nrun;
}

unsigned int fake_sends_fetched(struct ibv_qp *qp)
{
	LOCK_OBJECTS();
	return objects.qps[qp->handle].sq.nfetched;
}

unsigned int fake_receives_fetched(struct ibv_qp *qp)
{
	LOCK_OBJECTS();
	return objects.qps[qp->handle].rq->nfetched;
}

unsigned int fake_receives_used(struct ibv_qp *qp)
{
	LOCK_OBJECTS();
	return objects.qps[qp->handle].rq->ndone;
}

static uint32_t cq_count_written(const struct fake_cq *cq)
{
	return (load(&cq->shared->prod_tail) - load(&cq->shared->cons_head)) % (2 * cq->nslots);
}

unsigned int fake_count_completions(struct ibv_cq *ibcq)
{
	unsigned int count = 0;

	LOCK_OBJECTS();
	for (int handle = 0; handle < FAKE_MAX_OBJECTS; handle++) {
		const struct fake_cq *cq = &objects.cqs[handle];

		if (objects.live[FAKE_CQ][handle] && cq->base == &objects.cqs[ibcq->handle])
			count += cq->nheld + cq_count_written(cq);
	}
	return count;
}

uint64_t fake_longest_hold_ns(struct ibv_cq *ibcq)
{
	const struct fake_cq *cq = &objects.cqs[ibcq->handle];

	LOCK_OBJECTS();
	return cq->nheld ? fake_clock_now_ns() - cq->held[0].since_ns : 0;
}

void fake_answer_poll(struct ibv_cq *ibcq)
{
	struct fake_cq *cq = &objects.cqs[ibcq->handle];

	LOCK_OBJECTS();
	if (!cq->answer_ns || fake_clock_now_ns() < cq->answer_ns)
		return;
	cq_release(cq, fake.poll_limit);
	cq->answer_ns = 0;
}

void fake_fail_qp(struct ibv_qp *qp)
{
	LOCK_OBJECTS();
	fake_qp_set_state(&objects.qps[qp->handle], IBV_QPS_ERR);
}

struct pvrdma_sq_wqe_hdr fake_last_send(void)
{
	LOCK_OBJECTS();
	return last_send;
}

void fake_write_cqe(struct ibv_cq *cq, struct pvrdma_cqe cqe)
{
	LOCK_OBJECTS();
	cq_write(&objects.cqs[cq->handle], &cqe);
}

struct pvrdma_ring *fake_cq_indices(struct ibv_cq *cq)
{
	return objects.cqs[cq->handle].shared;
}

struct pvrdma_ring *fake_sq_indices(struct ibv_qp *qp)
{
	return objects.qps[qp->handle].sq.shared;
}

struct fake_doorbells fake_take_doorbells(void)
{
	struct fake_doorbells taken;

	LOCK_OBJECTS();
	taken = doorbells;
	doorbells = (struct fake_doorbells){};
	return taken;
}
