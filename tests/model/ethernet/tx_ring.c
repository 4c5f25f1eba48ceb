// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fault.h"
#include "nic.h"
#include "offload.h"
#include "trace.h"
#include "tx_ring.h"

#define LAST_BITS (VMXNET3_TXD_EOP | VMXNET3_TXD_CQ)
#define WORD2_BITS (VMXNET3_TXD_LEN | VMXNET3_TXD_GEN)
#define FIRST_WORD2_BITS (VMXNET3_TXD_OCO | VMXNET3_TXD_MSSCOF)
#define FIRST_WORD3_BITS (VMXNET3_TXD_HLEN | VMXNET3_TXD_OM | VMXNET3_TXD_TI | VMXNET3_TXD_TCI)

/* Complains, and gives the error with which the queue stops. */
#define REJECT(queue, error, ...) (nic_complain((queue)->nic, __VA_ARGS__), (uint32_t)(error))

bool tx_ring_is_served(const struct tx_queue *queue)
{
	return nic_is_running(queue->nic) && !queue->status.stopped && !queue->hung;
}

static const struct Vmxnet3_TxDesc *descriptor_at(const struct tx_queue *queue, uint32_t index)
{
	return nic_ring_entry(queue->nic, &queue->ring, index);
}

bool tx_ring_has_packet(const struct tx_queue *queue)
{
	uint32_t word2 = LOAD(descriptor_at(queue, queue->ring.next)->word2);

	return BITS_GET(VMXNET3_TXD_GEN, word2) == queue->ring.generation;
}

static uint32_t length_of(const struct Vmxnet3_TxDesc *descriptor)
{
	return BITS_GET(VMXNET3_TXD_LEN, descriptor->word2) ?: VMXNET3_MAX_TX_BUF_SIZE;
}

static bool points_into_data_ring(const struct tx_queue *queue, uint64_t address)
{
	return address >= tx_queue_slot(queue, 0) &&
	       address < tx_queue_slot(queue, queue->conf.dataRingSize);
}

static uint32_t slot_hash(const struct tx_queue *queue, const struct Vmxnet3_TxDesc *descriptor)
{
	uint32_t hash = 0, length = length_of(descriptor);
	const uint8_t *bytes;

	if (!points_into_data_ring(queue, descriptor->addr))
		return 0;
	bytes = nic_at(queue->nic, descriptor->addr, length);
	for (uint32_t i = 0; i < length; i++)
		hash = hash * 31 + bytes[i];
	return hash;
}

static uint32_t check_descriptor(const struct tx_queue *queue,
				 const struct Vmxnet3_TxDesc *descriptor, bool first)
{
	uint32_t word2 = descriptor->word2 & ~(WORD2_BITS | (first ? FIRST_WORD2_BITS : 0));
	uint32_t word3 = descriptor->word3 & ~(LAST_BITS | (first ? FIRST_WORD3_BITS : 0));
	uint32_t last_bits = descriptor->word3 & LAST_BITS;

	if (word2 || word3)
		return REJECT(queue, VMXNET3_ERR_TXD_INVALID,
			      "a TX descriptor has the stray bits %#x and %#x", word2, word3);
	if (last_bits && last_bits != LAST_BITS)
		return REJECT(queue, VMXNET3_ERR_TXD_INVALID, "eop and cq do not go together");
	if (points_into_data_ring(queue, descriptor->addr) &&
	    (!first || descriptor->addr != tx_queue_slot(queue, queue->ring.next) ||
	     length_of(descriptor) > queue->conf.txDataRingDescSize))
		return REJECT(queue, VMXNET3_ERR_TXD_INVALID,
			      "TX descriptor %u uses more of the data ring than its own slot",
			      queue->ring.next);
	return 0;
}

static uint32_t append(struct tx_queue *queue, struct tx_packet *packet,
		       const struct Vmxnet3_TxDesc *descriptor)
{
	uint32_t length = length_of(descriptor);
	const void *data = nic_find(queue->nic, "a TX buffer", descriptor->addr, length, 1);

	if (!data)
		return VMXNET3_ERR_TXD_INVALID;
	if (packet->length + length > MAX_FRAME)
		return REJECT(queue, VMXNET3_ERR_BIG_PKT, "a packet of over %u bytes", MAX_FRAME);
	memcpy(packet->frame + packet->length, data, length);
	packet->length += length;
	packet->ndescriptors++;

	queue->shadows[queue->ring.next] = (struct tx_shadow){ *descriptor,
							       slot_hash(queue, descriptor) };
	nic_ring_advance(&queue->ring);
	if (++queue->uncompleted >= queue->ring.size)
		return REJECT(queue, VMXNET3_ERR_TXD_REUSE, "every entry of a TX ring is in use");
	return 0;
}

