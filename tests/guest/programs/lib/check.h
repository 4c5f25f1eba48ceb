/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Assertions that say what failed and end the program. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <error.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define CHECK(condition)                                                               \
	do {                                                                           \
		if (!(condition))                                                      \
			error_at_line(1, errno, __FILE__, __LINE__, "%s", #condition); \
	} while (0)

/* Takes the operands' texts too, since a macro that passes an argument on has expanded it. */
#define CHECK_SPELT_EQ(actual, actual_text, expected, expected_text)                         \
	do {                                                                                 \
		long long actual_ = (actual), expected_ = (expected);                        \
		if (actual_ != expected_)                                                    \
			error_at_line(1, 0, __FILE__, __LINE__, "%s is %lld, not %s (%lld)", \
				      actual_text, actual_, expected_text, expected_);       \
	} while (0)

#define CHECK_EQ(actual, expected) CHECK_SPELT_EQ(actual, #actual, expected, #expected)

/* Yields the pointer that a call returns, which must not be NULL. */
#define MUST(call)                                                                \
	({                                                                        \
		__auto_type result_ = (call);                                     \
		if (!result_)                                                     \
			error_at_line(1, errno, __FILE__, __LINE__, "%s", #call); \
		result_;                                                          \
	})

/* For a call that must return NULL and set errno. */
#define CHECK_REFUSED(call, expected_errno)                                      \
	do {                                                                     \
		errno = 0;                                                       \
		CHECK(!(call));                                                  \
		CHECK_SPELT_EQ(errno, "errno", expected_errno, #expected_errno); \
	} while (0)

/* For a verb that must return an errno, and leave it in errno too. */
#define CHECK_FAILS(call, expected_errno)                                        \
	do {                                                                     \
		errno = 0;                                                       \
		CHECK_SPELT_EQ(call, #call, expected_errno, #expected_errno);    \
		CHECK_SPELT_EQ(errno, "errno", expected_errno, #expected_errno); \
	} while (0)

#endif
