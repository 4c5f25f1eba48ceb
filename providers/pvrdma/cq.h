/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The structure of a completion queue. cq_ring.h has the functions that reach its ring. */
#ifndef PVRDMA_CQ_H
#define PVRDMA_CQ_H

#include <sys/queue.h>

#include "backstop.h"
#include "buf.h"
#include "compat/compat.h"
#include "index.h"
#include "lock.h"
#include "lost.h"
#include "outstanding.h"
#include "watch.h"

/**
 * struct pvrdma_lookahead - what refill.c keeps for a CQ, in order to read CQEs before they are
 * polled
 * @entry: the CQ's place in &pvrdma_refill.cqs, while @nqueues is not 0
 * @channel_entry: its place in &pvrdma_refill.channel_cqs, if it has a completion channel
 * @nqueues: the deep queues that feed the CQ
 * @nsend_backlogs: how many of those are send queues whose backlog is not empty
 * @has_solicited_arm: the CQ's last arm was for solicited completions only, and has not been
 *   widened
 * @index: the ring index of the next CQE to read; valid only until the CQ is next polled
 * @polls_at_index: the CQ's count of polls when @index was set
 * @polls_at_scan: the CQ's count of polls at the last scan by pvrdma_refill_unpolled()
 * @idle_scans: the scans since the CQ was last polled or had a new CQE
 *
 * The QP table's mutex guards changes to all but @nsend_backlogs and @has_solicited_arm.
 */
struct pvrdma_lookahead {
	TAILQ_ENTRY(pvrdma_cq) entry;
	TAILQ_ENTRY(pvrdma_cq) channel_entry;
	atomic_uint nqueues;
	atomic_uint nsend_backlogs;
	atomic_bool has_solicited_arm;
	uint32_t index;
	uint32_t polls_at_index;
	uint32_t polls_at_scan;
	uint32_t idle_scans;
};

/**
 * struct pvrdma_growth - a device CQ's place among the parts of a grown CQ: see grow.c
 * @base: the part that the application knows. A CQ that never grew is its own base.
 * @older: the part that was created before this one; NULL for the base
 * @nqueues: the work queues that feed this part
 * @mutex: serialises resizes
 * @newest: the part that new QPs feed; NULL until the CQ grows; accessed atomically
 * @next_to_poll: the part with which the next poll starts, so that the parts take turns; NULL means
 *   the newest; accessed atomically
 * @tails_at_arm: the sum of the parts' tail indices when the CQ was last armed
 *
 * The fields from @mutex on are used only in the base.
 */
struct pvrdma_growth {
	struct pvrdma_cq *base;
	struct pvrdma_cq *older;
	atomic_uint nqueues;
	pthread_mutex_t mutex;
	struct pvrdma_cq *newest;
	struct pvrdma_cq *next_to_poll;
	atomic_uint tails_at_arm;
};

TAILQ_HEAD(pvrdma_feeders, pvrdma_feeder);

/**
 * struct pvrdma_flush - what flush.c keeps for a CQ, in case a reset loses it
 * @mutex: guards @feeders and @nfeeders. The CQ's lock would not do: it may be elided, and any
 *   thread may create a QP.
 * @feeders: the work queues that feed the CQ, in the order in which they are next flushed
 * @nfeeders: the length of @feeders
 * @soft_arm: the CQ's arm once it is lost; used only in the base of a grown CQ
 */
struct pvrdma_flush {
	pthread_mutex_t mutex;
	struct pvrdma_feeders feeders;
	uint32_t nfeeders;
	struct pvrdma_soft_arm soft_arm;
};

/**
 * struct pvrdma_cq - one CQ of the device; an ibv_cq that has grown consists of several
 * @verbs: libibverbs's part
 * @poll_ex_lock: held from ibv_start_poll() to ibv_end_poll(); guards @current
 * @current: the completion that the ibv_wc_read_*() calls read
 * @lock: guards @ring, @watch, @nchanges and @took_marker. A poll drops it to ring POLL or a
 *   waiting doorbell.
 * @ring: the consumer's end of the ring
 * @watch: the state of the policy that lets polls skip POLL
 * @nchanges: the value of &pvrdma_context.nchanges when a poll last updated @watch
 * @took_marker: a poll has taken a marker from the ring, and pvrdma_poll_host() has not yet
 *   repeated POLL because of it
 * @slots: the CQEs of the ring
 * @qps: a copy of the pointer &pvrdma_qp_table.slots
 * @counters: the CQ's stripe. Doorbells are counted there atomically, and all else under @lock.
 * @fetched_tail: the ring's tail just after the last POLL. CQEs beyond it count as unasked.
 * @may_watch: true until the CQ is first armed, unless PVRDMA_BATCH is off. The value in the base
 *   applies to all parts.
 * @batching: the CQ's count of polls, by which a send queue learns that its burst is over
 * @outstanding: the WRs that may yet complete here. A QP with an SRQ counts as one receive.
 * @had_failed_qp: a QP whose sends complete here has been moved to the error state, or found in it
 *   by a query. In that state even unsignalled sends give CQEs.
 * @lookahead: the state for refilling the deep queues that feed the CQ
 * @growth: the CQ's place among the parts of a grown CQ
 * @handle: the device's handle for the CQ
 * @buf: the header page and the slots
 * @parent: the parent domain that the CQ was created with, or NULL
 * @flush: the state for flushing the CQ's queues after a reset
 */
struct pvrdma_cq {
	struct verbs_cq verbs;
	struct pvrdma_lock poll_ex_lock;
	struct ibv_wc current;

	struct pvrdma_lock lock;
	struct pvrdma_consumer ring;
	struct pvrdma_watch watch;
	uint32_t nchanges;
	bool took_marker;

	struct pvrdma_cqe *slots;
	struct pvrdma_qp **qps;
	uint64_t *counters;
	atomic_uint fetched_tail;
	atomic_bool may_watch;
	struct pvrdma_batch_cq batching;
	struct pvrdma_outstanding outstanding;
	atomic_bool had_failed_qp;
	struct pvrdma_lookahead lookahead;
	struct pvrdma_growth growth;

	uint32_t handle;
	struct pvrdma_buf buf;
	struct pvrdma_pd *parent;
	struct pvrdma_flush flush;
};

#endif
