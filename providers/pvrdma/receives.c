// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The records of a receive queue's WRs. */

#include <errno.h>

#include "compat/helpers.h"

#include "cacheline.h"
#include "cookie.h"
#include "receives.h"

/*
 * The table can grow to PVRDMA_RECEIVES_MAX_SIZE records, or to PVRDMA_RECEIVES_PER_SLOT times the
 * queue's depth if that is more.
 */
#define PVRDMA_RECEIVES_MAX_SIZE (1U << 17)
#define PVRDMA_RECEIVES_PER_SLOT 4

static void pvrdma_receives_free_from(struct pvrdma_receives *receives, uint32_t first)
{
	for (uint32_t index = first; index < receives->size; index++)
		pvrdma_receives_remove(receives, index);
}

/* Enlarges a table that has no free record. One allocation holds the records and the free stack. */
static bool pvrdma_receives_resize(struct pvrdma_receives *receives, uint32_t size)
{
	struct pvrdma_recv_record *records;
	uint32_t old_size = receives->size;

	records = pvrdma_alloc_cachelines(size * (sizeof(*records) + sizeof(uint32_t)));
	if (!records)
		return false;
	if (old_size)
		memcpy(records, receives->records, old_size * sizeof(*records));
	free(receives->records);

	receives->records = records;
	receives->free_records = (uint32_t *)(records + size);
	receives->size = size;
	pvrdma_receives_free_from(receives, old_size);
	return true;
}

int pvrdma_receives_init(struct pvrdma_receives *receives, uint32_t depth)
{
	uint32_t max_size = max(PVRDMA_RECEIVES_PER_SLOT * depth, PVRDMA_RECEIVES_MAX_SIZE);

	*receives = (struct pvrdma_receives){
		.max_size = max_size,
	};
	return pvrdma_receives_resize(receives, depth) ? 0 : ENOMEM;
}

void pvrdma_receives_fini(struct pvrdma_receives *receives)
{
	free(receives->records);
}

void pvrdma_receives_clear(struct pvrdma_receives *receives)
{
	receives->nfree = 0;
	pvrdma_receives_free_from(receives, 0);
}

bool pvrdma_receives_grow(struct pvrdma_receives *receives)
{
	return receives->size < receives->max_size &&
	       pvrdma_receives_resize(receives, 2 * receives->size);
}

/*
 * A receive that a QP has taken from an SRQ never completes if the QP is then reset or destroyed,
 * and the device does not say which receives those are. So when the table can grow no more, this
 * gives up on old receives. It frees the record of a receive if the device has since taken more
 * than max_size / 2 later ones.
 */
void pvrdma_receives_drop_abandoned(struct pvrdma_receives *receives, uint32_t taken,
				    uint32_t posted)
{
	uint32_t max_age = posted - taken + receives->max_size / 2;

	for (uint32_t index = 0; index < receives->size; index++) {
		struct pvrdma_recv_record *record = &receives->records[index];

		if (record->cookie &&
		    posted - pvrdma_recv_cookie_sequence(record->cookie) > max_age)
			pvrdma_receives_remove(receives, index);
	}
}

/* Takes a free record, of which there must be one, and sets only its cookie. */
struct pvrdma_recv_record *pvrdma_receives_add(struct pvrdma_receives *receives, uint32_t sequence)
{
	uint32_t index = receives->free_records[--receives->nfree];

	receives->records[index].cookie = pvrdma_recv_cookie(sequence, index);
	return &receives->records[index];
}

/* Returns NULL if no outstanding WR has @cookie, which must be a receive's cookie. */
struct pvrdma_recv_record *pvrdma_receives_find(const struct pvrdma_receives *receives,
						uint64_t cookie)
{
	uint32_t index = pvrdma_recv_cookie_record(cookie);

	if (index >= receives->size || receives->records[index].cookie != cookie)
		return NULL;
	return &receives->records[index];
}

void pvrdma_receives_remove(struct pvrdma_receives *receives, uint32_t index)
{
	receives->records[index].cookie = 0;
	receives->free_records[receives->nfree++] = index;
}

struct pvrdma_ages {
	const struct pvrdma_recv_record *records;
	uint32_t posted;
};

static uint32_t pvrdma_receives_age(const struct pvrdma_ages *ages, const uint32_t *index)
{
	return ages->posted - pvrdma_recv_cookie_sequence(ages->records[*index].cookie);
}

static int pvrdma_receives_compare_ages(const void *left, const void *right, void *ages)
{
	return pvrdma_receives_age(ages, left) < pvrdma_receives_age(ages, right) ? -1 : 1;
}

/*
 * Links the outstanding WRs through next_to_flush, oldest first. They are sorted only when a flush
 * needs it, since keeping them in order would slow every post.
 */
static void pvrdma_receives_chain(struct pvrdma_receives *receives, uint32_t posted)
{
	struct pvrdma_ages ages = { .records = receives->records, .posted = posted };
	/* Sort in the unused part of the free stack, which has one entry for each used record. */
	uint32_t *used = receives->free_records + receives->nfree, nused = 0;

	for (uint32_t index = 0; nused < pvrdma_receives_count(receives); index++) {
		if (receives->records[index].cookie)
			used[nused++] = index;
	}
	qsort_r(used, nused, sizeof(*used), pvrdma_receives_compare_ages, &ages);

	receives->next_to_flush = 0;
	for (uint32_t i = 0; i < nused; i++) {
		receives->records[used[i]].next_to_flush = receives->next_to_flush;
		receives->next_to_flush = receives->records[used[i]].cookie;
	}
}

/*
 * Returns the cookie of a lost queue's oldest WR, which the caller must then remove, or zero if
 * there is none. WRs that are posted during a flush are chained once the present chain has run out.
 */
uint64_t pvrdma_receives_next_to_flush(struct pvrdma_receives *receives, uint32_t posted)
{
	uint64_t cookie;

	if (!pvrdma_receives_count(receives))
		return 0;
	if (!receives->next_to_flush || !pvrdma_receives_find(receives, receives->next_to_flush))
		pvrdma_receives_chain(receives, posted);
	cookie = receives->next_to_flush;
	receives->next_to_flush = pvrdma_receives_find(receives, cookie)->next_to_flush;
	return cookie;
}
