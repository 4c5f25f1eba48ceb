// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fault.h"
#include "nic.h"
#include "rx_ring.h"
#include "trace.h"

/* What Linux allows, for a driver that leaves maxNumRxSG 0. */
#define DEFAULT_MAX_BUFFERS 18
#define MAX_BUFFERS 64
/* The value of rqID counts the queues this many times for the data ring. */
#define DATA_RING RX_RINGS

struct rx_buffer {
	struct Vmxnet3_RxDesc descriptor;
	uint32_t index;
	uint32_t ring; /* or DATA_RING */
	uint8_t *host;
	uint32_t used;
};

/* The buffers that a packet would take, and where that would leave the rings. */
struct plan {
	struct rx_queue *queue;
	struct nic_ring rings[RX_RINGS];
	bool skips;
	bool in_ring2;
	uint32_t skipped;
	bool has_empty_packet;
	struct rx_buffer empty_packet;
	uint32_t nbuffers;
	struct rx_buffer buffers[MAX_BUFFERS];
};

void rx_doorbell(struct rx_queue *queue, uint32_t ring, uint32_t value)
{
	if (value >= queue->rings[ring].size) {
		nic_complain(queue->nic, "RXPROD is %u for a ring of %u", value,
			     queue->rings[ring].size);
		return;
	}
	queue->rung[ring] = true;
	queue->doorbells[ring] = value;
}

/* The ring's next descriptor, if the device may use it. */
static bool peek(const struct plan *plan, uint32_t number, struct Vmxnet3_RxDesc *descriptor)
{
	const struct nic_ring *ring = &plan->rings[number];
	const struct rx_queue *queue = plan->queue;
	const struct Vmxnet3_RxDesc *entry = nic_ring_entry(queue->nic, ring, ring->next);

	if (queue->wants_doorbells && ring->next == queue->doorbells[number])
		return false;
	if (BITS_GET(VMXNET3_RXD_GEN, LOAD(entry->word2)) != ring->generation) {
		if (queue->wants_doorbells)
			nic_complain(queue->nic, "RXPROD shows a descriptor that is not armed");
		return false;
	}
	*descriptor = *entry;
	return true;
}

static bool is_body(const struct Vmxnet3_RxDesc *descriptor)
{
	return BITS_GET(VMXNET3_RXD_BTYPE, descriptor->word2) == VMXNET3_RXD_BTYPE_BODY;
}

static uint32_t size_of(const struct rx_buffer *buffer)
{
	return BITS_GET(VMXNET3_RXD_LEN, buffer->descriptor.word2);
}

/* Returns 0 or a queue error. */
static uint32_t check(struct nic *nic, struct rx_buffer *buffer)
{
	const struct Vmxnet3_RxDesc *descriptor = &buffer->descriptor;

	if (descriptor->ext1 ||
	    (descriptor->word2 & ~(VMXNET3_RXD_LEN | VMXNET3_RXD_BTYPE | VMXNET3_RXD_GEN))) {
		nic_complain(nic, "an RX descriptor has stray bits");
		return VMXNET3_ERR_DESC_NOT_SPT;
	}
	if (buffer->ring && !is_body(descriptor)) {
		nic_complain(nic, "a HEAD buffer in ring 2");
		return VMXNET3_ERR_DESC_NOT_SPT;
	}
	if (size_of(buffer) < (is_body(descriptor) ? 1 : VMXNET3_MIN_T0_BUF_SIZE)) {
		nic_complain(nic, "an RX buffer of %u bytes", size_of(buffer));
		return VMXNET3_ERR_SMALL_BUF;
	}
	buffer->host = nic_find(nic, "an RX buffer", descriptor->addr, size_of(buffer), 1);
	return buffer->host ? 0 : VMXNET3_ERR_DESC_NOT_SPT;
}

static bool take(struct plan *plan, uint32_t ring, struct rx_buffer *buffer)
{
	uint32_t error;

	*buffer = (struct rx_buffer){ .index = plan->rings[ring].next, .ring = ring };
	if (!peek(plan, ring, &buffer->descriptor))
		return false;
	error = check(plan->queue->nic, buffer);
	if (error)
		rx_queue_stop(plan->queue, error);
	nic_ring_advance(&plan->rings[ring]);
	return !error;
}

static bool skip_if_due(struct plan *plan, uint32_t ring)
{
	struct rx_buffer unused;

	plan->skipped += plan->skips;
	return !plan->skips || take(plan, ring, &unused);
}

static bool take_head(struct plan *plan, struct rx_buffer *buffer)
{
	while (take(plan, 0, buffer))
		if (!is_body(&buffer->descriptor))
			return true;
	return false;
}

static bool take_body(struct plan *plan, struct rx_buffer *buffer)
{
	struct Vmxnet3_RxDesc next;

	if (!plan->in_ring2) {
		if (peek(plan, 0, &next) && is_body(&next))
			return take(plan, 0, buffer);
		plan->in_ring2 = true;
		if (!skip_if_due(plan, 1))
			return false;
	}
	return take(plan, 1, buffer);
}

