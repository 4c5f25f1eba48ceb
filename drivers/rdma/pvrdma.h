/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The RDMA device and its verbs objects.
 *
 * Throughout this directory, "the device's lock" is the mutex pvrdma_dev.lock.
 *
 * Lock order, outermost first:
 *	the RTNL, the RDMA core's own locks, and pvrdma_disconnects.lock
 *	pvrdma_dev.lock		commands, object lifetimes, resets, the port and its GIDs
 *	pvrdma_eq.lock		an event ring
 *	pvrdma_notify.lock	held over a completion handler, which may post, poll and arm
 *	pvrdma_wq.lock		posting; pvrdma_pool.lock has the same rank
 *	pvrdma_ulp_cq.lock	polling; never two at once; the core's GID lock nests inside
 *	pvrdma_batch.lock	a CPU's waiting doorbells; never two at once
 *	pvrdma_backstop.lock	a raw lock, under which no other is taken
 *
 * An object's memory is pinned and allocated before the device's lock is taken. An allocation can
 * wait for reclaim, reclaim can wait for storage over RDMA, and storage needs the device's lock to
 * reconnect.
 */
#ifndef PVRDMA_RDMA_PVRDMA_H
#define PVRDMA_RDMA_PVRDMA_H

#include <pvrdma/abi.h>

#include "compat/rdma.h"
#include "dev/cmd.h"
#include "dev/dev.h"
#include "rdma/backoff.h"
#include "rdma/backstop.h"
#include "rdma/disconnect.h"
#include "rdma/object.h"
#include "rdma/port_types.h"
#include "rdma/quarantine.h"
#include "rdma/ulp/batch.h"
#include "rdma/ulp/cq_ring.h"
#include "rdma/ulp/queues.h"

/*
 * The local DMA key that kernel ULPs see for every PD. The device's real key can change in a reset,
 * so the driver substitutes &pvrdma_pd.dma_lkey for this value each time that a WR is posted.
 */
#define PVRDMA_DMA_LKEY U32_MAX

/**
 * struct pvrdma_counters - one CPU's share of the traffic counters
 * @values: indexed by &enum pvrdma_counter
 */
struct pvrdma_counters {
	u64 values[PVRDMA_NUM_COUNTERS];
};

/* The adapter's registration with the RDMA core. docs/architecture.md has the transitions. */
enum pvrdma_registration {
	PVRDMA_UNREGISTERED, /* probe has not finished, so events wait */
	PVRDMA_REGISTERED, /* the RDMA core accepts events */
	PVRDMA_LEAVING, /* the RDMA core is removing the device from its users */
};

/**
 * struct pvrdma_adapter - all that the driver keeps for an adapter's RDMA function
 * @ibdev: the device as the RDMA core sees it
 * @dev: its registers, commands and event rings, and the device's lock
 * @port: its only port
 * @tables: for each kind of object, the table that finds one by its handle
 * @counters: the counts of the kernel's own traffic, and of user contexts that have been closed
 * @backstop: rings the doorbells that user contexts leave waiting
 * @batches: the doorbells that kernel ULPs' completion handlers leave waiting
 * @disconnects: the connections that a reset has killed, whose peers are still to be told
 * @nahs: how many kernel address handles exist
 * @notify_wq: runs completion handlers on the CPU of their completion vector
 * @fatal_work: resets the device after its DEVICE_FATAL event
 * @repair_work: replaces the objects that pvrdma_request_repair() has marked
 * @restart_work: starts the device again after a failure
 * @objects: every object in any state, oldest first, so that each comes after its parents
 * @counter_pages: the &struct pvrdma_counter_pages of every user context
 * @quarantine: what is left of the objects that the device has refused to destroy
 * @restart_backoff: the delay before @restart_work
 * @start_time: when the device was last started, in jiffies
 * @nrepairs: how many repairs there have been, for the "queue_repairs" counter
 * @registration: how far the registration with the RDMA core has got
 *
 * The device's lock guards the fields from @objects to @registration, and changes to @tables.
 * @registration is also read without it.
 */
struct pvrdma_adapter {
	struct ib_device ibdev;
	struct pvrdma_dev dev;
	struct pvrdma_port port;
	struct pvrdma_table tables[PVRDMA_NUM_KINDS];
	struct pvrdma_counters __percpu *counters;
	struct pvrdma_backstop backstop;
	struct pvrdma_batches batches;
	struct pvrdma_disconnects disconnects;
	atomic_t nahs;
	struct workqueue_struct *notify_wq;
	struct work_struct fatal_work;
	struct work_struct repair_work;
	struct delayed_work restart_work;

