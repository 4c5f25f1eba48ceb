/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A kernel and a device for the provider to run on, inside the test's process.
 *
 * Every QP sends to itself. The device reads a ring only when its doorbell is rung, frees
 * the slots at once, and reads the data as late as it can. It aborts on any broken rule.
 */
#ifndef FAKE_H
#define FAKE_H

#include <stdbool.h>

#include <infiniband/verbs.h>
#include <pvrdma/queue.h>

#define FAKE_MAX_OBJECTS 128
#define FAKE_MAX_WR 128
#define FAKE_MAX_SGE 4
#define FAKE_QPN_BASE 0x5000

struct fake_doorbells {
	unsigned int send, recv, poll, arm, arm_solicited;
	unsigned int lost; /* of any kind, for a lost queue; a race with the reset may cause one */
};

struct fake_settings {
	bool stalled; /* WQEs run only in fake_run() */
	bool holds_completions; /* until POLL */
	uint64_t holding_qps; /* likewise, but only of these: a bit for each handle */
	uint64_t poll_lag_ns; /* if set, fake_answer_poll() answers a POLL this much later */
	unsigned int poll_limit; /* the most that one POLL brings; 0 for no limit */
	bool keeps_receive_slots; /* until it uses their WRs */
	bool flushes_lazily; /* a queue in error, only at its next doorbell */
	bool loses_completions; /* as if their QP were destroyed before a POLL could bring them */
	bool has_no_backstop; /* as the in-tree driver */
	bool has_no_recovery; /* likewise */
	bool has_no_cq_methods; /* likewise */
	bool answers_arms; /* with completion events */
	bool delays_interrupts; /* until fake_interrupt() */
	bool refuses_backstop; /* as a seccomp filter might */
	bool speaks_roce_v1;
	void (*before_doorbell)(void); /* the provider's, as if it had lost its CPU just then */
	void (*after_doorbell)(void); /* likewise */
	int failing_command; /* counts down; the command that finds 1 fails with ENOSPC */
	void (*after_destroy_qp)(void);
	void (*after_destroy_cq)(void);
	/* Called with the device locked, so a failed assertion in it would hang the teardown. */
	void (*on_run)(const struct pvrdma_sq_wqe_hdr *send);
	void (*edit_cqe)(struct pvrdma_cqe *cqe);
};

extern struct fake_settings fake;

/* Runs up to @count of a QP's sends, and returns how many it could. */
unsigned int fake_run(struct ibv_qp *qp, unsigned int count);
unsigned int fake_sends_fetched(struct ibv_qp *qp);
unsigned int fake_receives_fetched(struct ibv_qp *qp);
unsigned int fake_receives_used(struct ibv_qp *qp);
/* In the ring and held, also those of the CQs that have joined it. */
unsigned int fake_count_completions(struct ibv_cq *cq);
/* For how long the oldest has been held; 0 if none is. */
uint64_t fake_longest_hold_ns(struct ibv_cq *cq);
/* Does what the oldest unanswered POLL asked for, if its lag is over. */
void fake_answer_poll(struct ibv_cq *cq);
/* Moves the QP to the error state behind the provider's back. */
void fake_fail_qp(struct ibv_qp *qp);
struct pvrdma_sq_wqe_hdr fake_last_send(void);
void fake_write_cqe(struct ibv_cq *cq, struct pvrdma_cqe cqe);
struct pvrdma_ring *fake_cq_indices(struct ibv_cq *cq);
struct pvrdma_ring *fake_sq_indices(struct ibv_qp *qp);
/* Returns those since the last call. */
struct fake_doorbells fake_take_doorbells(void);
unsigned int fake_count_objects(void);
/* The size for which a create command was last refused, since the last call. */
unsigned int fake_take_refused_size(void);

/*
 * Resets the device, and marks every queue as lost. PD handles and MR keys then trade places in
 * pairs, so that a new object gets what an old one had.
 */
void fake_reset(void);
/* Its two halves: up to the marks of the QPs and SRQs, and then the CQs' marks and events. */
void fake_begin_reset(void);
void fake_end_reset(void);
/* The completion events since the last call. Without answers_arms, only a lost CQ gets any. */
unsigned int fake_take_events(struct ibv_cq *cq);
/* Has the driver handle the delayed notifications of a CQ and its parts. */
void fake_interrupt(struct ibv_cq *cq);
/* Gives the events that PVRDMA_METHOD_WAKE_CQ has asked for. */
void fake_expire_wakes(void);
/* Likewise, the REQ_NOTIFY_CQ commands. */
unsigned int fake_take_notify_commands(void);

/* Has the timer, if it runs, find every note overdue. Returns the misses. */
unsigned int fake_expire_timer(void);
void fake_stop_timer(void);
unsigned int fake_count_timer_starts(void);

#endif
