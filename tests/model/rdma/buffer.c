// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "buffer.h"
#include "report.h"

struct cursor {
	const struct span *span;
	uint64_t offset;
};

uint64_t sges_length(const struct pvrdma_sge *sges, uint32_t count)
{
	uint64_t length = 0;

	for (uint32_t i = 0; i < count; i++)
		length += sges[i].length;
	return length;
}

bool buffer_resolve(struct buffer *buffer, const struct pd *pd, const struct pvrdma_sge *sges,
		    uint32_t count, uint32_t access)
{
	buffer->length = sges_length(sges, count);
	buffer->nspans = 0;
	for (const struct pvrdma_sge *sge = sges; sge < sges + count; sge++) {
		const struct mr *mr;

		if (!sge->length)
			continue;
		mr = mr_authorize(pd, sge->lkey, sge->addr, sge->length, access);
		if (!mr) {
			note(pd->object.dev, "key %#x gives no access %#x to %u bytes at %#llx",
			     sge->lkey, access, sge->length, sge->addr);
			return false;
		}
		buffer->spans[buffer->nspans++] = (struct span){ mr, sge->addr, sge->length };
	}
	return true;
}

/* Takes the next contiguous bytes, and lowers @length to their number. */
static uint8_t *cursor_take(struct cursor *cursor, uint32_t *length)
{
	uint64_t address;

	while (cursor->offset >= cursor->span->length)
		cursor->offset -= cursor->span++->length;
	address = cursor->span->address + cursor->offset;
	*length = MIN(*length, cursor->span->length - cursor->offset);
	*length = MIN(*length, PVRDMA_PAGE_SIZE - address % PVRDMA_PAGE_SIZE);
	cursor->offset += *length;
	return mr_at(cursor->span->mr, address);
}

/* Programs spin on a message's last byte, so it must land last. */
static void cursor_write(struct cursor *cursor, const uint8_t *data, uint32_t length)
{
	while (length) {
		uint32_t run = length;
		uint8_t *target = cursor_take(cursor, &run);
		uint8_t last = data[run - 1];

		memmove(target, data, run - 1);
		__atomic_store_n(&target[run - 1], last, __ATOMIC_RELEASE);
		data += run;
		length -= run;
	}
}

void buffer_copy(const struct buffer *to, uint32_t offset, const struct buffer *from)
{
	struct cursor target = { to->spans, offset }, source = { from->spans, 0 };

	for (uint32_t left = from->length, run; left; left -= run) {
		const uint8_t *data;

		run = left;
		data = cursor_take(&source, &run);
		cursor_write(&target, data, run);
	}
}

void buffer_write(const struct buffer *to, uint64_t offset, const void *data, uint32_t length)
{
	cursor_write(&(struct cursor){ to->spans, offset }, data, length);
}
