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

/**
 * struct fake_settings - how the fake kernel and device behave; a test sets what it needs
 * @stalled: WQEs run only in fake_run()
 * @holds_completions: the host holds every completion until POLL
 * @holding_qps: the host holds only the completions of these QPs; a bit for each handle
 * @poll_lag_ns: if not 0, POLL takes effect this much later, in fake_answer_poll()
 * @poll_limit: the most CQEs that one POLL brings; 0 for no limit
 * @keeps_receive_slots: the device frees a receive's slot only when it uses the WR
 * @flushes_lazily: a queue in the error state is flushed only at its next doorbell
 * @loses_completions: completions vanish, as if their QP were destroyed before a POLL brought them
 * @has_no_backstop: the driver lacks PVRDMA_FEATURE_BACKSTOP, as the in-tree driver does
 * @has_no_recovery: the driver lacks PVRDMA_FEATURE_RECOVERY
 * @has_no_cq_methods: the driver lacks PVRDMA_FEATURE_CQ_METHODS
 * @answers_arms: armed CQs get completion events
 * @delays_interrupts: the driver handles notifications only in fake_interrupt()
 * @refuses_backstop: the call that starts the timer fails, as it might under a seccomp filter
 * @speaks_roce_v1: the port uses RoCE v1
 * @before_doorbell: called before each of the provider's doorbells, to act as if it were preempted
 * @after_doorbell: called after each of the provider's doorbells
 * @failing_command: counts down with each command; the one that finds 1 fails with ENOSPC
 * @after_destroy_qp: called when a QP has been destroyed, before the command returns
 * @after_destroy_cq: called when a CQ has been destroyed, before the command returns
 * @on_run: called for each send that runs. The device is locked, so a failed cmocka assertion here
 *   would hang the teardown.
 * @edit_cqe: may change each CQE before it is delivered
 */
struct fake_settings {
	bool stalled;
	bool holds_completions;
	uint64_t holding_qps;
	uint64_t poll_lag_ns;
	unsigned int poll_limit;
	bool keeps_receive_slots;
	bool flushes_lazily;
	bool loses_completions;
	bool has_no_backstop;
	bool has_no_recovery;
	bool has_no_cq_methods;
	bool answers_arms;
	bool delays_interrupts;
	bool refuses_backstop;
	bool speaks_roce_v1;
	void (*before_doorbell)(void);
	void (*after_doorbell)(void);
	int failing_command;
	void (*after_destroy_qp)(void);
	void (*after_destroy_cq)(void);
	void (*on_run)(const struct pvrdma_sq_wqe_hdr *send);
	void (*edit_cqe)(struct pvrdma_cqe *cqe);
};

extern struct fake_settings fake;

/* Runs up to @count of a QP's sends, and returns how many it could. */
unsigned int fake_run(struct ibv_qp *qp, unsigned int count);
unsigned int fake_sends_fetched(struct ibv_qp *qp);
unsigned int fake_receives_fetched(struct ibv_qp *qp);
unsigned int fake_receives_used(struct ibv_qp *qp);
/*
 * Counts the completions in the ring and those held, including those of a grown CQ's other parts.
 */
unsigned int fake_count_completions(struct ibv_cq *cq);
/* For how long the CQ's oldest held completion has been held; 0 if none is. */
uint64_t fake_longest_hold_ns(struct ibv_cq *cq);
/* Does what the oldest unanswered POLL asked for, if its lag is over. */
void fake_answer_poll(struct ibv_cq *cq);
/* Moves the QP to the error state without telling the provider. */
void fake_fail_qp(struct ibv_qp *qp);
struct pvrdma_sq_wqe_hdr fake_last_send(void);
void fake_write_cqe(struct ibv_cq *cq, struct pvrdma_cqe cqe);
struct pvrdma_ring *fake_cq_indices(struct ibv_cq *cq);
struct pvrdma_ring *fake_sq_indices(struct ibv_qp *qp);
/* Returns the doorbells that have been rung since the last call. */
struct fake_doorbells fake_take_doorbells(void);
unsigned int fake_count_objects(void);
/* The size for which a create command was last refused, since the last call. */
unsigned int fake_take_refused_size(void);

/*
 * Resets the device, and marks every queue as lost. PD handles and MR keys then trade places in
 * pairs, so that a new object gets what an old one had.
 */
void fake_reset(void);
/* The two halves of fake_reset(). The first marks QPs and SRQs; the second, CQs, with events. */
void fake_begin_reset(void);
void fake_end_reset(void);
/* The completion events since the last call. Without answers_arms, only a lost CQ gets any. */
unsigned int fake_take_events(struct ibv_cq *cq);
/* Has the driver handle the delayed notifications of a CQ and its parts. */
void fake_interrupt(struct ibv_cq *cq);
/* Gives the events that PVRDMA_METHOD_WAKE_CQ has asked for. */
void fake_expire_wakes(void);
/* Returns the number of REQ_NOTIFY_CQ commands since the last call. */
unsigned int fake_take_notify_commands(void);

/* If the timer is running, has it ring for every note. Returns the number of misses. */
unsigned int fake_expire_timer(void);
void fake_stop_timer(void);
unsigned int fake_count_timer_starts(void);

#endif
