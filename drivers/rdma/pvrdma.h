/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The RDMA device and its objects.
 *
 * Lock order, outermost first:
 *	the RTNL, the core's own locks, and pvrdma_disconnects.lock
 *	pvrdma_dev.lock		commands, object lifetimes, resets, the port and its GIDs
 *	pvrdma_eq.lock		an event ring
 *	pvrdma_notify.lock	held over a client's handler, which may post, poll and arm
 *	pvrdma_wq.lock		posting; likewise pvrdma_pool.lock
 *	pvrdma_ulp_cq.lock	polling; never two at once. The core's GID table is read under it
 *	pvrdma_batch.lock	a CPU's waiting doorbells; never two at once
 *	pvrdma_backstop.lock	a raw lock, under which no other is taken
 *
 * Memory is pinned and allocated before pvrdma_dev.lock is taken: storage needs that
 * lock to reconnect, and reclaim may be waiting for storage.
 */
#ifndef PVRDMA_RDMA_PVRDMA_H
#define PVRDMA_RDMA_PVRDMA_H

#include <pvrdma/abi.h>

#include "compat/rdma.h"
#include "dev/cmd.h"
#include "dev/dev.h"
#include "pair/pair.h"
#include "rdma/backoff.h"
#include "rdma/backstop.h"
#include "rdma/disconnect.h"
#include "rdma/object.h"
#include "rdma/quarantine.h"
#include "rdma/ulp/batch.h"
#include "rdma/ulp/cq_ring.h"
#include "rdma/ulp/queues.h"

/*
 * What kernel clients know as every PD's local DMA key. The device's own key is put in
 * its place when a request is posted, because a reset changes it.
 */
#define PVRDMA_DMA_LKEY U32_MAX

struct pvrdma_gid_slot {
	union ib_gid gid;
	bool wanted; /* by the core */
	bool bound; /* on the device */
};

/**
 * struct pvrdma_gids - the port's GID table; the device's lock guards it
 * @slots: as the core numbers them
 * @len: their number; constant
 * @is_incomplete: the core may lack a GID, and should look at the netdev's addresses again
 * @work: has it do so, and repeats the commands that the device has refused
 * @backoff: of those attempts
 * @loopback_index: the slot whose GID last sent a MAD to itself; needs no lock
 */
struct pvrdma_gids {
	struct pvrdma_gid_slot *slots;
	u32 len;
	bool is_incomplete;
	struct delayed_work work;
	struct pvrdma_backoff backoff;
	u8 loopback_index;
};

/**
 * struct pvrdma_port - the one port
 * @pair: follows the netdev
 * @work: acts on @pending_events, @pending_tasks and @nlink_changes, which interrupts and the
 *	netdev's notifier set with no lock
 * @report_work: acts on @nunreported_changes
 * @pending_events: a bit for each ib_event_type that the device has raised
 * @pending_tasks: a bit for each &enum pvrdma_port_task
 * @nlink_changes: how often the link has come up or gone down; odd while it is up
 * @pkeys: the P_Key table, which is constant
 * @npkeys: its length
 * @gids: the GID table. The device's lock guards this and the rest.
 * @attr: the device's last answer
 * @attr_expiry: when to ask again
 * @max_mtu: from the last answer that had a valid one
 * @active_mtu: likewise
 * @nlink_changes_seen: how many of @nlink_changes have been acted on
 * @is_active: the port's state; also read without the lock
 * @nunreported_changes: of @is_active
 * @ndowns: how often it has stopped being active; also read without the lock
 * @sent_bytes: the most that the standard counters have shown
 */
struct pvrdma_port {
	struct pvrdma_pair pair;
	struct work_struct work;
	struct work_struct report_work;
	unsigned long pending_events;
	unsigned long pending_tasks;
	atomic_t nlink_changes;
	u16 *pkeys;
	u32 npkeys;

	struct pvrdma_gids gids;
	struct pvrdma_port_attr attr;
	unsigned long attr_expiry;
	enum ib_mtu max_mtu;
	enum ib_mtu active_mtu;
	u32 nlink_changes_seen;
	bool is_active;
	u32 nunreported_changes;
	u32 ndowns;
	u64 sent_bytes;
};

struct pvrdma_counters {
	u64 values[PVRDMA_NUM_COUNTERS];
};

/* docs/architecture.md has the transitions. */
enum pvrdma_registration {
	PVRDMA_UNREGISTERED,
	PVRDMA_REGISTERED, /* the core takes events */
	PVRDMA_LEAVING, /* the core is removing its clients */
};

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

	/* The device's lock guards the rest. */
	struct list_head objects; /* oldest first, so that each follows what it refers to */
	struct list_head counter_pages;
	struct pvrdma_quarantine quarantine;
	struct pvrdma_backoff restart_backoff;
	unsigned long start_time; /* of the device, in jiffies */
	u64 nrepairs;
	enum pvrdma_registration registration; /* also read without it */
};

/**
 * struct pvrdma_counter_pages - where a user context counts its traffic
 * @node: in the adapter's list
 * @pages: by their number in the command file. Each is allocated when it is first mapped.
 */
struct pvrdma_counter_pages {
	struct list_head node;
	struct xarray pages;
};

/**
 * struct pvrdma_doorbell_map - where a process has mapped its context's doorbell page
 * @inode: of the command file; NULL until the page is mapped
 * @addr: of the mapping
 * @nrevoked: how often the page has been taken away; written under the device's lock
 * @nrestored: what @nrevoked was when the page was last put back; written under the mmap lock
 */
