// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/log.h"
#include "fault.h"
#include "nic.h"
#include "status.h"
#include "tx_ring.h"

#define ANY UINT32_MAX

/* Which of a packet's completions an order is for. */
enum place {
	PLACE_ANY,
	PLACE_FIRST,
	PLACE_LAST,
	PLACE_MERGED,
};

/* docs/model-ethernet.md says which members each kind uses. */
struct nic_order {
	struct terms terms;
	uint32_t ours_only;
	uint32_t queue;
	uint32_t value;
	uint32_t frame_length;
	uint32_t on;
	struct completion mask;
	struct completion bits;
};

/* What is happening, for an order to be held against. */
struct occasion {
	bool ours;
	uint32_t first_queue;
	uint32_t nqueues;
	uint32_t frame_length;
	uint32_t places; /* a bit for each that fits, besides PLACE_ANY */
};

static const char *const kind_names[] = {
	[NIC_FAULT_REFUSE_ACTIVATE] = "refuse_activate",
	[NIC_FAULT_NO_INTERRUPTS] = "no_interrupts",
	[NIC_FAULT_HANG] = "hang",
	[NIC_FAULT_TX_ERROR] = "tx_error",
	[NIC_FAULT_RX_ERROR] = "rx_error",
	[NIC_FAULT_CORRUPT_FRAME] = "corrupt_frame",
	[NIC_FAULT_BAD_FRAME] = "bad_frame",
	[NIC_FAULT_PATCH_TX] = "patch_tx",
	[NIC_FAULT_PATCH_RX] = "patch_rx",
	[NIC_FAULT_EVENT] = "event",
	[NIC_FAULT_INTERRUPT] = "interrupt",
	[NIC_FAULT_COUNT] = "count",
	[NIC_FAULTS] = NULL,
};

static const char *const place_names[] = {
	[PLACE_ANY] = "any",
	[PLACE_FIRST] = "first",
	[PLACE_LAST] = "last",
	[PLACE_MERGED] = "merged",
	NULL,
};

#define TERM(name, member, names) \
	{ name, offsetof(struct nic_order, terms.member), sizeof(uint32_t), names }

static const struct field order_fields[] = {
	TERM("fault", kind, kind_names),
	TERM("skip", skip, NULL),
	TERM("count", count, NULL),
	NAMED_FIELD(struct nic_order, on, place_names),
	FIELD(struct nic_order, ours_only),
	FIELD(struct nic_order, queue),
	FIELD(struct nic_order, value),
	FIELD(struct nic_order, frame_length),
	{},
};

static const struct completion_field {
	const char *name;
	uint32_t word;
	uint32_t mask;
} completion_fields[] = {
	{ "txdIdx", 0, VMXNET3_TCD_TXDIDX },   { "rxdIdx", 0, VMXNET3_RCD_RXDIDX },
	{ "inner", 0, VMXNET3_RCD_HDR_INNER }, { "eop", 0, VMXNET3_RCD_EOP },
	{ "sop", 0, VMXNET3_RCD_SOP },	       { "rqID", 0, VMXNET3_RCD_RQID },
	{ "rssType", 0, VMXNET3_RCD_RSSTYPE }, { "cnc", 0, VMXNET3_RCD_CNC },
	{ "rssHash", 1, UINT32_MAX },	       { "segCnt", 1, VMXNET3_RCD_SEGCNT },
	{ "len", 2, VMXNET3_RCD_LEN },	       { "err", 2, VMXNET3_RCD_ERR },
	{ "ts", 2, VMXNET3_RCD_TS },	       { "tci", 2, VMXNET3_RCD_TCI },
	{ "mss", 3, VMXNET3_RCD_MSS },	       { "tuc", 3, VMXNET3_RCD_TUC },
	{ "udp", 3, VMXNET3_RCD_UDP },	       { "tcp", 3, VMXNET3_RCD_TCP },
	{ "ipc", 3, VMXNET3_RCD_IPC },	       { "v6", 3, VMXNET3_RCD_V6 },
	{ "v4", 3, VMXNET3_RCD_V4 },	       { "frg", 3, VMXNET3_RCD_FRG },
	{ "fcs", 3, VMXNET3_RCD_FCS },	       { "type", 3, VMXNET3_RCD_TYPE },
};

