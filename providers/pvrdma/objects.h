/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The provider's objects. The two largest have headers of their own, cq.h and qp.h.
 *
 * Locks are taken in this order:
 *
 * 1. a CQ's poll_ex_lock
 * 2. a CQ's growth.mutex
 * 3. the QP table's mutex
 * 4. a CQ's lock
 * 5. a CQ's flush.mutex
 * 6. the lock of a send queue or receive queue
 * 7. the lock of a send queue's backlog
 * 8. the mutex of a slot of the backstop
 *
 * The MR table's mutex can be taken under any of them, and the counters' mutex only under a CQ's
 * growth.mutex. Posting a send never takes a CQ's lock while it holds the send queue's, and polling
 * never takes a send queue's lock.
 */
#ifndef PVRDMA_OBJECTS_H
#define PVRDMA_OBJECTS_H

#include <sys/queue.h>
#include <unistd.h>

#include "cq.h"
#include "qp.h"

/**
 * struct pvrdma_qp_table - a user context's QPs, by device handle
 * @mutex: serialises changes to @slots, and guards @nwalks and the state of refill.c
 * @slots: a QP or NULL for each handle that a CQE can hold
 * @nwalks: how often grow.c has walked the table to add up the depths of queues
 *
 * Polls read @slots without @mutex. A QP that a poll finds there stays alive for as long as the
 * poll holds the lock of one of the QP's CQs.
 */
struct pvrdma_qp_table {
	pthread_mutex_t mutex;
	struct pvrdma_qp **slots;
	uint64_t nwalks;
};

/**
 * struct pvrdma_mr_table - a user context's MRs, for finding the address of a datagram's GRH
 * @mutex: guards @tree
 * @tree: a tsearch() tree of &struct pvrdma_mr. Its key is the PD as well as the lkey, because
 *   after a reset a new MR can have the lkey of another PD's dead MR.
 */
struct pvrdma_mr_table {
	pthread_mutex_t mutex;
	void *tree;
};

TAILQ_HEAD(pvrdma_cq_list, pvrdma_cq);

/**
 * struct pvrdma_refill - what refill.c keeps for a user context
 * @cqs: the CQs that deep queues feed; guarded by the QP table's mutex
 * @channel_cqs: the CQs that have a completion channel; guarded by the QP table's mutex
 * @nbacklogs: the number of deep queues whose backlog is not empty
 * @has_solicited_arms: a CQ in @cqs may be armed for solicited completions only
 * @next_scan_ns: the earliest time at which pvrdma_refill_unpolled() scans @cqs again
 */
struct pvrdma_refill {
	struct pvrdma_cq_list cqs;
	struct pvrdma_cq_list channel_cqs;
	atomic_uint nbacklogs;
	atomic_bool has_solicited_arms;
	atomic_ullong next_scan_ns;
};

/**
 * struct pvrdma_context - a user context
 * @ibv: libibverbs's part. It must come first, for pvrdma_verbs_alloc_context().
 * @uar: the doorbell page
 * @counters: the counter pages
 * @qps: the QPs, by device handle
 * @refill: the state that keeps deep queues going
 * @backstop: the waiting doorbells
 * @mrs: the MRs, by PD and lkey
 * @inline_bytes: the memory that is pinned for the inline data of all QPs
 * @has_refused_inline: a request for too much inline data has been passed to the driver, which has
 *   logged it; accessed atomically
 * @nchanges: advanced by pvrdma_context_count_change() whenever the application may have learnt
 *   that a QP has changed state
 * @pid: the process that opened the device
 * @features: the bits of &enum pvrdma_feature that the driver announced; 0 for the in-tree driver
 * @batch_sends: PVRDMA_BATCH lets sends share doorbells, and lets CQs be watched
 * @batch_receives: PVRDMA_BATCH lets receives share doorbells
 * @deep_queues: PVRDMA_DEEP_QUEUES lets queues be deep, and lets CQs grow
 * @limits: the device's attributes, as ibv_query_device() reports them
 *
 * The fields from @pid on are constant once the device is open.
 */
struct pvrdma_context {
	struct ibv_context ibv;
	struct pvrdma_uar uar;
	struct pvrdma_counters counters;
	struct pvrdma_qp_table qps;
	struct pvrdma_refill refill;
	struct pvrdma_backstop backstop;
	struct pvrdma_mr_table mrs;
	atomic_size_t inline_bytes;
	bool has_refused_inline;
	atomic_uint nchanges;

