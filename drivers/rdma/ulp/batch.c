// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Lets the posts of successive completion handlers share their doorbells.
 *
 * In a pass over a CQ (see poll.c), the RDMA core polls for up to 16 completions and then calls the
 * handler of each. Handlers often post, usually to the same few queues, and each doorbell costs a
 * VM exit. So the poll opens a batch on its CPU. While the batch is open, the posts of the polling
 * task only record their doorbells in it. The batch is closed, and each distinct doorbell is rung
 * once, when the RDMA core has called the last handler and comes back to poll or arm.
 *
 * It is not known whether the device lets a doorbell be delayed or skipped (U7). The driver assumes
 * only that it may be delayed: a post still publishes its tail at once, and a doorbell always
 * follows.
 *
 * A waiting doorbell is just a value to write, and holds no reference to its queue. Every waiting
 * doorbell is therefore rung before a command can change or destroy a kernel queue.
 */

#include "compat/compat.h"
#include "rdma/pvrdma.h"

/* One poll of the RDMA core returns up to 16 completions, and a handler usually posts to one QP. */
#define PVRDMA_BATCH_MAX_QUEUES 16
#define PVRDMA_BATCH_BACKOFF_MS 100

/* A write to the kernel's doorbell page that has yet to be made. */
struct pvrdma_doorbell {
	u32 offset;
	u32 value;
};

/**
 * struct pvrdma_doorbell_set - waiting doorbells, with no duplicates
 * @count: how many entries of @doorbells are in use
 * @doorbells: the doorbells, in the order in which they were first added
 */
struct pvrdma_doorbell_set {
	u32 count;
	struct pvrdma_doorbell doorbells[PVRDMA_BATCH_MAX_QUEUES];
};

/**
 * struct pvrdma_batch - the doorbells that wait on one CPU
 * @adapter: the adapter that the doorbells are for
 * @cpu: the CPU that this batch belongs to
 * @sleep_work: closes the batch if a handler sleeps, since the handler may be waiting for the
 *	effect of its own post. This work is queued to the same pool of workers that runs the
 *	handler. That pool starts it only when the handler's worker has blocked or finished, so no
 *	timer is needed.
 * @lock: guards @task, @may_sleep, @backoff_end, @receives and @sends. It is held while doorbells
 *	are written, so another CPU that takes it knows that those writes have been made.
 * @task: the task that runs the handlers, or NULL if the batch is closed. A pass that interrupts or
 *	preempts another pass closes the other's batch. The pointer is also read without @lock, and
 *	is never dereferenced.
 * @may_sleep: whether @task can sleep, and so needs @sleep_work
 * @backoff_end: until this time, in 64-bit jiffies, receive doorbells do not wait on this CPU
 * @receives: the waiting doorbells of receive queues and SRQs
 * @sends: the waiting doorbells of send queues
 */
struct pvrdma_batch {
	struct pvrdma_adapter *adapter;
	int cpu;
	struct work_struct sleep_work;

	spinlock_t lock; /* guards task, may_sleep, backoff_end, receives and sends */
	const struct task_struct *task;
	bool may_sleep;
	u64 backoff_end;
	struct pvrdma_doorbell_set receives;
	struct pvrdma_doorbell_set sends;
};

static bool pvrdma_doorbell_set_add(struct pvrdma_doorbell_set *set,
				    const struct pvrdma_work_ring *ring)
{
	struct pvrdma_doorbell doorbell = { ring->doorbell_offset, ring->doorbell };

	for (u32 i = 0; i < set->count; i++) {
		if (!memcmp(&set->doorbells[i], &doorbell, sizeof(doorbell)))
			return true;
	}
	if (set->count == ARRAY_SIZE(set->doorbells))
		return false;

	set->doorbells[set->count++] = doorbell;
	return true;
}

static void pvrdma_batch_ring_set(struct pvrdma_batch *batch, struct pvrdma_doorbell_set *set)
{
	lockdep_assert_held(&batch->lock);

	if (!set->count)
		return;

	for (u32 i = 0; i < set->count; i++)
		pvrdma_ring_doorbell(batch->adapter, set->doorbells[i].offset,
				     set->doorbells[i].value);
	set->count = 0;

	/*
	 * A CPU that finds our bit of with_receives clear, or the batch closed, does not take the
	 * lock and assumes that the doorbells have been rung. So the doorbells must be written
	 * before either of those stores.
	 */
	wmb();
	if (set == &batch->receives)
		cpumask_clear_cpu(batch->cpu, &batch->adapter->batches.with_receives);
}

