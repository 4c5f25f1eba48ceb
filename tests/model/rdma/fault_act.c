// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The faults that happen as soon as they are ordered. */

#include "device.h"
#include "qp.h"

enum ring_name {
	NO_RING,
	SEND_RING,
	RECEIVE_RING,
	SHARED_RING,
	COMPLETION_RING,
	ASYNC_RING,
	NOTIFY_RING,
};

const char *const fault_ring_names[] = {
	[NO_RING] = "",		  [SEND_RING] = "sq",
	[RECEIVE_RING] = "rq",	  [SHARED_RING] = "srq",
	[COMPLETION_RING] = "cq", [ASYNC_RING] = "async",
	[NOTIFY_RING] = "notify", NULL,
};

static struct ring *find_ring(struct device *dev, const struct order *order)
{
	struct srq *srq = object_find(dev, OBJECT_SRQ, order->handle);
	struct qp *qp = object_find(dev, OBJECT_QP, order->handle);
	struct cq *cq = object_find(dev, OBJECT_CQ, order->handle);

	switch (order->ring) {
	case SEND_RING:
		return qp ? &qp->sq.ring : NULL;
	case RECEIVE_RING:
		return qp && !qp->srq ? &qp->rq.ring : NULL;
	case SHARED_RING:
		return srq ? &srq->wq.ring : NULL;
	case COMPLETION_RING:
		return cq ? &cq->ring : NULL;
	case ASYNC_RING:
		return &dev->async.ring;
	case NOTIFY_RING:
		return &dev->notifications.ring;
	default:
		return NULL;
	}
}

static const char *corrupt_index(struct device *dev, const struct order *order)
{
	struct ring *ring = find_ring(dev, order);

	if (!ring)
		return failure("there is no such ring");
	ring_corrupt(ring, order->value);
	dev->faults.excused = true;
	return NULL;
}

static const char *forge_cqe(struct device *dev, const struct order *order)
{
	struct cq *cq = object_find(dev, OBJECT_CQ, order->handle);

	if (!cq)
		return failure("there is no cq %u", order->handle);
	cq_complete(cq, NULL, &(struct pvrdma_cqe){ .qp = order->value }, true);
	return NULL;
}

/* A queue that is reported as failed stops working, so that a driver has to replace it. */
static void raise_event(struct device *dev, uint32_t type, uint32_t info)
{
	struct cq *cq = object_find(dev, OBJECT_CQ, info);
	struct qp *qp = object_find(dev, OBJECT_QP, info);

	if (type == PVRDMA_EVENT_CQ_ERR && cq)
		cq_break(cq, "was ordered to fail");
	else
		event_raise(dev, type, info);

	if (type == PVRDMA_EVENT_QP_FATAL && qp)
		qp_enter(qp, PVRDMA_QPS_ERR);
	dev->faults.excused |= type == PVRDMA_EVENT_DEVICE_FATAL;
}

static const char *act_on_active_device(struct device *dev, const struct order *order)
{
	switch (order->terms.kind) {
	case FAULT_CORRUPT_INDEX:
		return corrupt_index(dev, order);
	case FAULT_CQE:
		return forge_cqe(dev, order);
	case FAULT_EVENT:
		raise_event(dev, order->event, order->handle);
		break;
	case FAULT_NOTIFY:
		for (uint32_t i = 0; i < order->terms.count; i++)
			event_notify_cq(dev, order->handle);
		break;
	case FAULT_QUIESCE:
		dev->quiesced = true;
		break;
	case FAULT_FATAL:
		dev->dead = true;
		raise_event(dev, PVRDMA_EVENT_DEVICE_FATAL, 0);
		break;
	}
	return NULL;
}

const char *fault_act(struct device *dev, const struct order *order)
{
	uint32_t causes = order->subject < PVRDMA_MAX_INTERRUPTS ? 1 << order->subject : ALL_CAUSES;

	switch (order->terms.kind) {
	case FAULT_INTERRUPT:
		irq_raise(dev, causes);
		return NULL;
	case FAULT_HOLD_INTERRUPTS:
		dev->faults.held_causes |= causes;
		dev->faults.excused |= causes & PVRDMA_INTR_CAUSE_RESPONSE;
		return NULL;
	case FAULT_VANISH:
		device_reset(dev);
		dev->function.vanished = true;
		dev->faults.excused = true;
		return NULL;
	case FAULT_EXCUSE:
		dev->faults.excused = order->value;
		return NULL;
	default:
		if (!dev->active)
			return failure("the device is not active");
		return act_on_active_device(dev, order);
	}
}
