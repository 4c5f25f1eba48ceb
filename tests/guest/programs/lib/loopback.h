/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For programs that need one guest only: QPs that send to themselves, and named cases. */
#ifndef LOOPBACK_H
#define LOOPBACK_H

#include "endpoint.h"

struct test_case {
	const char *name;
	void (*run)(void);
};

/* Runs the case that argv[1] names. The last of @cases is empty. */
void run_case(int argc, char **argv, const struct test_case *cases);

/* Prints the paths of the libibverbs and of the provider that serve the context. */
void print_libraries(struct ibv_context *context);

struct ibv_ah_attr route_to_self(struct ibv_context *context);
/* From RESET to RTS. */
void qp_loop_back(struct ibv_qp *qp);
/* Likewise, for two QPs that send to each other. */
void qp_connect_pair(struct ibv_qp *first, struct ibv_qp *second);
struct endpoint loopback_open(enum ibv_qp_type type, size_t buffer_size);

/* Posts a signalled WR with one SGE, and waits for it. */
enum ibv_wc_status perform(struct ibv_qp *qp, struct ibv_send_wr wr, struct ibv_sge sge);
/* Empty, unsignalled writes. With the clock stopped, they leave a batch open for the backstop. */
void post_burst(struct ibv_qp *qp);
/* To the QP's SRQ, if it has one. Returns the verb's result. */
int try_receive(struct ibv_qp *qp, uint64_t wr_id, struct ibv_sge sge);

#endif
