/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Shared receive queues. */
#ifndef MODEL_SRQ_H
#define MODEL_SRQ_H

#include "wq.h"

struct srq {
	struct object object;
	struct pd *pd;
	struct wq wq;
	uint32_t limit; /* 0 when the event is not armed */
};

int srq_create(struct device *dev, struct command *cmd);
int srq_modify(struct device *dev, struct command *cmd);
int srq_query(struct device *dev, struct command *cmd);

void srq_doorbell(struct srq *srq);
/* For after a WQE was taken. */
void srq_check_limit(struct srq *srq);

#endif
