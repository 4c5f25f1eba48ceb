/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Completion queues, with the completions that the host has not yet passed on. */
#ifndef MODEL_CQ_H
#define MODEL_CQ_H

#include "wq.h"

enum cq_arming {
	CQ_UNARMED,
	CQ_ARMED_SOLICITED,
	CQ_ARMED,
};

struct cq {
	struct object object;
	uint32_t context;
	struct ring ring;
	enum cq_arming arming;
	bool broken;
	uint32_t nheld;
	struct completion *postponed; /* by a fault order, until after the next one */

	TAILQ_HEAD(, completion) held;
};

int cq_create(struct device *dev, struct command *cmd);

/* Reports every WQE that was taken from @wq, if there is one, since its last completion. */
void cq_complete(struct cq *cq, struct wq *wq, const struct pvrdma_cqe *cqe, bool solicited);
/* Drops what is held for a QP, which can have no more CQEs. */
void cq_forget(struct cq *cq, uint32_t qp_handle);
/* Raises CQ_ERR, unless the CQ is broken already. It takes no more completions. */
void cq_break(struct cq *cq, const char *reason);

void cq_poll(struct cq *cq);
void cq_arm(struct cq *cq, enum cq_arming arming);

#endif
