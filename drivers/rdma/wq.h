/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A work queue of a kernel QP or SRQ: the ring, and our own record of what is in flight. */
#ifndef PVRDMA_RDMA_WQ_H
#define PVRDMA_RDMA_WQ_H

#include <rdma/ib_verbs.h>

#include "dev/cmd.h"
#include "dev/ring.h"

struct pvrdma_adapter;
struct pvrdma_cq;
struct pvrdma_pd;

/*
 * A caller's wr_id is a kernel pointer, so the device gets a cookie in its place: a
 * request's number, with this bit for a receive. A QP numbers its requests in order,
 * so that one completion retires all before it. An SRQ's number is any free record.
 */
#define PVRDMA_COOKIE_RECV BIT_ULL(32)

struct pvrdma_request {
	u64 wr_id;
	u8 wc_opcode; /* enum ib_wc_opcode */
	u8 num_sge;
	bool signalled;
};

struct pvrdma_wq {
	/* Constant. */
	struct pvrdma_adapter *adapter;
	const struct pvrdma_pd *pd;
	const struct pvrdma_buf *buf;
	struct pvrdma_queue_size size;
	u32 offset; /* of slot 0 in the buffer */
	u32 stride;
	struct ib_qp *qp; /* NULL for an SRQ, and so is the CQ */
	struct pvrdma_cq *cq;
	struct pvrdma_request *requests;
	struct ib_sge *saved_sges; /* only if receives are posted again after a reset */
	unsigned long *busy; /* only for an SRQ: its records in use */
	unsigned long *purged; /* and those whose CQEs were removed with their QP */

	spinlock_t lock; /* guards the next group */
	struct pvrdma_producer ring;
	u32 doorbell_offset;
	u32 doorbell;
	bool attached; /* the device serves the ring */
	bool closed;
	u32 posted;
	u32 flush_end; /* requests below this number are completed in software */

	/* The CQ's lock guards the rest. */
	u32 completed;
	struct list_head flush_node;
};

enum pvrdma_wq_flags {
	PVRDMA_WQ_REPLAYED = 1 << 0,
	PVRDMA_WQ_SHARED = 1 << 1,
};

/* The caller has filled in the constant fields up to the CQ. */
int pvrdma_wq_alloc(struct pvrdma_wq *wq, enum pvrdma_wq_flags flags);
/* From here on nothing is completed in software. */
void pvrdma_wq_close(struct pvrdma_wq *wq);
void pvrdma_wq_free(struct pvrdma_wq *wq);

/* Empties the ring, for a queue that is new on the device or in RESET. */
void pvrdma_wq_rewind(struct pvrdma_wq *wq, struct pvrdma_ring *shared);
/* Forgets the requests in flight, with no completions. */
void pvrdma_wq_discard(struct pvrdma_wq *wq);
void pvrdma_wq_attach(struct pvrdma_wq *wq, u32 doorbell_offset, u32 doorbell);
void pvrdma_wq_detach(struct pvrdma_wq *wq);

/* Posting, under the queue's lock: reserve and commit each request, then finish once. */
int pvrdma_wq_reserve(struct pvrdma_wq *wq, u32 *number, void **slot);
void pvrdma_wq_commit(struct pvrdma_wq *wq, u32 number, struct pvrdma_request request);
void pvrdma_wq_finish(struct pvrdma_wq *wq);
u64 pvrdma_wq_write_sges(const struct pvrdma_wq *wq, struct pvrdma_sge *to,
			 const struct ib_sge *from, u32 num_sge);
int pvrdma_wq_post_recv(struct pvrdma_wq *wq, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr);

enum pvrdma_retired {
	PVRDMA_RETIRED_NONE, /* no such request is in flight */
	PVRDMA_RETIRED_EARLIER, /* one that the device passed over, though it was signalled (U10) */
	PVRDMA_RETIRED_IT,
};

/* The owner of an SRQ takes a receive for posted until it completes, so none may be lost. */
void pvrdma_wq_mark_purged(struct pvrdma_wq *wq, u32 number);
void pvrdma_wq_repost_purged(struct pvrdma_wq *wq);

/* Completing, under the CQ's lock. */
enum pvrdma_retired pvrdma_wq_retire(struct pvrdma_wq *wq, u32 number,
				     struct pvrdma_request *request);
bool pvrdma_wq_flush_one(struct pvrdma_wq *wq, struct pvrdma_request *request);

static inline u32 pvrdma_wq_in_flight(const struct pvrdma_wq *wq)
{
	return READ_ONCE(wq->posted) - READ_ONCE(wq->completed);
}

static inline bool pvrdma_wq_flushing(const struct pvrdma_wq *wq)
{
	/* Pairs with the release in pvrdma_wq_flush_posted(). */
	u32 nflushed = smp_load_acquire(&wq->flush_end) - wq->completed;

	return nflushed && nflushed <= wq->size.nslots;
}

#endif
