/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Queue pairs. qp.c creates them, qp_modify.c takes orders and qp_state.c carries them out. */
#ifndef MODEL_QP_H
#define MODEL_QP_H

#include "cq.h"
#include "common/loop.h"
#include "srq.h"

#define GSI_QPN 1

/* Why the WQE at the front of a send queue is waiting, and until when it may. */
struct stall {
	enum pvrdma_wc_status verdict; /* success while nothing waits */
	uint64_t deadline_ns;
	uint64_t pause_ns;
	struct timer timer;
	struct wq *starved_by;

	LIST_ENTRY(qp) link;
};

struct qp {
	struct object object;
	struct pd *pd;
	struct cq *send_cq;
	struct cq *recv_cq;
	struct srq *srq;
	enum pvrdma_qp_type type;
	uint32_t qpn;
	bool signal_all;
	bool established;
	enum pvrdma_qp_state state;
	struct pvrdma_qp_attr attr;
	struct wq sq;
	struct wq rq; /* unused with an SRQ */
	struct stall stall;
};

int qp_create(struct device *dev, struct command *cmd);
int qp_query(struct device *dev, struct command *cmd);
int qp_modify(struct device *dev, struct command *cmd);

bool qp_numbers_are_handles(const struct device *dev);
/* Finds only a QP that can receive now. */
struct qp *qp_find_receiver(const struct device *dev, uint32_t qpn);

void qp_enter(struct qp *qp, enum pvrdma_qp_state state);
void qp_raise(const struct qp *qp, enum pvrdma_eqe_type type);
void qp_send_doorbell(struct qp *qp);
void qp_recv_doorbell(struct qp *qp);

static inline struct wq *qp_receive_queue(struct qp *qp)
{
	return qp->srq ? &qp->srq->wq : &qp->rq;
}

#endif
