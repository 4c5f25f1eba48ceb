// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "doorbell.h"
#include "qp.h"
#include "trace.h"

static const struct doorbell {
	const char *name;
	uint32_t offset;
	uint32_t bit;
	enum object_kind target;
	enum exit_kind exit;
} doorbells[] = {
	{ "send", PVRDMA_UAR_QP_OFFSET, PVRDMA_UAR_QP_SEND, OBJECT_QP, EXIT_SEND },
	{ "recv", PVRDMA_UAR_QP_OFFSET, PVRDMA_UAR_QP_RECV, OBJECT_QP, EXIT_RECV },
	{ "poll", PVRDMA_UAR_CQ_OFFSET, PVRDMA_UAR_CQ_POLL, OBJECT_CQ, EXIT_POLL },
	{ "arm", PVRDMA_UAR_CQ_OFFSET, PVRDMA_UAR_CQ_ARM, OBJECT_CQ, EXIT_ARM },
	{ "arm_solicited", PVRDMA_UAR_CQ_OFFSET, PVRDMA_UAR_CQ_ARM_SOL, OBJECT_CQ, EXIT_ARM },
	{ "srq_recv", PVRDMA_UAR_SRQ_OFFSET, PVRDMA_UAR_SRQ_RECV, OBJECT_SRQ, EXIT_SRQ_RECV },
};

static const struct doorbell *decode(uint32_t offset, uint32_t value)
{
	for (size_t i = 0; i < ARRAY_SIZE(doorbells); i++)
		if (doorbells[i].offset == offset &&
		    doorbells[i].bit == (value & ~PVRDMA_UAR_HANDLE_MASK))
			return &doorbells[i];
	return NULL;
}

uint32_t doorbell_owner(enum object_kind kind, const void *object)
{
	switch (kind) {
	case OBJECT_QP:
		return ((const struct qp *)object)->pd->context;
	case OBJECT_SRQ:
		return ((const struct srq *)object)->pd->context;
	default:
		return ((const struct cq *)object)->context;
	}
}

/* Only the driver can let anyone reach a page that no user context has. */
uint32_t doorbell_page_owner(const struct device *dev, uint32_t offset)
{
	const struct context *context = dev->uar_owners[offset / PVRDMA_PAGE_SIZE];

	return context ? context->object.handle : KERNEL_CONTEXT;
}

static void ring(const struct doorbell *doorbell, void *object)
{
	switch (doorbell->exit) {
	case EXIT_SEND:
		qp_send_doorbell(object);
		break;
	case EXIT_RECV:
		qp_recv_doorbell(object);
		break;
	case EXIT_SRQ_RECV:
		srq_doorbell(object);
		break;
	case EXIT_POLL:
		cq_poll(object);
		break;
	default:
		cq_arm(object, doorbell->bit == PVRDMA_UAR_CQ_ARM ? CQ_ARMED : CQ_ARMED_SOLICITED);
	}
}

void doorbell_write(struct device *dev, uint32_t offset, uint32_t value)
{
	const struct doorbell *doorbell = decode(offset % PVRDMA_PAGE_SIZE, value);
	uint32_t page = offset / PVRDMA_PAGE_SIZE, handle = value & PVRDMA_UAR_HANDLE_MASK;
	uint32_t context = doorbell_page_owner(dev, offset);
	void *object;

	if (!doorbell) {
		complain_of(dev, context, "%#x at %#x is not a doorbell", value, offset);
		return;
	}
	dev->counters.exits[doorbell->exit]++;
	/* Programs ring on until they learn that the device was reset under them. */
	if (!dev->active || dev->dead)
		return;
	if (page && !dev->uar_owners[page]) {
		complain(dev, "a doorbell on page %u, which no context has", page);
		return;
	}

	dev->counters.doorbells_by_context[context]++;
	trace_doorbell(dev, doorbell->name, handle, context);
	object = object_find(dev, doorbell->target, handle);
	if (!object)
		complain_of(dev, context, "a doorbell for %s %u, which does not exist",
			    object_names[doorbell->target], handle);
	else if (doorbell_owner(doorbell->target, object) == context)
		ring(doorbell, object);
	else
		complain_of(dev, context, "context %u rang for %s %u, which is not its own (U24)",
			    context, object_names[doorbell->target], handle);
}
