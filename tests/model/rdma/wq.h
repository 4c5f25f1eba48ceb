/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A send or receive queue. The device knows of a WQE only once a doorbell has shown it. */
#ifndef MODEL_WQ_H
#define MODEL_WQ_H

#include "buffer.h"
#include "rings.h"

struct wq {
	struct ring ring;
	uint32_t max_sge;
	uint32_t tail; /* as it was at the last doorbell */
	uint32_t next;
	uint32_t unreported; /* WQEs taken that no completion covers yet */
	uint32_t outstanding; /* WQEs shown that no CQE in the guest's ring covers yet */

	LIST_HEAD(, qp) starved; /* the senders that found this receive queue empty */
};

/* The device's own copies, which the guest cannot change under it. */
struct send_wqe {
	struct pvrdma_sq_wqe_hdr hdr;
	struct pvrdma_sge sges[MAX_SGES];
};

struct recv_wqe {
	struct pvrdma_rq_wqe_hdr hdr;
	struct pvrdma_sge sges[MAX_SGES];
};

/* The caller sets the ring's owner, pages and first_page. Complains of a size beyond the limits. */
int wq_init(struct wq *wq, struct device *dev, enum ring_role role, uint32_t nslots,
	    uint32_t max_slots, uint32_t nsges, uint32_t max_sges);
void wq_rewind(struct wq *wq);

/* Fails, with a complaint, if the tail is corrupt. */
bool wq_doorbell(struct wq *wq);

static inline uint32_t wq_pending(const struct wq *wq)
{
	return wq->tail == wq->next ? 0 : ring_distance(&wq->ring, wq->next, wq->tail);
}

/* Copy the next WQE. They fail, with only its header copied, if it has too many SGEs. */
bool wq_peek_send(const struct wq *wq, struct send_wqe *wqe);
bool wq_peek_recv(const struct wq *wq, struct recv_wqe *wqe);
void wq_take(struct wq *wq);
/* A completion that covers @count WQEs has left the device. */
void wq_retire(struct wq *wq, uint32_t count);

#endif
