/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The provider's objects, and the verbs that each file implements.
 *
 * Lock order: a CQ's session, its growth, QP table, CQ, a CQ's feeders, send or receive queue, a
 * send backlog, a slot of the backstop. The MR table's mutex can be taken under any of them, and
 * the counters' under a CQ's growth alone.
 * Posting a send never takes a CQ's lock, and polling never takes a send queue's.
 *
 * Functions return zero or a positive errno. The verbs among them also set errno.
 */
#ifndef PVRDMA_PROVIDER_H
#define PVRDMA_PROVIDER_H

#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "buf.h"
#include "compat/compat.h"
#include "rq.h"
#include "sq.h"
#include "watch.h"

#define PVRDMA_PORT 1
#define PVRDMA_NUM_OPCODES (IBV_WR_ATOMIC_FETCH_AND_ADD + 1)
/* What one page directory describes (U12). */
#define PVRDMA_MAX_REGION_SIZE (1ULL << 30)

/* The QPs by device handle. A CQ's lock keeps the QPs that feed it alive. */
struct pvrdma_qp_table {
	pthread_mutex_t mutex; /* serialises changes */
	struct pvrdma_qp **slots;
	uint64_t nwalks; /* numbers the walks in which grow.c adds up queues' depths */
};

/* The MRs by PD and lkey: after a reset, a new MR can have the lkey of another PD's dead one. */
struct pvrdma_mr_table {
	pthread_mutex_t mutex;
	void *tree;
};

/* What refill.c keeps of a context. */
struct pvrdma_refill {
	TAILQ_HEAD(, pvrdma_cq) cqs; /* that deep queues feed; guarded by the QP table's mutex */
	TAILQ_HEAD(, pvrdma_cq) channel_cqs; /* that have a completion channel; likewise */
	atomic_uint nbacklogs; /* deep queues with WRs that the device has not been shown */
	atomic_bool has_solicited_arms; /* one of those CQs may wait for solicited events */
	atomic_ullong next_scan_ns;
};

/* What refill.c keeps of a CQ. The QP table's mutex guards changes. */
struct pvrdma_lookahead {
	TAILQ_ENTRY(pvrdma_cq) entry;
	TAILQ_ENTRY(pvrdma_cq) channel_entry;
	atomic_uint nqueues; /* the deep ones that feed it */
	atomic_uint nsend_backlogs; /* those of them that are send queues, and have a backlog */
	atomic_bool has_solicited_arm;
	uint32_t index; /* of the next CQE to read, unless the CQ has been polled since */
	uint32_t polls_at_index;
	uint32_t polls_at_scan;
	uint32_t idle_scans; /* since it was last polled, or had a new CQE */
};

/**
 * struct pvrdma_growth - a device CQ's place among the parts of a grown CQ: see grow.c
 * @base: the part that the program knows; a CQ that never grew is its own
 * @older: the part that was made before this one; NULL for the base
 * @nqueues: the work queues that feed this part
 * @mutex: serialises resizes. This and the rest are used only in the base.
 * @newest: the part that new QPs feed; NULL until the CQ grows
 * @next_to_poll: so that the parts take turns; NULL for the newest
 * @tails_at_arm: the sum of the parts' tail indices when the CQ was last armed
 */
struct pvrdma_growth {
	struct pvrdma_cq *base;
	struct pvrdma_cq *older;
	atomic_uint nqueues;
	pthread_mutex_t mutex;
	struct pvrdma_cq *newest; /* atomic */
	struct pvrdma_cq *next_to_poll; /* atomic */
	atomic_uint tails_at_arm;
};

TAILQ_HEAD(pvrdma_feeders, pvrdma_feeder);

/* What flush.c keeps of a CQ. */
struct pvrdma_flush {
	/* Guards the feeders. Any thread may create a QP, even on a CQ whose lock is elided. */
	pthread_mutex_t mutex;
	struct pvrdma_feeders feeders;
	uint32_t nfeeders;
	struct pvrdma_soft_arm soft_arm;
};

