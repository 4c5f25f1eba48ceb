// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Ends a check that has failed. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

void check_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}
