// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>

#include "device.h"
#include "doorbell.h"
#include "qp.h"
#include "status.h"

static const char *const exit_names[EXIT_KINDS] = {
	[EXIT_TOTAL] = "total", [EXIT_REGISTER] = "register", [EXIT_SEND] = "send",
	[EXIT_RECV] = "recv",	[EXIT_SRQ_RECV] = "srq_recv", [EXIT_POLL] = "poll",
	[EXIT_ARM] = "arm",
};

static const struct field totals[] = {
	FIELD(struct counters, messages),
	FIELD(struct counters, bytes),
	FIELD(struct counters, resets),
	FIELD(struct counters, unquiesces),
	{},
};

static const struct field route[] = {
	FIELD(struct pvrdma_global_route, traffic_class),
	FIELD(struct pvrdma_global_route, flow_label),
	FIELD(struct pvrdma_global_route, hop_limit),
	{},
};

static void write_counts(json_object *object, const char *const *names, const uint64_t *counts,
			 size_t length)
{
	for (size_t i = 0; i < length; i++)
		put_number(object, names[i], counts[i]);
}

static void write_contexts(json_object *object, const struct counters *counters)
{
	for (unsigned int handle = 0; handle < UAR_PAGES; handle++) {
		char name[16];

		if (!counters->doorbells_by_context[handle])
			continue;
		snprintf(name, sizeof(name), "%u", handle);
		put_number(object, name, counters->doorbells_by_context[handle]);
	}
}

static void write_objects(json_object *object, const struct device *dev)
{
	for (int kind = 0; kind < OBJECT_KINDS; kind++)
		put_number(object, object_names[kind], dev->tables[kind].count);
	put_number(object, "gid", dev->port.nbound);
}

void status_write(json_object *status, const struct device *dev)
{
	const struct counters *counters = &dev->counters;

	write_counts(put_object(status, "exits"), exit_names, counters->exits, EXIT_KINDS);
	write_contexts(put_object(status, "exits_by_context"), counters);
	write_counts(put_object(status, "commands"), command_names, counters->commands,
		     PVRDMA_CMD_MAX);
	write_objects(put_object(status, "objects"), dev);
	fields_write(status, totals, counters);
	fields_write(put_object(status, "last_route"), route, &counters->last_route);
	put_number(status, "faults", dev->faults.orders.strikes);
	put_boolean(status, "active", dev->active);
}

static void write_queue(json_object *entry, enum object_kind kind, const struct object *object)
{
	const struct qp *qp = (const void *)object;

	put_number(entry, "handle", object->handle);
	put_number(entry, "context", doorbell_owner(kind, object));
	if (kind != OBJECT_QP)
		return;
	put_number(entry, "qpn", qp->qpn);
	put_number(entry, "type", qp->type);
	put_number(entry, "state", qp->state);
	put_number(entry, "send_cq", qp->send_cq->object.handle);
	put_number(entry, "recv_cq", qp->recv_cq->object.handle);
}

void status_write_queues(json_object *reply, const struct device *dev)
{
	for (int kind = OBJECT_CQ; kind <= OBJECT_QP; kind++) {
		json_object *list = put_array(reply, object_names[kind]);
		const struct table *table = &dev->tables[kind];

		for (uint32_t handle = 0; handle < table->size; handle++)
			if (table->slots[handle])
				write_queue(append_object(list), kind, table->slots[handle]);
	}
}
