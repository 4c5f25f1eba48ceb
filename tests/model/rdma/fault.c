// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "send.h"

static const char *const kind_names[] = {
	[FAULT_REFUSE] = "refuse",
	[FAULT_REFUSE_IN_REPLY] = "refuse_in_reply",
	[FAULT_DELAY_REPLY] = "delay_reply",
	[FAULT_LOSE_REPLY] = "lose_reply",
	[FAULT_BAD_HANDLE] = "bad_handle",
	[FAULT_DUPLICATE_HANDLE] = "duplicate_handle",
	[FAULT_PATCH_REPLY] = "patch_reply",
	[FAULT_REFUSE_ACTIVATE] = "refuse_activate",
	[FAULT_REFUSE_UNQUIESCE] = "refuse_unquiesce",
	[FAULT_DROP_INTERRUPT] = "drop_interrupt",
	[FAULT_CORRUPT_DATA] = "corrupt_data",
	[FAULT_DROP_DATA] = "drop_data",
	[FAULT_POSTPONE_CQE] = "postpone_cqe",
	[FAULT_INTERRUPT] = "interrupt",
	[FAULT_HOLD_INTERRUPTS] = "hold_interrupts",
	[FAULT_EVENT] = "event",
	[FAULT_NOTIFY] = "notify",
	[FAULT_CQE] = "cqe",
	[FAULT_CORRUPT_INDEX] = "corrupt_index",
	[FAULT_QUIESCE] = "quiesce",
	[FAULT_FATAL] = "fatal",
	[FAULT_VANISH] = "vanish",
	[FAULT_EXCUSE] = "excuse",
	[FAULT_KINDS] = NULL,
};

static const char *const cause_names[] = {
	[PVRDMA_INTR_VECTOR_RESPONSE] = "response",
	[PVRDMA_INTR_VECTOR_ASYNC] = "async",
	[PVRDMA_INTR_VECTOR_CQ] = "cq",
	NULL,
};

#define CHOICE(name, member, names) \
	{ name, offsetof(struct order, member), sizeof(uint32_t), names }

static const struct field order_fields[] = {
	CHOICE("fault", terms.kind, kind_names),
	CHOICE("on", subject, command_names),
	CHOICE("opcode", subject, opcode_names),
	CHOICE("cause", subject, cause_names),
	CHOICE("ring", ring, fault_ring_names),
	CHOICE("skip", terms.skip, NULL),
	CHOICE("count", terms.count, NULL),
	FIELD(struct order, fatal),
	FIELD(struct order, delay_ms),
	FIELD(struct order, event),
	FIELD(struct order, handle),
	FIELD(struct order, offset),
	FIELD(struct order, value),
	{},
};

static const char *parse(struct order *order, json_object *arguments)
{
	*order = (struct order){
		.terms = { .kind = FAULT_KINDS, .count = 1 },
		.subject = ANY_SUBJECT,
		.value = UINT32_MAX,
	};
	json_object_object_foreach(arguments, name, value) {
		const struct field *field = field_find(order_fields, name);

		if (!field || !field_parse(field, order, value))
			return failure("an order cannot have %s = %s", name,
				       json_object_to_json_string(value));
	}
	if (order->offset > sizeof(union pvrdma_cmd_resp) - sizeof(order->value))
		return failure("offset %u is outside the response", order->offset);
	return order->terms.kind == FAULT_KINDS ? failure("an order must name its \"fault\"") :
						  NULL;
}

const char *fault_inject(struct device *dev, json_object *arguments)
{
	const char *problem;
	struct order order;

	problem = parse(&order, arguments);
	if (problem)
		return problem;
	note(dev, "ordered: %s", json_object_to_json_string(arguments));
	if (order.terms.kind >= FAULT_FIRST_IMMEDIATE)
		return fault_act(dev, &order);

	orders_add(&dev->faults.orders, &order.terms, sizeof(order));
	return NULL;
}

void fault_list_unspent(const struct device *dev, json_object *names)
{
	const struct faults *faults = &dev->faults;

	orders_list_unspent(&faults->orders, kind_names, names);
	if (faults->held_causes && !faults->held_an_interrupt)
		append_string(names, kind_names[FAULT_HOLD_INTERRUPTS]);
	if (dev->function.vanished && !faults->seen_vanished)
		append_string(names, kind_names[FAULT_VANISH]);
}

void fault_clear(struct device *dev)
{
	orders_withdraw(&dev->faults.orders);
	dev->function.vanished = false;
	dev->faults.seen_vanished = false;
	dev->faults.held_causes = 0;
	dev->faults.held_an_interrupt = false;
	command_release_replies(dev);
	irq_send_pending(dev);
}

bool fault_has_vanished(struct device *dev)
{
	dev->faults.seen_vanished = dev->function.vanished;
	return dev->function.vanished;
}

static bool has_subject(const struct terms *terms, const void *subject)
{
	const struct order *order = container_of(terms, struct order, terms);

	return order->subject == *(const uint32_t *)subject || order->subject == ANY_SUBJECT;
}

bool fault_strikes(struct device *dev, enum fault_kind kind, uint32_t subject, struct order *order)
{
	struct order struck;

	if (!orders_strike(&dev->faults.orders, kind, has_subject, &subject, &struck.terms))
		return false;
	if (order)
		*order = struck;
	if (struck.fatal)
		fault_act(dev, &(struct order){ .terms.kind = FAULT_FATAL });
	return true;
}
