/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Small helpers. The program is short-lived: strings stay until it exits. */
#ifndef DOCTOR_UTIL_H
#define DOCTOR_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define MIB (1024 * 1024UL)

enum exit_status {
	EXIT_READY = 0,
	EXIT_PROBLEM = 1,
	EXIT_TROUBLE = 2, /* the doctor could not do what was asked */
	EXIT_NO_ADAPTER = 3,
};

/* These exit when memory runs out. */
_Noreturn void out_of_memory(void);
void *must_have(void *memory);
char *text(const char *format, ...) PRINTF(1, 2);
void *grow(void *array, size_t count, size_t size);

/* Gives a new, zeroed last element. */
#define APPEND(list) \
	((list).at = grow((list).at, (list).count, sizeof(*(list).at)), &(list).at[(list).count++])
#define LIST_OF(type)         \
	struct {              \
		type *at;     \
		size_t count; \
	}

/* These give NULL, or -1, for what is not there. */
char *read_line(const char *dir, const char *name);
int64_t read_number(const char *dir, const char *name);
char *find_line(const char *path, const char *part);
char *find_value(const char *path, const char *key);
char *first_match(const char *pattern);
char *resolve(const char *path);
const char *last_part(const char *path);

bool exists(const char *path);
bool equal(const char *string, const char *expected);
bool starts_with(const char *string, const char *prefix);
char *printable(char *string);
char *size_text(uint64_t bytes);

#endif
