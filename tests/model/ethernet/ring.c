// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"

#define GENERATION_WORD 3

_Static_assert(VMXNET3_TCD_GEN == VMXNET3_RCD_GEN, "completions of both kinds are sent alike");

int nic_ring_open(struct nic *nic, struct nic_ring *ring, const char *what, uint64_t base,
		  uint32_t size, uint32_t max_size)
{
	if (!size || size > max_size || size % VMXNET3_RING_SIZE_ALIGN)
		return nic_complain(nic, "%s has %u entries", what, size);
	if (!nic_find(nic, what, base, size * DESCRIPTOR_SIZE, VMXNET3_RING_BA_ALIGN))
		return EINVAL;
	*ring = (struct nic_ring){ .base = base, .size = size, .generation = VMXNET3_INIT_GEN };
	return 0;
}

void *nic_ring_entry(struct nic *nic, const struct nic_ring *ring, uint32_t index)
{
	return nic_at(nic, ring->base + index * DESCRIPTOR_SIZE, DESCRIPTOR_SIZE);
}

void nic_ring_advance(struct nic_ring *ring)
{
	ring->next = (ring->next + 1) % ring->size;
	ring->generation ^= !ring->next;
}

int nic_ring_check_empty(struct nic *nic, const struct nic_ring *ring, const char *what,
			 uint32_t word, uint32_t mask)
{
	for (uint32_t index = 0; index < ring->size; index++)
		if (((uint32_t *)nic_ring_entry(nic, ring, index))[word] & mask)
			return nic_complain(nic, "%s is not empty at activation", what);
	return 0;
}

int completions_open(struct completions *completions, uint64_t base, uint32_t size, uint32_t due,
		     uint32_t interrupt)
{
	const char *what = "a completion ring";
	struct nic *nic = completions->nic;

	if (size != due)
		return nic_complain(nic, "%s has %u entries for %u descriptors", what, size, due);
	if (nic_ring_open(nic, &completions->ring, what, base, size, VMXNET3_RC_RING_MAX_SIZE) ||
	    nic_ring_check_empty(nic, &completions->ring, what, GENERATION_WORD, VMXNET3_RCD_GEN) ||
	    intr_check_index(nic, "a queue", interrupt))
		return EINVAL;
	completions->interrupt = interrupt;
	completions->held = zalloc(size, sizeof(*completions->held));
	return 0;
}

void completions_close(struct completions *completions)
{
	timer_stop(&completions->timer);
	free(completions->held);
	completions->held = NULL;
	completions->oldest = 0;
	completions->nheld = 0;
}

void completions_add(struct completions *completions, struct completion completion)
{
	uint32_t size = completions->ring.size;

	if (completions->nheld == size)
		nic_complain(completions->nic, "descriptors given again before their completions");
	else
		completions->held[(completions->oldest + completions->nheld++) % size] = completion;
}

static void publish(struct completions *completions, const struct completion *completion)
{
	struct nic_ring *ring = &completions->ring;
	uint32_t *words = nic_ring_entry(completions->nic, ring, ring->next);

	memcpy(words, completion->words, GENERATION_WORD * sizeof(*words));
	STORE(words[GENERATION_WORD],
	      completion->words[GENERATION_WORD] | BITS_PUT(VMXNET3_RCD_GEN, ring->generation));
	nic_ring_advance(ring);
}

static void send_batch(struct timer *timer)
{
	struct completions *completions = container_of(timer, struct completions, timer);
	struct nic *nic = completions->nic;
	uint32_t left = MIN(completions->nheld, nic->settings.completion_batch ?: UINT32_MAX);

	if (!nic_is_running(nic))
		return;
	while (left--) {
		struct completion *completion = &completions->held[completions->oldest];

		if (!completions->release || completions->release(completions, completion, !left))
			publish(completions, completion);
		completions->oldest = (completions->oldest + 1) % completions->ring.size;
		completions->nheld--;
	}
	intr_raise(nic, completions->interrupt);
	if (completions->nheld)
		timer_start(timer, MAX(nic->settings.completion_delay_ms, 1) * NS_PER_MS,
			    send_batch);
}

void completions_send(struct completions *completions)
{
	uint32_t delay_ms = completions->nic->settings.completion_delay_ms;

	if (!completions->nheld || completions->timer.running)
		return;
	if (delay_ms)
		timer_start(&completions->timer, delay_ms * NS_PER_MS, send_batch);
	else
		send_batch(&completions->timer);
}

void completions_hasten(struct completions *completions)
{
	timer_stop(&completions->timer);
	completions_send(completions);
}
