/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The device's place in a ring, and completions on their way to the guest. */
#ifndef MODEL_ETHERNET_RING_H
#define MODEL_ETHERNET_RING_H

#include "base.h"
#include "common/loop.h"

struct nic_ring {
	uint64_t base;
	uint32_t size;
	uint32_t next;
	uint32_t generation;
};

struct completion {
	uint32_t words[DESCRIPTOR_SIZE / sizeof(uint32_t)];
};

struct completions {
	struct nic *nic;
	struct nic_ring ring;
	uint32_t interrupt;
	/* If set, sees each one just before the guest would, and may change it or withhold it. */
	bool (*release)(struct completions *completions, struct completion *completion, bool last);
	struct completion *held; /* a ring as long as the guest's */
	uint32_t oldest;
	uint32_t nheld;
	struct timer timer;
};

/* Complains of a bad address or size. */
int nic_ring_open(struct nic *nic, struct nic_ring *ring, const char *what, uint64_t base,
		  uint32_t size, uint32_t max_size);
void *nic_ring_entry(struct nic *nic, const struct nic_ring *ring, uint32_t index);
void nic_ring_advance(struct nic_ring *ring);
/* Complains unless every entry has 0 for the generation bit, which is @mask in @word. */
int nic_ring_check_empty(struct nic *nic, const struct nic_ring *ring, const char *what,
			 uint32_t word, uint32_t mask);

/* The ring must have @due entries, as its descriptor rings have together. */
int completions_open(struct completions *completions, uint64_t base, uint32_t size, uint32_t due,
		     uint32_t interrupt);
void completions_close(struct completions *completions);
void completions_add(struct completions *completions, struct completion completion);
/* Gives the guest those that were added, and interrupts it: now, or as late as the settings say. */
void completions_send(struct completions *completions);
/* Likewise, after a change of the settings. */
void completions_hasten(struct completions *completions);

#endif
