/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every part of the model uses: system headers and a few helpers. */
#ifndef MODEL_BASE_H
#define MODEL_BASE_H

#include <errno.h>
#include <error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "wire fields are used unconverted");

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define UNUSED __attribute__((unused))

#define MAC_SIZE 6

static inline void *zalloc(size_t count, size_t size)
{
	void *memory = calloc(MAX(count, 1), size);

	if (!memory)
		error(EXIT_FAILURE, errno, "cannot allocate memory");
	return memory;
}

static inline bool is_power_of_two(uint32_t value)
{
	return value && !(value & (value - 1));
}

static inline bool is_zero(const uint8_t *bytes, size_t size)
{
	while (size && !bytes[size - 1])
		size--;
	return !size;
}

#endif
