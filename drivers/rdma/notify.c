// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Calls CQs' completion handlers.
 *
 * No way is known to steer a CQ to an interrupt of its own (U19), so all CQs share one, and
 * completion vectors are made in software: a kernel CQ's handler runs on the CPU that its vector
 * stands for. If the interrupt arrives on another CPU, a BH workqueue moves the call there.
 *
 * Two functions call a handler:
 *
 * - pvrdma_cq_call_handler() gives every completion event of a kernel CQ. It also gives the events
 *   of a dead user CQ, such as the one after a reset, which come through pvrdma_cq_notify_later().
 *   It never touches a user CQ's header page.
 * - pvrdma_user_cq_answer_arm() gives a user CQ's events for the device's notifications and for
 *   PVRDMA_METHOD_WAKE_CQ. It also uses up the arm that the provider recorded in the header page.
 */

#include <linux/sched/isolation.h>

#include "compat/mm.h"
#include "rdma/notify.h"

/*
 * On PREEMPT_RT the interrupt's real-time thread calls the handler for each notification itself. A
 * BH workqueue would move the call to ksoftirqd, where a second run of irq_poll can preempt the
 * first and corrupt irq_poll's list.
 */
#define PVRDMA_STEERS_HANDLERS (!IS_ENABLED(CONFIG_PREEMPT_RT))

#define PVRDMA_WAKE_DELAY_MS 1

/*
 * Calls a kernel CQ's handler only if the CQ is armed, which drops stray events. Calls a user CQ's
 * handler in any case, since an application arms its CQ with no system call.
 */
static void pvrdma_cq_call_handler(struct pvrdma_cq *cq)
{
	struct pvrdma_notify *notify = &cq->notify;
	unsigned long flags;

	spin_lock_irqsave(&notify->lock, flags);
	if (cq->ibcq.comp_handler && notify->is_enabled &&
	    (cq->object.context || atomic_xchg(&notify->is_armed, false)))
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	spin_unlock_irqrestore(&notify->lock, flags);
}

static void pvrdma_notify_put(struct pvrdma_notify *notify)
{
	if (refcount_dec_and_test(&notify->refs))
		complete(&notify->released);
}

static void pvrdma_cq_notify_work(struct work_struct *work)
{
	struct pvrdma_cq *cq = container_of(work, struct pvrdma_cq, notify.work);

	pvrdma_cq_call_handler(cq);
	pvrdma_notify_put(&cq->notify);
}

void pvrdma_cq_notify_later(struct pvrdma_cq *cq)
{
	/* No CPU goes offline while preemption is off. */
	int this_cpu = get_cpu();
	int cpu = cpu_online(cq->notify.cpu) ? cq->notify.cpu : this_cpu;
	bool is_queued;

	refcount_inc(&cq->notify.refs);
	is_queued = queue_work_on(cpu, cq->object.adapter->notify_wq, &cq->notify.work);
	put_cpu();
	if (!is_queued)
		pvrdma_notify_put(&cq->notify);
}

/*
 * Uses up one of the arms that the provider has recorded in the CQ's header page, oldest first.
 * Returns false if every arm has already had its event. See &struct pvrdma_queue_header.
 */
static bool pvrdma_user_cq_spend_arm(struct pvrdma_cq *cq)
{
	struct sg_table pages = compat_umem_sgt(cq->object.memory.umems[0]);
	struct pvrdma_queue_header *header = kmap_local_page(sg_page(pages.sgl));
	bool was_armed = true;

	lockdep_assert_held(&cq->notify.lock);

	if (READ_ONCE(header->earlier_arms) != cq->notify.earlier_arms)
		cq->notify.earlier_arms++;
	else
		was_armed = READ_ONCE(header->arm) && xchg(&header->arm, 0);
	kunmap_local(header);
	return was_armed;
}

/*
 * Uses up a recorded arm and calls a user CQ's handler. If no arm is recorded, the handler is still
 * called unless @only_if_armed is set, because not every provider records its arms.
 *
 * The header page is left alone while the CQ is not enabled. Either the CQ has had no QP yet, and
 * must keep its arm for the first one, or it is being destroyed, and may have lost its pages.
 */
static void pvrdma_user_cq_answer_arm(struct pvrdma_cq *cq, bool only_if_armed)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->notify.lock, flags);
	if (cq->notify.is_enabled && (pvrdma_user_cq_spend_arm(cq) || !only_if_armed) &&
	    cq->ibcq.comp_handler)
		cq->ibcq.comp_handler(&cq->ibcq, cq->ibcq.cq_context);
	spin_unlock_irqrestore(&cq->notify.lock, flags);
}