/* A QP's send queue or its own receive queue, in the list of the CQ that it completes on. */
struct pvrdma_feeder {
	TAILQ_ENTRY(pvrdma_feeder) entry;
	struct pvrdma_qp *qp;
};

struct pvrdma_context {
	struct ibv_context ibv; /* first, for pvrdma_verbs_alloc_context() */
	struct pvrdma_uar uar;
	struct pvrdma_counters counters;
	struct pvrdma_qp_table qps;
	struct pvrdma_refill refill;
	struct pvrdma_backstop backstop;
	struct pvrdma_mr_table mrs;
	atomic_size_t inline_bytes; /* pinned for all QPs */
	bool has_refused_inline; /* atomic */
	atomic_uint nchanges; /* of QPs' states, as far as the program can know of them */

	pid_t pid;
	uint64_t features;
	bool batch_sends;
	bool batch_receives;
	bool deep_queues;
	struct ibv_device_attr limits;
};

struct pvrdma_td {
	struct ibv_td ibv;
	atomic_uint users;
};

/* A protection domain, or a parent domain if parent.pd is set. */
struct pvrdma_pd {
	struct ibv_pd ibv;
	uint32_t handle; /* as it was allocated; a reset can change it, or give it to another PD */
	atomic_uint users; /* those that the kernel cannot count for us */
	struct ibv_parent_domain_init_attr parent;
};

struct pvrdma_mr {
	struct verbs_mr verbs;
	const struct ibv_pd *domain; /* from pvrdma_protection_domain() */
	void *addr;
	uint64_t iova;
	uint64_t length;
};

struct pvrdma_ah {
	struct ibv_ah ibv;
	struct pvrdma_av av; /* without the PD's handle, which each QP adds */
};

/* One CQ of the device. An ibv_cq that has grown has several. */
struct pvrdma_cq {
	struct verbs_cq verbs;
	struct pvrdma_lock
		poll_ex_lock; /* from ibv_start_poll() to ibv_end_poll(); guards current */
	struct ibv_wc current;

	struct pvrdma_lock lock; /* guards this group */
	struct pvrdma_consumer ring;
	struct pvrdma_watch watch;
	uint32_t nchanges; /* the context's, when the watch last looked */
	bool took_marker; /* since a poll last asked */

	struct pvrdma_cqe *slots;
	struct pvrdma_qp **qps; /* the slots of the context's table */
	uint64_t *counters; /* its stripe; doorbells are counted there without the lock */
	atomic_uint fetched_tail; /* the ring's, after the last POLL */
	atomic_bool may_watch; /* until it is first armed; the base's holds for all parts */
	struct pvrdma_batch_cq batching;
	struct pvrdma_outstanding outstanding; /* a QP with an SRQ counts as one receive */
	atomic_bool had_failed_qp; /* whose unsignalled sends complete here as they are flushed */
	struct pvrdma_lookahead lookahead;
	struct pvrdma_growth growth;

	uint32_t handle;
	struct pvrdma_buf buf;
	struct pvrdma_pd *parent;
	struct pvrdma_flush flush;
};

struct pvrdma_srq {
	struct ibv_srq ibv;
	struct pvrdma_rq rq;
	struct pvrdma_buf buf;
	uint64_t last_walk; /* the QP table's, when this SRQ was last counted */
};

/* The WR that is being built. */
struct pvrdma_wqe {
	struct pvrdma_sq_slot slot;
	const struct pvrdma_opcode *opcode;
	uint64_t length;
	uint32_t inline_length;
	bool is_datagram; /* set before the WR is begun, as is the next */
	bool is_final; /* no rollback can take it back */
};

