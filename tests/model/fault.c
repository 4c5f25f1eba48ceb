// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "send.h"

struct standing_order {
	struct order order;
	bool has_struck;

	TAILQ_ENTRY(standing_order) link;
};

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
	CHOICE("fault", kind, kind_names),
	CHOICE("on", subject, command_names),
	CHOICE("opcode", subject, opcode_names),
	CHOICE("cause", subject, cause_names),
	CHOICE("ring", ring, fault_ring_names),
	FIELD(struct order, skip),
	FIELD(struct order, count),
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
		.kind = FAULT_KINDS,
		.subject = ANY_SUBJECT,
		.count = 1,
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
	return order->kind == FAULT_KINDS ? failure("an order must name its \"fault\"") : NULL;
}

const char *fault_inject(struct device *dev, json_object *arguments)
{
	struct standing_order *standing;
	const char *problem;
	struct order order;

	problem = parse(&order, arguments);
	if (problem)
		return problem;
	note(dev, "ordered: %s", json_object_to_json_string(arguments));
	if (order.kind >= FAULT_FIRST_IMMEDIATE)
		return fault_act(dev, &order);

	standing = zalloc(1, sizeof(*standing));
	standing->order = order;
	TAILQ_INSERT_TAIL(&dev->faults.orders, standing, link);
	return NULL;
}

static void withdraw(struct device *dev, struct standing_order *standing)
{
	TAILQ_REMOVE(&dev->faults.orders, standing, link);
	free(standing);
}

void fault_list_unspent(const struct device *dev, json_object *names)
{
	const struct faults *faults = &dev->faults;
	const struct standing_order *standing;

	/* An order with a count is withdrawn by its last strike. */
	TAILQ_FOREACH(standing, &faults->orders, link)
		if (standing->order.count || !standing->has_struck)
			append_string(names, kind_names[standing->order.kind]);
	if (faults->held_causes && !faults->held_an_interrupt)
		append_string(names, kind_names[FAULT_HOLD_INTERRUPTS]);
	if (faults->vanished && !faults->seen_vanished)
		append_string(names, kind_names[FAULT_VANISH]);
}

void fault_clear(struct device *dev)
{
	while (!TAILQ_EMPTY(&dev->faults.orders))
		withdraw(dev, TAILQ_FIRST(&dev->faults.orders));
	dev->faults.vanished = false;
	dev->faults.seen_vanished = false;
	dev->faults.held_causes = 0;
	dev->faults.held_an_interrupt = false;
	command_release_replies(dev);
	irq_send_pending(dev);
}

bool fault_has_vanished(struct device *dev)
{
	dev->faults.seen_vanished = dev->faults.vanished;
	return dev->faults.vanished;
}

bool fault_strikes(struct device *dev, enum fault_kind kind, uint32_t subject, struct order *order)
{
	struct standing_order *standing;

	TAILQ_FOREACH(standing, &dev->faults.orders, link) {
		struct order *candidate = &standing->order;

		if (candidate->kind != kind ||
		    (candidate->subject != subject && candidate->subject != ANY_SUBJECT))
			continue;
		if (candidate->skip) {
			candidate->skip--;
			continue;
		}

		if (order)
			*order = *candidate;
		if (candidate->fatal)
			fault_act(dev, &(struct order){ .kind = FAULT_FATAL });
		standing->has_struck = true;
		if (candidate->count && !--candidate->count)
			withdraw(dev, standing);
		dev->faults.strikes++;
		return true;
	}
	return false;
}
