/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Works through a send queue, and retries the WQEs that must wait. */
#ifndef MODEL_SEND_H
#define MODEL_SEND_H

#include "qp.h"

/* By opcode, and ending with NULL. */
extern const char *const opcode_names[];

void send_run(struct qp *qp);
/* Ends any waiting. */
void send_stop(struct qp *qp);

/* A receive queue has new WQEs, or is about to be freed. */
void send_feed_starved(struct wq *wq);
void send_forget_queue(struct wq *wq);

#endif