static bool parse_patch(struct nic_order *order, const char *name, json_object *value)
{
	uint64_t number = json_object_get_uint64(value);

	for (size_t i = 0; i < ARRAY_SIZE(completion_fields); i++) {
		const struct completion_field *field = &completion_fields[i];

		if (strcmp(field->name, name))
			continue;
		order->mask.words[field->word] |= field->mask;
		order->bits.words[field->word] |= BITS_PUT(field->mask, number);
		return number <= BITS_GET(field->mask, UINT32_MAX);
	}
	return false;
}

static const char *parse(struct nic_order *order, json_object *arguments)
{
	*order = (struct nic_order){
		.terms = { .kind = NIC_FAULTS, .count = 1 },
		.queue = ANY,
		.value = ANY,
		.frame_length = ANY,
	};
	json_object_object_foreach(arguments, name, value) {
		const struct field *field = field_find(order_fields, name);

		if (!strcmp(name, "counter"))
			continue;
		if (!(field ? field_parse(field, order, value) : parse_patch(order, name, value)))
			return failure("an order cannot have %s = %s", name,
				       json_object_to_json_string(value));
	}
	if (order->queue != ANY && order->queue >= MAX_QUEUES)
		return failure("there is no queue %u", order->queue);
	return order->terms.kind == NIC_FAULTS ? failure("an order must name its \"fault\"") : NULL;
}

static bool applies(const struct terms *terms, const void *context)
{
	const struct nic_order *order = container_of(terms, struct nic_order, terms);
	const struct occasion *occasion = context;

	return (occasion->ours || !order->ours_only) &&
	       (order->queue == ANY || order->queue - occasion->first_queue < occasion->nqueues) &&
	       (order->frame_length == ANY || order->frame_length == occasion->frame_length) &&
	       (order->on == PLACE_ANY || (occasion->places & 1 << order->on));
}

static bool strikes(struct nic *nic, enum nic_fault kind, struct occasion occasion,
		    struct nic_order *order)
{
	occasion.ours = nic->ours;
	return orders_strike(&nic->orders, kind, applies, &occasion, &order->terms);
}

static uint32_t or_default(uint32_t value, uint32_t fallback)
{
	return value == ANY ? fallback : value;
}

bool nic_fault_refuses_activation(struct nic *nic)
{
	struct nic_order order;

	return strikes(nic, NIC_FAULT_REFUSE_ACTIVATE, (struct occasion){}, &order);
}

static void disable_if_ordered(struct nic *nic, enum nic_fault kind)
{
	uint32_t nqueues = kind == NIC_FAULT_RX_ERROR ? nic->misc.numRxQueues :
							nic->misc.numTxQueues;
	struct occasion occasion = { .nqueues = nqueues };
	uint32_t queue, error;
	struct nic_order order;

	if (!strikes(nic, kind, occasion, &order))
		return;
	queue = or_default(order.queue, 0);
	error = or_default(order.value, VMXNET3_ERR_STRESS);
	if (kind == NIC_FAULT_NO_INTERRUPTS)
		nic->intr.muted = true;
	else if (kind == NIC_FAULT_TX_ERROR)
		tx_queue_stop(&nic->tx[queue], error);
	else if (kind == NIC_FAULT_RX_ERROR)
		rx_queue_stop(&nic->rx[queue], error);
	else
		for (queue = 0; queue < nqueues; queue++)
			nic->tx[queue].hung |= or_default(order.queue, queue) == queue;
}

void nic_fault_disable(struct nic *nic)
{
	for (int kind = NIC_FAULT_NO_INTERRUPTS; kind <= NIC_FAULT_RX_ERROR; kind++)
		disable_if_ordered(nic, kind);
}