struct pvrdma_doorbell_map {
	struct inode *inode;
	unsigned long addr;
	unsigned int nrevoked;
	unsigned int nrestored;
};

struct pvrdma_context {
	struct ib_ucontext ibcontext;
	struct pvrdma_object object;
	struct pvrdma_doorbell_map doorbells;
	struct pvrdma_counter_pages counters;
	struct pvrdma_notes notes;
};

struct pvrdma_pd {
	struct ib_pd ibpd;
	struct pvrdma_object object;
	u32 dma_lkey;
	struct xarray dead_keys; /* a user PD's dead MRs, by their keys; under the device's lock */
};

struct pvrdma_ah {
	struct ib_ah ibah;
	struct pvrdma_av av; /* without the PD's handle, which a reset changes */
};

struct pvrdma_mr {
	struct ib_mr ibmr;
	struct pvrdma_object object;
	struct pvrdma_pd *pd;
	struct pvrdma_mr_params params;
	/* Fast registration: the pages wait here until the request is posted (U15). */
	u32 nmapped;
	__le64 mapped[];
};

/**
 * struct pvrdma_notify - how a CQ's completion handler is called
 * @lock: held over the handler, so that calls do not overlap
 * @is_enabled: whether the handler may be called at all
 * @is_armed: a kernel CQ's owner has asked for an event
 * @cpu: where a kernel CQ's handler runs
 * @work: calls it there
 * @refs: the CQ's own, and one for each run of @work that is due
 * @released: completes when the last of those is dropped
 * @wake_work: gives a user CQ the event that PVRDMA_METHOD_WAKE_CQ has asked for
 * @base: the user CQ that this one has joined, and whose handlers it uses; or else NULL
 * @has_parts: another CQ has joined this one, now or earlier
 * @earlier_arms: how many of those in a user CQ's header have had their event; under @lock
 */
struct pvrdma_notify {
	spinlock_t lock; /* guards changes to is_enabled */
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

struct pvrdma_cq {
	struct ib_cq ibcq;
	struct pvrdma_object object;
	u32 nslots;
	struct pvrdma_notify notify;
	struct pvrdma_ulp_cq ulp; /* only for the kernel */
};

struct pvrdma_srq {
	struct ib_srq ibsrq;
	struct pvrdma_object object;
	struct pvrdma_queue_size size;
	u32 limit; /* 0 once reached */
	struct pvrdma_pool pool; /* only for the kernel */
};

struct pvrdma_qp {
	struct ib_qp ibqp;
	struct pvrdma_object object;
	struct pvrdma_cq *send_cq;
	struct pvrdma_cq *recv_cq;
	struct pvrdma_queue_size sq_size;
	struct pvrdma_queue_size rq_size; /* zero with an SRQ */
	bool signal_all;
	bool last_wqe_reached;
	unsigned long pending_events; /* a bit for each ib_event_type that event_work will report */
	struct work_struct event_work;
	struct pvrdma_ulp_qp ulp; /* only for the kernel */

	/* Written under the device's lock. */
	enum ib_qp_state state;
	u32 qkey;
	u16 pkey_index;
	struct rdma_ah_attr path; /* to an RC QP's peer; holds no reference to the GID */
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

/* The pages of a QP's two rings, which follow its header page. */
static inline u32 pvrdma_qp_sq_npages(const struct pvrdma_qp *qp)
{
	return pvrdma_ring_npages(qp->sq_size.nslots, pvrdma_sq_stride(qp->sq_size.max_sge));
}

static inline u32 pvrdma_qp_rq_npages(const struct pvrdma_qp *qp)
{
	return pvrdma_ring_npages(qp->rq_size.nslots, pvrdma_rq_stride(qp->rq_size.max_sge));
}

/* For a kernel CQ that is online, under its lock. */
static inline struct pvrdma_cqe *pvrdma_cq_entry(const struct pvrdma_cq *cq, u32 slot)
{
	return pvrdma_buf_entry(&cq->object.memory.buf, slot * sizeof(struct pvrdma_cqe));
}

/* For a kernel QP that has no receive queue. */
static inline struct pvrdma_pool *pvrdma_qp_pool(struct pvrdma_qp *qp)
{
	return qp->ulp.receives == PVRDMA_RECEIVES_SRQ ? &to_srq(qp->ibqp.srq)->pool :
							 &qp->ulp.gsi_pool;
}

/* The device's handle for an object's owner. */
static inline u32 pvrdma_owner_handle(const struct pvrdma_object *object)
{
	return object->context ? object->context->object.handle : PVRDMA_KERNEL_CONTEXT;
}

/* From any context, for a kernel CQ, SRQ or GSI QP that has failed: see repair.c. */
static inline void pvrdma_request_repair(struct pvrdma_object *object)
{
	WRITE_ONCE(object->needs_repair, true);
	queue_work(object->adapter->dev.wq, &object->adapter->repair_work);
}

static inline void pvrdma_count(struct pvrdma_adapter *adapter, enum pvrdma_counter counter, u64 n)
{
	this_cpu_add(adapter->counters->values[counter], n);
}

static inline void pvrdma_ring_doorbell(struct pvrdma_adapter *adapter, u32 offset, u32 doorbell)
{
	pvrdma_count(adapter, PVRDMA_COUNTER_DOORBELLS, 1);
	pvrdma_uar_ring(&adapter->dev, PVRDMA_UAR_KERNEL_INDEX, offset, doorbell);
}

#endif