	/* Guarded by dev.lock: */
	struct list_head objects;
	struct list_head counter_pages;
	struct pvrdma_quarantine quarantine;
	struct pvrdma_backoff restart_backoff;
	unsigned long start_time;
	u64 nrepairs;
	enum pvrdma_registration registration;
};

/**
 * struct pvrdma_counter_pages - the pages in which a user context counts its traffic
 * @node: in &pvrdma_adapter.counter_pages; guarded by the device's lock
 * @pages: indexed by the page offset at which the process maps them. Each is allocated when it is
 *	first mapped.
 */
struct pvrdma_counter_pages {
	struct list_head node;
	struct xarray pages;
};

/**
 * struct pvrdma_doorbell_map - where a process has mapped its user context's doorbell page
 * @inode: the inode of the uverbs command file; NULL until the page is first mapped
 * @addr: the address of the mapping in the process
 * @nrevoked: how often the page has been taken away; written under the device's lock
 * @nrestored: what @nrevoked was when the page was last put back; written under the mmap lock
 *
 * The process has its doorbells while @nrestored equals @nrevoked. See mmap.c.
 */
struct pvrdma_doorbell_map {
	struct inode *inode;
	unsigned long addr;
	unsigned int nrevoked;
	unsigned int nrestored;
};

/**
 * struct pvrdma_context - a user context
 * @ibcontext: the RDMA core's part
 * @object: its handle and life cycle, and the index of its doorbell page
 * @doorbells: where the process has mapped the doorbell page
 * @counters: the pages in which the provider counts traffic
 * @notes: the page in which the provider notes its waiting doorbells, for the backstop
 */
struct pvrdma_context {
	struct ib_ucontext ibcontext;
	struct pvrdma_object object;
	struct pvrdma_doorbell_map doorbells;
	struct pvrdma_counter_pages counters;
	struct pvrdma_notes notes;
};

/**
 * struct pvrdma_pd - a protection domain
 * @ibpd: the RDMA core's part
 * @object: its handle and life cycle
 * @dma_lkey: in a kernel PD, the device's current key for the PD's DMA MR. It is written under the
 *	device's lock, and read without it by each post.
 * @dead_keys: in a user PD, the dead MRs by lkey and by rkey, so that no new MR gets one of those
 *	keys; guarded by the device's lock
 */
struct pvrdma_pd {
	struct ib_pd ibpd;
	struct pvrdma_object object;
	u32 dma_lkey;
	struct xarray dead_keys;
};

/**
 * struct pvrdma_ah - a kernel address handle
 * @ibah: the RDMA core's part
 * @av: the address vector for a WQE. It lacks the PD's handle, which a reset can change and which
 *	each post therefore adds.
 */
struct pvrdma_ah {
	struct ib_ah ibah;
	struct pvrdma_av av;
};

/**
 * struct pvrdma_mr - a user MR, a DMA MR or a fast-registration MR
 * @ibmr: the RDMA core's part
 * @object: its handle and life cycle, its pinned memory and its page directory
 * @pd: its protection domain
 * @params: the arguments of CREATE_MR
 * @nmapped: how many entries of @mapped are in use
 * @mapped: in a fast-registration MR, the page addresses from the last ib_map_mr_sg(). They are
 *	copied to the page directory only when the registration is posted, because it is unknown
 *	when the device reads the directory (U15).
 */
struct pvrdma_mr {
	struct ib_mr ibmr;
	struct pvrdma_object object;
	struct pvrdma_pd *pd;
	struct pvrdma_mr_params params;
	u32 nmapped;
	__le64 mapped[];
};

/**
 * struct pvrdma_notify - how a CQ's completion handler is called
 * @lock: held over the handler, so that calls do not overlap. It also guards @earlier_arms and
 *	changes to @is_enabled.
 * @is_enabled: whether the handler may be called at all. A kernel CQ is enabled from its creation,
 *	and a user CQ from when it gets its first QP or part.
 * @is_armed: a kernel CQ's owner has asked for a completion event, and has not yet had it
 * @cpu: the CPU that the CQ's completion vector stands for
 * @work: calls the handler on @cpu
 * @refs: one reference for the CQ itself, and one for each run of @work that is queued or running
 * @released: completes when @refs reaches zero
 * @wake_work: gives a user CQ the completion event that PVRDMA_METHOD_WAKE_CQ has asked for
 * @base: in a part of a grown CQ, the base, whose handlers get the part's events; otherwise NULL
 * @has_parts: this CQ is, or has been, the base of a grown CQ
 * @earlier_arms: the driver's half of &pvrdma_queue_header.earlier_arms. The provider counts there
 *	each arm that it repeats while the previous arm's event may still be on its way. This counts
 *	those events as they are delivered, so any difference is events that are still owed.
 */