/* May be called from any CPU. A closed batch has no doorbells, so it is skipped without locking. */
static void pvrdma_batch_ring_and_close(struct pvrdma_batch *batch)
{
	unsigned long flags;

	if (!READ_ONCE(batch->task))
		return;

	spin_lock_irqsave(&batch->lock, flags);
	pvrdma_batch_ring_set(batch, &batch->receives);
	pvrdma_batch_ring_set(batch, &batch->sends);
	WRITE_ONCE(batch->task, NULL);
	spin_unlock_irqrestore(&batch->lock, flags);
}

static void pvrdma_batch_sleep_work(struct work_struct *work)
{
	pvrdma_batch_ring_and_close(container_of(work, struct pvrdma_batch, sleep_work));
}

void pvrdma_batch_open(struct pvrdma_adapter *adapter, bool may_sleep)
{
	struct pvrdma_batch *batch = raw_cpu_ptr(adapter->batches.by_cpu);
	unsigned long flags;

	spin_lock_irqsave(&batch->lock, flags);
	WRITE_ONCE(batch->task, current);
	batch->may_sleep = may_sleep;
	spin_unlock_irqrestore(&batch->lock, flags);
}

void pvrdma_batch_close(struct pvrdma_adapter *adapter)
{
	pvrdma_batch_ring_and_close(raw_cpu_ptr(adapter->batches.by_cpu));
}

static bool pvrdma_batch_add_receive(struct pvrdma_batch *batch,
				     const struct pvrdma_work_ring *ring)
{
	if (time_before64(get_jiffies_64(), batch->backoff_end))
		return false;

	if (!batch->receives.count)
		cpumask_set_cpu(batch->cpu, &batch->adapter->batches.with_receives);
	return pvrdma_doorbell_set_add(&batch->receives, ring);
}

bool pvrdma_batch_add(const struct pvrdma_work_ring *ring)
{
	struct pvrdma_batches *batches = &ring->adapter->batches;
	struct pvrdma_batch *batch = raw_cpu_ptr(batches->by_cpu);
	bool is_added = false;
	unsigned long flags;

	if (READ_ONCE(batch->task) != current)
		return false;

	spin_lock_irqsave(&batch->lock, flags);
	if (batch->task == current)
		is_added = ring->is_send ? pvrdma_doorbell_set_add(&batch->sends, ring) :
					   pvrdma_batch_add_receive(batch, ring);
	if (is_added && batch->may_sleep)
		queue_work_on(batch->cpu, batches->wq, &batch->sleep_work);
	spin_unlock_irqrestore(&batch->lock, flags);
	return is_added;
}

void pvrdma_batches_ring_receives(struct pvrdma_adapter *adapter)
{
	unsigned long flags;
	int cpu;

	for_each_cpu(cpu, &adapter->batches.with_receives) {
		struct pvrdma_batch *batch = per_cpu_ptr(adapter->batches.by_cpu, cpu);

		spin_lock_irqsave(&batch->lock, flags);
		pvrdma_batch_ring_set(batch, &batch->receives);
		/*
		 * Stop the other CPU from batching its receives for a while. Otherwise busy CPUs
		 * would keep waiting, on this lock, for each other's VM exits.
		 */
		if (cpu != raw_smp_processor_id())
			batch->backoff_end = get_jiffies_64() +
					     msecs_to_jiffies(PVRDMA_BATCH_BACKOFF_MS);
		spin_unlock_irqrestore(&batch->lock, flags);
	}
}

void pvrdma_batches_ring_all(struct pvrdma_adapter *adapter)
{
	int cpu;

	for_each_possible_cpu(cpu)
		pvrdma_batch_ring_and_close(per_cpu_ptr(adapter->batches.by_cpu, cpu));
}

int pvrdma_batches_alloc(struct pvrdma_adapter *adapter)
{
	struct pvrdma_batches *batches = &adapter->batches;
	int cpu;

	batches->by_cpu = alloc_percpu(struct pvrdma_batch);
	if (!batches->by_cpu)
		return -ENOMEM;

	batches->wq = alloc_workqueue("pvrdma_batch", WQ_PERCPU | WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	if (!batches->wq) {
		free_percpu(batches->by_cpu);
		return -ENOMEM;
	}

	for_each_possible_cpu(cpu) {
		struct pvrdma_batch *batch = per_cpu_ptr(batches->by_cpu, cpu);

		batch->adapter = adapter;
		batch->cpu = cpu;
		INIT_WORK(&batch->sleep_work, pvrdma_batch_sleep_work);
		spin_lock_init(&batch->lock);
	}
	return 0;
}

void pvrdma_batches_free(struct pvrdma_adapter *adapter)
{
	destroy_workqueue(adapter->batches.wq);
	free_percpu(adapter->batches.by_cpu);
}
