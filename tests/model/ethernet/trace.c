// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/record.h"
#include "nic.h"
#include "trace.h"

static const struct field packet_fields[] = {
	FIELD(struct tx_packet, length),
	FIELD(struct tx_packet, ndescriptors),
	FIELD(struct tx_packet, first_length),
	FIELD(struct tx_packet, from_slot),
	FIELD(struct tx_packet, om),
	FIELD(struct tx_packet, hlen),
	FIELD(struct tx_packet, msscof),
	FIELD(struct tx_packet, oco),
	FIELD(struct tx_packet, ti),
	FIELD(struct tx_packet, tci),
	{},
};

void nic_trace_command(struct nic *nic, const char *name, uint32_t result, nic_describer *describe)
{
	json_object *record;

	if (!nic->function.trace)
		return;
	record = record_begin("command");
	put_string(record, "name", name);
	put_number(record, "result", result);
	put_boolean(record, "active", nic->active);
	if (describe)
		describe(put_object(record, "loaded"), nic);
	record_emit(&nic->function, record);
}

void nic_trace_tx_packet(const struct tx_queue *queue, const struct tx_packet *packet)
{
	json_object *record;

	if (!queue->nic->function.trace)
		return;
	record = record_begin("tx_packet");
	put_number(record, "queue", queue->number);
	fields_write(record, packet_fields, packet);
	record_emit(&queue->nic->function, record);
}

void nic_trace_rx_buffer(const struct rx_queue *queue, uint32_t ring,
			 const struct Vmxnet3_RxDesc *descriptor)
{
	json_object *record;

	if (!queue->nic->function.trace)
		return;
	record = record_begin("rx_buffer");
	put_number(record, "queue", queue->number);
	put_number(record, "ring", ring);
	put_number(record, "btype", BITS_GET(VMXNET3_RXD_BTYPE, descriptor->word2));
	put_number(record, "len", BITS_GET(VMXNET3_RXD_LEN, descriptor->word2));
	record_emit(&queue->nic->function, record);
}