/* Each part of a grown CQ is armed on the device, but one arm must give only one event. */
static void pvrdma_user_cq_notified(struct pvrdma_cq *cq)
{
	struct pvrdma_cq *base = pvrdma_cq_base(cq);
	bool only_if_armed = READ_ONCE(base->notify.has_parts);

	pvrdma_user_cq_answer_arm(base, only_if_armed);
}

static void pvrdma_cq_wake_work(struct work_struct *work)
{
	struct pvrdma_cq *cq = container_of(work, struct pvrdma_cq, notify.wake_work.work);
	const bool only_if_armed = true;

	pvrdma_user_cq_answer_arm(cq, only_if_armed);
}

void pvrdma_cq_wake(struct pvrdma_cq *cq)
{
	schedule_delayed_work(&cq->notify.wake_work, msecs_to_jiffies(PVRDMA_WAKE_DELAY_MS));
}

void pvrdma_cq_notified(struct pvrdma_dev *dev, u32 handle)
{
	struct pvrdma_object *object;
	struct pvrdma_cq *cq;

	object = pvrdma_table_find_live(dev_to_adapter(dev), PVRDMA_KIND_CQ, handle);
	if (!object)
		return;

	cq = container_of(object, struct pvrdma_cq, object);
	WRITE_ONCE(cq->ulp.is_event_due, false);
	if (object->context)
		pvrdma_user_cq_notified(cq);
	else if (!PVRDMA_STEERS_HANDLERS || cq->notify.cpu == raw_smp_processor_id())
		pvrdma_cq_call_handler(cq);
	else
		pvrdma_cq_notify_later(cq);
}

void pvrdma_cq_notifications_lost(struct pvrdma_dev *dev)
{
	struct pvrdma_object *object;
	unsigned long handle;

	xa_for_each(&dev_to_adapter(dev)->tables[PVRDMA_KIND_CQ].by_handle, handle, object)
		pvrdma_cq_notified(dev, handle);
}

static void pvrdma_cq_notify_set_enabled(struct pvrdma_cq *cq, bool is_enabled)
{
	spin_lock_irq(&cq->notify.lock);
	WRITE_ONCE(cq->notify.is_enabled, is_enabled);
	spin_unlock_irq(&cq->notify.lock);
}

void pvrdma_cq_notify_enable(struct pvrdma_cq *cq)
{
	pvrdma_cq_notify_set_enabled(cq, true);
}

void pvrdma_cq_notify_disable(struct pvrdma_cq *cq)
{
	pvrdma_cq_notify_set_enabled(cq, false);
}

static bool pvrdma_cpu_is_isolated(int cpu)
{
	return !housekeeping_cpu(cpu, HK_TYPE_DOMAIN) || !housekeeping_cpu(cpu, HK_TYPE_TICK) ||
	       !housekeeping_cpu(cpu, HK_TYPE_MANAGED_IRQ);
}

/* Assigns completion vectors in turn to the CPUs that are not isolated, nearest to @node first. */
static int pvrdma_vector_cpu(u32 comp_vector, int node)
{
	u32 nusable = 0, nskipped = 0;
	int cpu;

	for_each_online_cpu(cpu)
		nusable += !pvrdma_cpu_is_isolated(cpu);

	for (u32 i = 0; nusable && i < num_online_cpus(); i++) {
		cpu = cpumask_local_spread(i, node);
		if (!pvrdma_cpu_is_isolated(cpu) && nskipped++ == comp_vector % nusable)
			return cpu;
	}
	return cpumask_local_spread(comp_vector, node);
}

void pvrdma_cq_notify_init(struct pvrdma_cq *cq, u32 comp_vector)
{
	cq->notify.cpu = pvrdma_vector_cpu(comp_vector, dev_to_node(cq->ibcq.device->dev.parent));
	spin_lock_init(&cq->notify.lock);
	INIT_WORK(&cq->notify.work, pvrdma_cq_notify_work);
	INIT_DELAYED_WORK(&cq->notify.wake_work, pvrdma_cq_wake_work);
	refcount_set(&cq->notify.refs, 1);
	init_completion(&cq->notify.released);
}

/*
 * This waits on a reference count instead of flushing the work. Storage ULPs destroy CQs from
 * WQ_MEM_RECLAIM workqueues, which are not allowed to flush a BH workqueue.
 */
void pvrdma_cq_notify_cleanup(struct pvrdma_cq *cq)
{
	pvrdma_notify_put(&cq->notify);
	wait_for_completion(&cq->notify.released);
}