static void begin_packet(const struct tx_queue *queue, struct tx_packet *packet)
{
	const struct Vmxnet3_TxDesc *first = descriptor_at(queue, queue->ring.next);

	packet->length = 0;
	packet->ndescriptors = 0;
	packet->first_length = length_of(first);
	packet->from_slot = points_into_data_ring(queue, first->addr);
	packet->om = BITS_GET(VMXNET3_TXD_OM, first->word3);
	packet->hlen = BITS_GET(VMXNET3_TXD_HLEN, first->word3);
	packet->msscof = BITS_GET(VMXNET3_TXD_MSSCOF, first->word2);
	packet->oco = BITS_GET(VMXNET3_TXD_OCO, first->word2);
	packet->ti = BITS_GET(VMXNET3_TXD_TI, first->word3);
	packet->tci = BITS_GET(VMXNET3_TXD_TCI, first->word3);
}

/* Returns 0 or a queue error. */
static uint32_t gather(struct tx_queue *queue, struct tx_packet *packet)
{
	struct Vmxnet3_TxDesc descriptor;
	uint32_t limit, error;

	begin_packet(queue, packet);
	limit = offload_segments(packet) ? VMXNET3_MAX_TSO_TXD_PER_PKT : VMXNET3_MAX_TXD_PER_PKT;
	do {
		if (!tx_ring_has_packet(queue))
			return REJECT(queue, VMXNET3_ERR_NOEOP,
				      "a packet is valid before its last descriptor is");
		if (packet->ndescriptors == limit)
			return REJECT(queue, VMXNET3_ERR_BIG_PKT,
				      "a packet has more than %u descriptors", limit);
		descriptor = *descriptor_at(queue, queue->ring.next);
		error = check_descriptor(queue, &descriptor, !packet->ndescriptors) ?:
				append(queue, packet, &descriptor);
	} while (!error && !(descriptor.word3 & VMXNET3_TXD_EOP));
	return error;
}

static void check_unchanged(struct tx_queue *queue, uint32_t index)
{
	const struct tx_shadow *shadow = &queue->shadows[index];

	if (queue->status.stopped ||
	    (!memcmp(&shadow->descriptor, descriptor_at(queue, index), DESCRIPTOR_SIZE) &&
	     shadow->slot_hash == slot_hash(queue, &shadow->descriptor)))
		return;
	nic_complain(queue->nic, "TX descriptor %u or its slot changed before its completion",
		     index);
	tx_queue_stop(queue, VMXNET3_ERR_TXD_REUSE);
}

static bool release(struct completions *completions, struct completion *completion, bool last)
{
	struct tx_queue *queue = container_of(completions, struct tx_queue, completions);
	uint32_t size = queue->ring.size, index, length = 0;

	do {
		index = (queue->ring.next + size - queue->uncompleted--) % size;
		check_unchanged(queue, index);
		length += length_of(&queue->shadows[index].descriptor);
	} while (index != completion->words[0]);

	if (queue->nic->settings.sparse_completions && !last)
		return false;
	nic_fault_patch_tx(queue, completion, length);
	return true;
}

static uint32_t send_packet(struct tx_queue *queue)
{
	static struct tx_packet packet;
	uint32_t size = queue->ring.size, error = gather(queue, &packet);

	if (error)
		return error;
	nic_trace_tx_packet(queue, &packet);
	if (offload_send(queue, &packet))
		return VMXNET3_ERR_TXD_INVALID;
	queue->packets++;
	completions_add(&queue->completions,
			(struct completion){ { (queue->ring.next + size - 1) % size } });
	return 0;
}

uint32_t tx_ring_drain(struct tx_queue *queue)
{
	uint32_t packets = 0;

	queue->completions.release = release;
	while (tx_ring_is_served(queue) && tx_ring_has_packet(queue)) {
		uint32_t error = send_packet(queue);

		if (error)
			tx_queue_stop(queue, error);
		else
			packets++;
	}
	completions_send(&queue->completions);
	return packets;
}