bool nic_fault_strikes_frame(struct rx_queue *queue, enum nic_fault kind, uint32_t frame_length)
{
	struct occasion occasion = { .first_queue = queue->number,
				     .nqueues = 1,
				     .frame_length = frame_length };
	struct nic_order order;

	return strikes(queue->nic, kind, occasion, &order);
}

static void patch(struct nic *nic, enum nic_fault kind, struct occasion occasion,
		  struct completion *completion)
{
	struct nic_order order;

	occasion.nqueues = 1;
	if (!strikes(nic, kind, occasion, &order))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(completion->words); i++)
		completion->words[i] = (completion->words[i] & ~order.mask.words[i]) |
				       order.bits.words[i];
}

void nic_fault_patch_tx(struct tx_queue *queue, struct completion *completion,
			uint32_t frame_length)
{
	struct occasion occasion = { .first_queue = queue->number, .frame_length = frame_length };

	patch(queue->nic, NIC_FAULT_PATCH_TX, occasion, completion);
}

void nic_fault_patch_rx(struct rx_queue *queue, struct completion *completion,
			uint32_t frame_length, bool merged)
{
	bool first = completion->words[0] & VMXNET3_RCD_SOP;
	bool last = completion->words[0] & VMXNET3_RCD_EOP;
	struct occasion occasion = {
		.first_queue = queue->number,
		.frame_length = frame_length,
		.places = first << PLACE_FIRST | last << PLACE_LAST |
			  (first && merged) << PLACE_MERGED,
	};

	patch(queue->nic, NIC_FAULT_PATCH_RX, occasion, completion);
}

static const char *add_to_counter(struct nic *nic, const struct nic_order *order, const char *name)
{
	const struct field *tx = field_find(tx_stats_fields, name),
			   *rx = field_find(rx_stats_fields, name);
	uint32_t queue = or_default(order->queue, 0);
	char *stats = tx ? (char *)&nic->tx[queue].stats : (char *)&nic->rx[queue].stats;

	if (!tx && !rx)
		return failure("the device has no counter \"%s\"", name);
	*(__le64 *)(stats + (tx ?: rx)->offset) += or_default(order->value, 1);
	return NULL;
}

static const char *signal_driver(struct nic *nic, const struct nic_order *order)
{
	uint32_t value = or_default(order->value, 0);

	if (!nic_is_running(nic))
		return failure("the device is not active");
	if (order->terms.kind == NIC_FAULT_EVENT)
		intr_post_events(nic, value);
	else if (value < nic->intr.conf.numIntrs)
		intr_raise(nic, value);
	else
		return failure("there is no interrupt index %u", value);
	return NULL;
}

const char *nic_fault_inject(struct nic *nic, json_object *arguments)
{
	struct nic_order order;
	const char *problem = parse(&order, arguments);
	enum nic_fault kind = order.terms.kind;

	if (problem)
		return problem;
	log_note(&nic->function, "ordered: %s", json_object_to_json_string(arguments));
	if (kind == NIC_FAULT_COUNT)
		return add_to_counter(nic, &order, get_string(arguments, "counter") ?: "");
	if (kind == NIC_FAULT_EVENT || kind == NIC_FAULT_INTERRUPT)
		return signal_driver(nic, &order);

	orders_add(&nic->orders, &order.terms, sizeof(order));
	if (nic->active && kind >= NIC_FAULT_NO_INTERRUPTS && kind <= NIC_FAULT_RX_ERROR)
		disable_if_ordered(nic, kind);
	return NULL;
}

void nic_fault_clear(struct nic *nic, json_object *unspent)
{
	orders_list_unspent(&nic->orders, kind_names, unspent);
	orders_withdraw(&nic->orders);
	nic->intr.muted = false;
	intr_send_pending(nic);
	for (struct tx_queue *queue = nic->tx; queue < nic->tx + MAX_QUEUES; queue++) {
		if (queue->hung) {
			queue->hung = false;
			tx_ring_drain(queue);
		}
	}
}