struct pvrdma_notify {
	spinlock_t lock; /* serialises the handler; guards is_enabled and earlier_arms */
	bool is_enabled;
	atomic_t is_armed;
	int cpu;
	struct work_struct work;
	refcount_t refs;
	struct completion released;
	struct delayed_work wake_work;
	struct pvrdma_cq *base;
	bool has_parts;
	u32 earlier_arms;
};

/**
 * struct pvrdma_cq - a completion queue
 * @ibcq: the RDMA core's part
 * @object: its handle and life cycle, and the memory of its ring
 * @nslots: how many CQEs the ring has room for; constant
 * @notify: how its completion handler is called
 * @ulp: the state of polling; used only in a kernel CQ
 */
struct pvrdma_cq {
	struct ib_cq ibcq;
	struct pvrdma_object object;
	u32 nslots;
	struct pvrdma_notify notify;
	struct pvrdma_ulp_cq ulp;
};

/**
 * struct pvrdma_srq - a shared receive queue
 * @ibsrq: the RDMA core's part
 * @object: its handle and life cycle, and the memory of its ring
 * @size: the ring's slots, and the SGEs in each; constant
 * @limit: the limit that is armed, or 0, kept so that a restore can arm it again. A modify sets it
 *	under the device's lock, and the SRQ_LIMIT_REACHED event clears it without that lock.
 * @pool: the posted receives; used only in a kernel SRQ
 */
struct pvrdma_srq {
	struct ib_srq ibsrq;
	struct pvrdma_object object;
	struct pvrdma_queue_size size;
	u32 limit;
	struct pvrdma_pool pool;
};

/**
 * struct pvrdma_qp - a queue pair
 * @ibqp: the RDMA core's part
 * @object: its handle and life cycle, and the memory of its rings
 * @send_cq: where its sends complete
 * @recv_cq: where its receives complete
 * @sq_size: the send ring's slots, and the SGEs in each; constant
 * @rq_size: the receive ring's slots, and the SGEs in each; constant, and zero with an SRQ
 * @signal_all: every send gets a completion, whatever its flags
 * @last_wqe_reached: the LAST_WQE_REACHED event has been reported or queued since the QP was last
 *	in RESET; needs no lock
 * @pending_events: a bit for each &enum ib_event_type that @event_work will report; changed
 *	atomically
 * @event_work: reports the asynchronous events that the driver itself raises
 * @ulp: the state of posting; used only in a kernel QP
 * @state: the last state that the driver knows of. The device can enter SQE or ERR by itself, which
 *	shows here only after a query.
 * @qkey: its Q_Key, for sends that ask for the QP's own and for restoring the GSI QP
 * @pkey_index: the index of its P_Key, for restoring the GSI QP and for disconnect.c
 * @path: the path to an RC QP's peer, for disconnect.c. It holds no reference to the source GID.
 *
 * The device's lock guards @state, @qkey, @pkey_index and @path. Posts also read @state and @qkey
 * without it.
 */
struct pvrdma_qp {
	struct ib_qp ibqp;
	struct pvrdma_object object;
	struct pvrdma_cq *send_cq;
	struct pvrdma_cq *recv_cq;
	struct pvrdma_queue_size sq_size;
	struct pvrdma_queue_size rq_size;
	bool signal_all;
	bool last_wqe_reached;
	unsigned long pending_events;
	struct work_struct event_work;
	struct pvrdma_ulp_qp ulp;

	/* Guarded by the device's lock: */
	enum ib_qp_state state;
	u32 qkey;
	u16 pkey_index;
	struct rdma_ah_attr path;
};

static inline struct pvrdma_adapter *to_adapter(struct ib_device *ibdev)
{
	return container_of(ibdev, struct pvrdma_adapter, ibdev);
}

static inline struct pvrdma_adapter *dev_to_adapter(struct pvrdma_dev *dev)
{
	return container_of(dev, struct pvrdma_adapter, dev);
}

static inline struct pvrdma_context *to_context(struct ib_ucontext *ibcontext)
{
	return container_of(ibcontext, struct pvrdma_context, ibcontext);
}

