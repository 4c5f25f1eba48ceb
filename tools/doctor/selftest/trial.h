/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One trial of the self-test. Both sides run the same function, in step, joined by a socket:
 * the initiator posts the requests, and the target receives them.
 *
 * A function that returns bool returns false when the trial is over, with its verdict recorded.
 */
#ifndef DOCTOR_TRIAL_H
#define DOCTOR_TRIAL_H

#include "selftest.h"

/* Every byte that a trial may move. It spans pages and packets. */
#define BUFFER_SIZE 32768
#define DETAIL_SIZE 120
#define WAIT_SECONDS 5

/* What lasts from trial to trial. */
struct side {
	int socket;
	bool initiator;
	bool loopback;
	bool cut_off; /* the other side is gone */
	const struct adapter *adapter;
	int gid_index;
	const struct memlock *memlock;
};

struct verdict {
	enum outcome outcome;
	char detail[DETAIL_SIZE];
};

/* Zero asks for the default. */
struct shape {
	enum ibv_qp_type type;
	uint32_t depth;
	uint32_t sges;
	uint32_t inline_size;
	bool shared; /* receive through an SRQ */
};

struct endpoint {
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_srq *srq;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct ibv_mr *mr;
	uint8_t *buffer;
	uint32_t inline_size; /* as granted */

	uint32_t remote_qpn;
	uint32_t remote_key;
	uint64_t remote_address;
	uint32_t read_depth;
};

struct trial {
	struct side *side;
	const struct ibv_device_attr *limits;
	bool initiator;
	int argument;
	struct endpoint end;
	struct verdict ours, theirs;
	bool has_theirs;
};

/* trial.c */
bool trial_fail(struct trial *trial, const char *format, ...) PRINTF(2, 3);
bool trial_fail_call(struct trial *trial, const char *call, int error);
bool trial_pass_over(struct trial *trial, const char *format, ...) PRINTF(2, 3);
bool trial_note(struct trial *trial, const char *format, ...) PRINTF(2, 3);
bool trial_exchange(struct trial *trial, const void *ours, void *theirs, size_t size);
bool trial_meet(struct trial *trial);
bool trial_agree(struct trial *trial, uint32_t *limit);
void trial_agree_verdict(struct trial *trial);
double seconds_now(void);

/* memory.c */
uint64_t cq_bytes(uint32_t entries);
uint64_t queue_bytes(struct shape shape);
bool trial_may_lock(struct trial *trial, uint64_t bytes);
bool trial_may_take(struct trial *trial, uint64_t bytes);
bool trial_fail_pinning(struct trial *trial, const char *call, uint64_t bytes);
bool trial_fail_inline(struct trial *trial, uint64_t bytes);

/* peer.c */
int peer_connect(const struct selftest_plan *plan, union ibv_gid *local_gid);

/* endpoint.c */
bool endpoint_open(struct trial *trial);
bool endpoint_connect(struct trial *trial, struct shape shape);
struct ibv_qp *endpoint_create_qp(struct endpoint *end, struct shape shape);
struct ibv_ah_attr endpoint_route(const struct trial *trial, const union ibv_gid *gid);
void endpoint_close(struct trial *trial);

/* work.c */
#define DATAGRAM_QKEY 0x11111111
#define IMMEDIATE "imm!"

struct request {
	enum ibv_wr_opcode opcode;
	uint32_t offset; /* in both sides' buffers */
	uint32_t length;
	uint32_t sges;
	unsigned int flags;
	bool unsignalled;
	uint64_t compare_add, swap;
};

bool post_request(struct trial *trial, struct request request);
bool post_receive(struct trial *trial, struct request request);
bool await_any(struct trial *trial, struct ibv_wc *wc);
bool await(struct trial *trial, enum ibv_wc_opcode opcode, struct ibv_wc *wc);
void pattern_fill(struct trial *trial, uint32_t length);
bool pattern_check(struct trial *trial, uint32_t offset, uint32_t length);

/* opcodes.c */
bool transfer(struct trial *trial, struct request request);
bool try_opcode(struct trial *trial);
bool try_atomic(struct trial *trial);
bool try_inline(struct trial *trial);
bool try_datagram(struct trial *trial);

/* events.c */
bool try_completion_event(struct trial *trial);
bool try_srq(struct trial *trial);
bool try_srq_limit_event(struct trial *trial);
bool try_flush(struct trial *trial);

/* counts.c */
enum object_kind {
	OBJECT_PD,
	OBJECT_MR,
	OBJECT_CQ,
	OBJECT_QP,
	OBJECT_SRQ,
	OBJECT_AH,
};

bool try_count(struct trial *trial);

/* limits.c */
bool try_depth(struct trial *trial);
bool try_sges(struct trial *trial);
bool try_read_sges(struct trial *trial);
bool try_read_depth(struct trial *trial);
bool try_cq_size(struct trial *trial);
bool try_region_size(struct trial *trial);

/* speed.c */
bool try_rate(struct trial *trial);
bool try_latency(struct trial *trial);

#endif