struct pvrdma_qp {
	struct verbs_qp verbs;
	int (*post_sends)(struct pvrdma_qp *qp, struct ibv_send_wr *wr,
			  struct ibv_send_wr **bad_wr);
	struct pvrdma_sq sq;
	struct pvrdma_wqe wqe; /* of ibv_wr_*(); guarded by the send queue's lock, as is wr_error */
	int wr_error; /* the first since ibv_wr_start() */
	const struct pvrdma_opcode
		*opcodes[PVRDMA_NUM_OPCODES]; /* NULL for those that it refuses */
	unsigned int implied_send_flags; /* IBV_SEND_SIGNALED, if it signals every WR */
	atomic_int state;
	atomic_uint qkey;

	struct pvrdma_rq *rq; /* own_rq, or its SRQ's */
	struct pvrdma_rq own_rq;
	/* The device's CQs, which differ from those in the ibv_qp if they have grown. */
	struct pvrdma_cq *send_cq;
	struct pvrdma_cq *recv_cq;
	struct pvrdma_cq *plain_send_cq; /* send_cq; NULL if the queue is deep */
	struct pvrdma_cq *plain_recv_cq; /* recv_cq; NULL for UD, or if the queue is deep */
	/* Each is guarded by the lock of the CQ that the queue feeds. */
	struct pvrdma_late_cqes late_sends;
	struct pvrdma_late_cqes late_receives;

	uint32_t handle;
	uint32_t pd_handle; /* as the device knew the PD when the QP was created */
	uint32_t asked_send_depth;
	uint32_t asked_recv_depth;
	atomic_bool dying;
	bool speaks_roce_v1; /* known only for UD */
	bool was_denied_inline;
	struct pvrdma_lane *send_lane;
	struct pvrdma_lane *recv_lane;
	struct pvrdma_buf sq_buf;
	struct pvrdma_buf rq_buf;
	struct pvrdma_buf inline_buf;
	struct ibv_mr *inline_mr;
	struct pvrdma_feeder send_feeder;
	struct pvrdma_feeder recv_feeder;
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

/* A child of fork() has neither the doorbells nor the notes, and may find any mutex held. */
static inline bool pvrdma_context_is_inherited(struct ibv_context *context)
{
	return to_context(context)->pid != getpid();
}

/* After a QP change or an event, a poll may hide no completion. So POLL falls due on every CQ. */
static inline void pvrdma_context_count_change(struct ibv_context *context)
{
	atomic_fetch_add(&to_context(context)->nchanges, 1);
}

/* Ends a verb that returns an errno. Programs print errno, which libibverbs's commands set. */
static inline int pvrdma_result(int err)
{
	if (unlikely(err))
		errno = err;
	return err;
}

/* Ends a create verb that failed. */
static inline void *pvrdma_fail(void *object, int err)
{
	free(object);
	errno = err;
	return NULL;
}

/* driver.c */
extern const struct verbs_device_ops verbs_provider_pvrdma;

/* context.c */
struct verbs_context *pvrdma_alloc_context(struct ibv_device *device, int cmd_fd,
					   void *private_data);

/* pd.c */
struct ibv_pd *pvrdma_alloc_pd(struct ibv_context *context);
struct ibv_pd *pvrdma_alloc_parent_domain(struct ibv_context *context,
					  struct ibv_parent_domain_init_attr *attr);
int pvrdma_dealloc_pd(struct ibv_pd *ibpd);
struct ibv_td *pvrdma_alloc_td(struct ibv_context *context, struct ibv_td_init_attr *attr);
int pvrdma_dealloc_td(struct ibv_td *ibtd);
void pvrdma_pd_get(struct ibv_pd *pd);
void pvrdma_pd_put(struct ibv_pd *pd);

/* mr.c */
struct ibv_mr *pvrdma_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
			     int access);
struct ibv_mr *pvrdma_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length,
				    uint64_t iova, int fd, int access);
int pvrdma_rereg_mr(struct verbs_mr *vmr, int flags, struct ibv_pd *pd, void *addr, size_t length,
		    int access);
