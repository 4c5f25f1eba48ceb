// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"
#include "tx.h"
#include "tx_ring.h"

#define POLLING_NS (4 * NS_PER_MS)
/* How long a racing host keeps the guests' register accesses waiting. */
#define SPIN_NS (20 * NS_PER_US)
/* About what an emulated CPU takes to write a packet's descriptors. */
#define MAX_HESITATION_NS 2048

static void look(struct tx_queue *queue)
{
	uint32_t packets = tx_ring_drain(queue);

	if (packets)
		STORE(tx_queue_control(queue)->txNumDeferred, 0);
	queue->nic->counters.tx_polled += packets;
}

/*
 * The barrier pairs with the one that a driver needs between making a descriptor valid and
 * reading the threshold: either it sees the threshold lowered, or the last look sees its packet.
 */
static void stop_polling(struct tx_queue *queue)
{
	queue->polling = false;
	STORE(tx_queue_control(queue)->txThreshold, 1);
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	look(queue);
}

static void poll_steadily(struct timer *timer)
{
	struct tx_queue *queue = container_of(timer, struct tx_queue, poll_timer);

	if (loop_now_ns() >= queue->polling_until_ns) {
		stop_polling(queue);
		return;
	}
	look(queue);
	timer_start(timer, NS_PER_MS / 2, poll_steadily);
}

static void glimpse(const struct tx_queue *queue, struct tx_glimpse *seen)
{
	struct nic *nic = queue->nic;
	uint32_t next = queue->ring.next;

	memcpy(&seen->descriptor, nic_ring_entry(nic, &queue->ring, next), DESCRIPTOR_SIZE);
	if (queue->conf.dataRingSize)
		memcpy(seen->slot, nic_at(nic, tx_queue_slot(queue, next), sizeof(seen->slot)),
		       sizeof(seen->slot));
	seen->deferred = LOAD(tx_queue_control(queue)->txNumDeferred);
}

static bool driver_has_begun_a_packet(const struct tx_queue *queue)
{
	struct tx_glimpse seen;

	memcpy(&seen, &queue->glimpse, sizeof(seen));
	glimpse(queue, &seen);
	return memcmp(&seen, &queue->glimpse, sizeof(seen));
}

/* Short waits are the more frequent, so that a fast CPU is caught as well as a slow one. */
static void hesitate(void)
{
	uint64_t end = loop_now_ns() + (random() % MAX_HESITATION_NS >> random() % 6);

	while (loop_now_ns() < end)
		continue;
}

/* Stops polling at the worst moment: somewhere in the driver's work on the next packet. */
static void race(struct timer *timer)
{
	struct tx_queue *queue = container_of(timer, struct tx_queue, poll_timer);
	uint64_t end = loop_now_ns() + SPIN_NS;
	bool begun;

	do {
		begun = driver_has_begun_a_packet(queue);
	} while (!begun && loop_now_ns() < end);

	if (begun || end >= queue->polling_until_ns) {
		hesitate();
		stop_polling(queue);
	} else {
		timer_spin(timer, race);
	}
}

static void start_polling(struct tx_queue *queue)
{
	const struct nic_settings *settings = &queue->nic->settings;

	queue->polling = true;
	queue->polling_until_ns = loop_now_ns() + POLLING_NS;
	STORE(tx_queue_control(queue)->txThreshold, settings->tx_threshold);
	if (settings->polling == POLLING_RACING) {
		glimpse(queue, &queue->glimpse);
		timer_spin(&queue->poll_timer, race);
	} else {
		timer_start(&queue->poll_timer, NS_PER_MS / 2, poll_steadily);
	}
}

void tx_doorbell(struct tx_queue *queue, uint32_t value)
{
	uint32_t packets = tx_ring_drain(queue);
	struct nic *nic = queue->nic;

	if (!tx_ring_is_served(queue))
		return;
	if (value != queue->ring.next)
		nic_complain(nic, "TXPROD is %u, and the valid descriptors end at %u", value,
			     queue->ring.next);
	if (queue->polling || nic->settings.polling == POLLING_OFF)
		return;

	/* With a threshold of 1, all but the last should have had doorbells of their own. */
	nic->counters.stranded += MAX(packets, 1) - 1;
	start_polling(queue);
}
