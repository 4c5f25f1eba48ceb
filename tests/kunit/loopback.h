/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A kernel ULP's objects, for an RC QP that is connected to itself. A test frees them all. */
#ifndef LOOPBACK_H
#define LOOPBACK_H

#include <kunit/test.h>
#include <rdma/ib_verbs.h>

#define LOOPBACK_DEPTH 8
#define LOOPBACK_BUFFER_SIZE (2 * PAGE_SIZE)
#define LOOPBACK_TIMEOUT_MS 30000 /* only a guard against a hang */

struct loopback {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_srq *srq;
	struct ib_qp *qp;
	struct ib_mr *mr;
	u32 depth; /* of the queues that are made from now on */
	u8 *buffer;
	struct scatterlist sg;
	struct completion cq_event;
	struct completion srq_limit_reached;
	struct completion qp_event;
	struct task_struct *task; /* the test's, which calls every verb */
	bool qp_event_was_in_verb;
};

int loopback_suite_init(struct kunit_suite *suite);
void loopback_suite_exit(struct kunit_suite *suite);
int loopback_init(struct kunit *test);
void loopback_exit(struct kunit *test);

#define LOOPBACK_SUITE(suite_name, cases)          \
	{                                          \
		.name = suite_name,                \
		.suite_init = loopback_suite_init, \
		.suite_exit = loopback_suite_exit, \
		.init = loopback_init,             \
		.exit = loopback_exit,             \
		.test_cases = cases,               \
	}

/*
 * Adds a CQ whose completion events do nothing but complete loop->cq_event. Returns the handler
 * that the RDMA core had given the CQ, with which a test can start a pass.
 */
ib_comp_handler loopback_add_cq(struct kunit *test, enum ib_poll_context context);
void loopback_add_srq(struct kunit *test);
/* Returns what ib_create_qp() does. */
struct ib_qp *loopback_create_qp(struct loopback *loop);
/* Creates the QP and takes it to @state: RESET, RTR or RTS. */
struct loopback *loopback_open(struct kunit *test, enum ib_qp_state state);
int loopback_modify(struct loopback *loop, enum ib_qp_state state);
struct ib_sge loopback_sge(const struct loopback *loop, u32 offset, u32 length);
/* Posts to the SRQ if there is one, and otherwise to the QP. */
int loopback_post_recv(struct loopback *loop, const struct ib_recv_wr *wr);
/* Returns false if no completion has come in LOOPBACK_TIMEOUT_MS. */
bool loopback_wait(struct loopback *loop, struct ib_wc *wc);
struct ib_wc loopback_next_wc(struct kunit *test);

#endif