int pvrdma_dereg_mr(struct verbs_mr *vmr);

/* ah.c */
struct ibv_ah *pvrdma_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr);
int pvrdma_destroy_ah(struct ibv_ah *ibah);

/* cq.c */
struct ibv_cq *pvrdma_create_cq(struct ibv_context *context, int cqe,
				struct ibv_comp_channel *channel, int comp_vector);
struct ibv_cq_ex *pvrdma_create_cq_ex(struct ibv_context *context,
				      struct ibv_cq_init_attr_ex *attr);
int pvrdma_destroy_cq(struct ibv_cq *ibcq);
int pvrdma_cq_check_size(struct ibv_context *context, uint32_t cqe);
struct pvrdma_cq *pvrdma_cq_create_part(struct pvrdma_cq *base, uint32_t cqe);

/* grow.c */
int pvrdma_resize_cq(struct ibv_cq *ibcq, int cqe);
void pvrdma_qp_attach_cqs(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr);
void pvrdma_qp_detach_cqs(struct pvrdma_qp *qp);

/* srq.c */
struct ibv_srq *pvrdma_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attr);
int pvrdma_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask);
int pvrdma_query_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr);
int pvrdma_destroy_srq(struct ibv_srq *ibsrq);

/* qp.c */
struct ibv_qp *pvrdma_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attr);
struct ibv_qp *pvrdma_create_qp_ex(struct ibv_context *context, struct ibv_qp_init_attr_ex *attr);
int pvrdma_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask);
int pvrdma_query_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask,
		    struct ibv_qp_init_attr *init_attr);
int pvrdma_destroy_qp(struct ibv_qp *ibqp);
void pvrdma_async_event(struct ibv_context *context, struct ibv_async_event *event);

/* qp_queues.c */
int pvrdma_qp_alloc_queues(struct pvrdma_qp *qp, const struct ibv_qp_init_attr_ex *attr);
void pvrdma_qp_grant_inline(struct pvrdma_qp *qp, struct ibv_pd *pd, uint32_t max_inline_data);
void pvrdma_qp_free_queues(struct pvrdma_qp *qp);
struct ibv_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp);

static inline bool pvrdma_qp_owns_rq(const struct pvrdma_qp *qp)
{
	return qp->rq == &qp->own_rq;
}

/* For whichever way the provider learns that a QP has failed. */
static inline void pvrdma_qp_start_flush(struct pvrdma_qp *qp)
{
	if (pvrdma_sq_is_deep(&qp->sq))
		pvrdma_backlog_start_flush(qp->sq.backlog);
	if (pvrdma_rq_is_deep(&qp->own_rq))
		pvrdma_rq_start_flush(&qp->own_rq);
}

/* post.c */
void pvrdma_qp_set_post_op(struct pvrdma_qp *qp);
int pvrdma_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *wr, struct ibv_send_wr **bad_wr);
int pvrdma_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
int pvrdma_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *wr,
			 struct ibv_recv_wr **bad_wr);

/* post_ex.c */
int pvrdma_qp_check_send_ops(uint32_t opcodes, uint64_t send_ops);
void pvrdma_qp_set_send_ops(struct pvrdma_qp *qp);

/* poll.c */
int pvrdma_poll_cq(struct ibv_cq *ibcq, int nentries, struct ibv_wc *wc);

/* arm.c */
int pvrdma_req_notify_cq(struct ibv_cq *ibcq, int solicited_only);

/* purge.c */
void pvrdma_qp_purge(struct pvrdma_qp *qp);

/* poll_ex.c */
void pvrdma_cq_set_poll_ops(struct pvrdma_cq *cq);

/* cqe.c */
bool pvrdma_cq_take_plain(struct pvrdma_cq *cq, struct ibv_wc *wc);
int pvrdma_cq_take(struct pvrdma_cq *cq, struct ibv_wc *wc, int *count, int nentries);

#endif
