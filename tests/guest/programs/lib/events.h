/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Waits for an event, and acknowledges it. The program ends if none comes. */
#ifndef EVENTS_H
#define EVENTS_H

#include <infiniband/verbs.h>

/* The next one on @cq's channel must be @cq's. */
void await_cq_event(struct ibv_cq *cq);
struct ibv_async_event next_async_event(struct ibv_context *context);

#endif