static inline struct pvrdma_context *udata_to_context(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct pvrdma_context, ibcontext);
}

static inline struct pvrdma_pd *to_pd(struct ib_pd *ibpd)
{
	return container_of(ibpd, struct pvrdma_pd, ibpd);
}

static inline struct pvrdma_ah *to_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct pvrdma_ah, ibah);
}

static inline struct pvrdma_mr *to_mr(struct ib_mr *ibmr)
{
	return container_of(ibmr, struct pvrdma_mr, ibmr);
}

static inline struct pvrdma_cq *to_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct pvrdma_cq, ibcq);
}

static inline struct pvrdma_srq *to_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct pvrdma_srq, ibsrq);
}

static inline struct pvrdma_qp *to_qp(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct pvrdma_qp, ibqp);
}

static inline bool pvrdma_qp_is_user(const struct pvrdma_qp *qp)
{
	return qp->object.context;
}

/**
 * pvrdma_qp_sq_npages() - count the pages of a QP's send ring
 * @qp: the QP
 *
 * A QP's memory is its header page, then the send ring, and then the receive ring.
 *
 * Return: the number of pages, without the header page.
 */
static inline u32 pvrdma_qp_sq_npages(const struct pvrdma_qp *qp)
{
	return pvrdma_ring_npages(qp->sq_size.nslots, pvrdma_sq_stride(qp->sq_size.max_sge));
}

static inline u32 pvrdma_qp_rq_npages(const struct pvrdma_qp *qp)
{
	return pvrdma_ring_npages(qp->rq_size.nslots, pvrdma_rq_stride(qp->rq_size.max_sge));
}

/**
 * pvrdma_cq_entry() - find a CQE in a kernel CQ's ring
 * @cq: the CQ, which must be online
 * @slot: the position in the ring, below @cq->nslots
 *
 * Context: The caller holds @cq->ulp.lock.
 * Return: the CQE, in memory that the device shares.
 */
static inline struct pvrdma_cqe *pvrdma_cq_entry(const struct pvrdma_cq *cq, u32 slot)
{
	return pvrdma_buf_entry(&cq->object.memory.buf, slot * sizeof(struct pvrdma_cqe));
}

/**
 * pvrdma_qp_pool() - find the pool from which a kernel QP takes its receives
 * @qp: the GSI QP, or a kernel QP that has an SRQ
 *
 * Return: the SRQ's pool, or the GSI QP's own.
 */
static inline struct pvrdma_pool *pvrdma_qp_pool(struct pvrdma_qp *qp)
{
	return qp->ulp.receives == PVRDMA_RECEIVES_SRQ ? &to_srq(qp->ibqp.srq)->pool :
							 &qp->ulp.gsi_pool;
}

/* The handle of the user context that owns @object, or the one that stands for the kernel. */
static inline u32 pvrdma_owner_handle(const struct pvrdma_object *object)
{
	return object->context ? object->context->object.handle : PVRDMA_KERNEL_CONTEXT;
}

/**
 * pvrdma_request_repair() - have a failed object destroyed and created again
 * @object: a kernel CQ, a kernel SRQ or the GSI QP
 *
 * The repair happens later, in a work item: see repair.c.
 *
 * Context: Any context.
 */
static inline void pvrdma_request_repair(struct pvrdma_object *object)
{
	WRITE_ONCE(object->needs_repair, true);
	queue_work(object->adapter->dev.wq, &object->adapter->repair_work);
}

/**
 * pvrdma_count() - add to one of the counters of "rdma statistic"
 * @adapter: the adapter
 * @counter: which counter
 * @n: how much to add
 *
 * Context: Any context.
 */
static inline void pvrdma_count(struct pvrdma_adapter *adapter, enum pvrdma_counter counter, u64 n)
{
	this_cpu_add(adapter->counters->values[counter], n);
}

/**
 * pvrdma_ring_doorbell() - ring and count a doorbell for a kernel queue
 * @adapter: the adapter
 * @offset: where to write in the kernel's doorbell page, such as PVRDMA_UAR_QP_OFFSET
 * @doorbell: the queue's handle, ORed with the operation
 *
 * Context: Any context. The write is a VM exit.
 */
static inline void pvrdma_ring_doorbell(struct pvrdma_adapter *adapter, u32 offset, u32 doorbell)
{
	pvrdma_count(adapter, PVRDMA_COUNTER_DOORBELLS, 1);
	pvrdma_uar_ring(&adapter->dev, PVRDMA_UAR_KERNEL_INDEX, offset, doorbell);
}

#endif