/* The descriptor is used up all the same. */
static bool move_to_data_ring(struct plan *plan, const struct delivery *delivery)
{
	const struct rx_queue *queue = plan->queue;
	uint32_t slot_size = queue->conf.rxDataRingDescSize;
	struct rx_buffer *head = &plan->buffers[0];

	if (!queue->nic->settings.rx_data_ring || delivery->length > slot_size || delivery->merged)
		return false;
	head->ring = DATA_RING;
	head->host = nic_at(queue->nic, queue->conf.rxDataRingBasePA + head->index * slot_size,
			    slot_size);
	head->used = delivery->length;
	return true;
}

static bool add_body(struct plan *plan)
{
	uint32_t limit = MIN(plan->queue->nic->misc.maxNumRxSG ?: DEFAULT_MAX_BUFFERS, MAX_BUFFERS);

	if (plan->nbuffers == limit || !take_body(plan, &plan->buffers[plan->nbuffers]))
		return false;
	plan->nbuffers++;
	return true;
}

static bool spread(struct plan *plan, const struct delivery *delivery)
{
	uint32_t left = delivery->length;

	do {
		struct rx_buffer *buffer = &plan->buffers[plan->nbuffers - 1];

		buffer->used = MIN(left, size_of(buffer));
		left -= buffer->used;
	} while (left && add_body(plan));
	if (left)
		return false;

	/* A type 4 completion has no room for the hash, so it cannot be the last. */
	if (delivery->segments && plan->nbuffers == 1)
		return add_body(plan);
	if (plan->queue->nic->settings.empty_completions)
		add_body(plan);
	return true;
}

static bool make_plan(struct plan *plan, const struct delivery *delivery)
{
	const struct nic_settings *settings = &plan->queue->nic->settings;

	plan->skips = settings->skip_descriptors &&
		      plan->queue->packets % settings->skip_descriptors == 0;
	plan->has_empty_packet = settings->empty_completions;
	plan->nbuffers = 1;
	if (!skip_if_due(plan, 0) ||
	    (plan->has_empty_packet && !take_head(plan, &plan->empty_packet)) ||
	    !take_head(plan, &plan->buffers[0]))
		return false;
	return move_to_data_ring(plan, delivery) || spread(plan, delivery);
}

static struct completion completion_of(const struct rx_queue *queue, const struct rx_buffer *buffer,
				       bool first, bool last)
{
	uint32_t ring_id = queue->number + buffer->ring * queue->nic->misc.numRxQueues;

	return (struct completion){ {
		BITS_PUT(VMXNET3_RCD_RXDIDX, buffer->index) | BITS_PUT(VMXNET3_RCD_RQID, ring_id) |
			BITS_PUT(VMXNET3_RCD_SOP, first) | BITS_PUT(VMXNET3_RCD_EOP, last),
		0,
		BITS_PUT(VMXNET3_RCD_LEN, buffer->used),
		BITS_PUT(VMXNET3_RCD_TYPE, VMXNET3_CDTYPE_RXCOMP),
	} };
}

static void complete(const struct plan *plan, const struct delivery *delivery, uint32_t position)
{
	bool first = !position, last = position == plan->nbuffers - 1;
	struct completion completion = completion_of(plan->queue, &plan->buffers[position], first,
						     last);

	for (size_t i = 0; last && i < ARRAY_SIZE(completion.words); i++)
		completion.words[i] |= delivery->last.words[i];
	if (first && delivery->segments) {
		completion.words[0] |= delivery->last.words[0] & VMXNET3_RCD_HDR_INNER;
		completion.words[1] = BITS_PUT(VMXNET3_RCD_SEGCNT, delivery->segments);
		completion.words[3] = BITS_PUT(VMXNET3_RCD_TYPE, VMXNET3_CDTYPE_RXCOMP_LRO) |
				      BITS_PUT(VMXNET3_RCD_MSS, delivery->mss);
	}
	nic_fault_patch_rx(plan->queue, &completion, delivery->length, delivery->merged);
	completions_add(&plan->queue->completions, completion);
}

static void carry_out(const struct plan *plan, const struct delivery *delivery)
{
	struct rx_queue *queue = plan->queue;
	struct nic_counters *counters = &queue->nic->counters;
	const uint8_t *data = delivery->data;

	memcpy(queue->rings, plan->rings, sizeof(queue->rings));
	if (plan->has_empty_packet)
		completions_add(&queue->completions,
				completion_of(queue, &plan->empty_packet, true, true));
	for (uint32_t position = 0; position < plan->nbuffers; position++) {
		const struct rx_buffer *buffer = &plan->buffers[position];

		memcpy(buffer->host, data, buffer->used);
		data += buffer->used;
		complete(plan, delivery, position);
		nic_trace_rx_buffer(queue, buffer->ring == 1 ? 2 : 1, &buffer->descriptor);
		counters->rx_empty += !buffer->used;
	}
	counters->rx_empty += plan->has_empty_packet;
	counters->rx_skipped += plan->skipped;
	counters->rx_data_ring += plan->buffers[0].ring == DATA_RING;
	completions_send(&queue->completions);
}

bool rx_ring_fill(struct rx_queue *queue, const struct delivery *delivery)
{
	struct plan plan = { .queue = queue, .rings = { queue->rings[0], queue->rings[1] } };

	if (!queue->rung[0] || !queue->rung[1]) {
		nic_complain(queue->nic, "a receive mode is set before the first RX doorbells");
		return false;
	}
	if (!make_plan(&plan, delivery) || queue->status.stopped)
		return false;
	carry_out(&plan, delivery);
	return true;
}