	pid_t pid;
	uint64_t features;
	bool batch_sends;
	bool batch_receives;
	bool deep_queues;
	struct ibv_device_attr limits;
};

/**
 * struct pvrdma_td - a thread domain
 * @ibv: libibverbs's part
 * @users: the parent domains that name it
 */
struct pvrdma_td {
	struct ibv_td ibv;
	atomic_uint users;
};

/**
 * struct pvrdma_pd - a protection domain or a parent domain
 * @ibv: libibverbs's part
 * @handle: the device's handle when the PD was allocated. After a reset, the PD may have another
 *   handle and another PD may have this one.
 * @users: the objects that use the domain. The provider counts them, because the kernel knows
 *   nothing of address handles or parent domains.
 * @parent: a parent domain's PD, thread domain and allocator; all zero in a protection domain
 */
struct pvrdma_pd {
	struct ibv_pd ibv;
	uint32_t handle;
	atomic_uint users;
	struct ibv_parent_domain_init_attr parent;
};

/**
 * struct pvrdma_mr - a memory region
 * @verbs: libibverbs's part
 * @domain: the region's PD, from pvrdma_protection_domain()
 * @addr: where the region starts in the process
 * @iova: the address by which SGEs name that start
 * @length: the region's size in bytes
 *
 * A dma-buf region uses only @verbs.
 */
struct pvrdma_mr {
	struct verbs_mr verbs;
	const struct ibv_pd *domain;
	void *addr;
	uint64_t iova;
	uint64_t length;
};

/**
 * struct pvrdma_ah - an address handle
 * @ibv: libibverbs's part
 * @av: the address vector for a WQE. It lacks the PD's handle, which each post adds from its QP.
 */
struct pvrdma_ah {
	struct ibv_ah ibv;
	struct pvrdma_av av;
};

/**
 * struct pvrdma_srq - a shared receive queue
 * @ibv: libibverbs's part
 * @rq: the queue
 * @buf: its header page and slots
 * @last_walk: the value of &pvrdma_qp_table.nwalks when grow.c last added this SRQ's depth; guarded
 *   by the QP table's mutex
 */
struct pvrdma_srq {
	struct ibv_srq ibv;
	struct pvrdma_rq rq;
	struct pvrdma_buf buf;
	uint64_t last_walk;
};

static inline struct pvrdma_context *to_context(struct ibv_context *context)
{
	return container_of(context, struct pvrdma_context, ibv);
}

static inline struct pvrdma_td *to_td(struct ibv_td *td)
{
	return container_of(td, struct pvrdma_td, ibv);
}

static inline struct pvrdma_pd *to_pd(struct ibv_pd *pd)
{
	return container_of(pd, struct pvrdma_pd, ibv);
}

static inline struct pvrdma_ah *to_ah(struct ibv_ah *ah)
{
	return container_of(ah, struct pvrdma_ah, ibv);
}

static inline struct pvrdma_cq *to_cq(struct ibv_cq *cq)
{
	return container_of(cq, struct pvrdma_cq, verbs.cq);
}

static inline struct pvrdma_srq *to_srq(struct ibv_srq *srq)
{
	return container_of(srq, struct pvrdma_srq, ibv);
}

static inline struct pvrdma_qp *to_qp(struct ibv_qp *qp)
{
	return container_of(qp, struct pvrdma_qp, verbs.qp);
}

/* The PD that @pd stands for, which is @pd itself unless that is a parent domain. */
static inline const struct ibv_pd *pvrdma_protection_domain(struct ibv_pd *pd)
{
	return to_pd(pd)->parent.pd ?: pd;
}

/*
 * Whether this process is a child of fork() that has inherited @context. Such a child has neither
 * the doorbell page nor the page of notes, and may find any mutex locked.
 */
static inline bool pvrdma_context_is_inherited(struct ibv_context *context)
{
	return to_context(context)->pid != getpid();
}

/*
 * Called when a QP changes state, and for each error completion and asynchronous event. The
 * application may then expect certain completions to be there, so the next short poll of every CQ
 * rings POLL even if the CQ is being watched.
 */
static inline void pvrdma_context_count_change(struct ibv_context *context)
{
	atomic_fetch_add(&to_context(context)->nchanges, 1);
}

#endif
