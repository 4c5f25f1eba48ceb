/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the tests share: cmocka, seeded randomness, and short forms of the verbs. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "compat/helpers.h"
#include "fake.h"
#include "fake_clock.h"

#define BENCH_BUFFER_SIZE (1 << 20)
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, bench_setup, bench_teardown)

/* An open device. Teardown destroys what the bench_*() calls made, and checks for leaks. */
struct bench {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_mr *mr;
	uint8_t *buffer;
	struct ibv_qp *qp;
	struct ibv_srq *srq;
};

extern struct bench bench;

struct ibv_context *open_fake_device(void);
int bench_setup(void **state);
int bench_teardown(void **state);
/* Sets up afresh, with this PVRDMA_BATCH. */
void bench_restart(const char *batch);

/* The attributes of a QP on the bench's PD and CQ, with both posting interfaces. */
struct ibv_qp_init_attr_ex qp_attr(enum ibv_qp_type type, uint32_t send_wr, uint32_t recv_wr);
/* Creates a QP, and moves it to RTS. */
struct ibv_qp *make_qp(struct ibv_qp_init_attr_ex attr);
struct ibv_qp *bench_qp(uint32_t send_wr, uint32_t recv_wr);
/* Creates a CQ with a completion channel, whose events fake_take_events() counts. */
struct ibv_cq *make_channel_cq(int cqe);
/* Replaces the bench's CQ with one that has a completion channel. */
struct ibv_cq *bench_channel_cq(int cqe);
struct ibv_srq *bench_srq(uint32_t max_wr);
struct ibv_ah *make_ah(struct ibv_pd *pd);
int move_qp(struct ibv_qp *qp, enum ibv_qp_state state);

struct ibv_sge bench_sge(size_t offset, uint32_t length);
int post(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint64_t wr_id, unsigned int flags);
/* Posts to the QP's SRQ if it has one, and otherwise to its own queue. */
int post_receive(struct ibv_qp *qp, uint64_t wr_id, struct ibv_sge sge);
struct ibv_wc expect_completion(struct ibv_cq *cq, uint64_t wr_id);
void expect_empty(struct ibv_cq *cq);
/* Posts unsignalled writes with no data. */
void post_writes(struct ibv_qp *qp, unsigned int count);
/* Retires every send so far, by posting a signalled one and polling for it. */
void retire_all(struct ibv_qp *qp);

/* Runs @property for many seeds, or for the one in $SEED, and names the seed that fails. */
void run_seeded(unsigned int nseeds, void (*property)(void));
void seed_thread(unsigned int seed);
unsigned int random_below(unsigned int bound);

#endif
