/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The log, and the lists of complaints that fail a test. */
#ifndef MODEL_LOG_H
#define MODEL_LOG_H

#include <stdarg.h>

#include "function.h"

enum culprit {
	CULPRIT_DRIVER,
	CULPRIT_USER,
	CULPRITS,
};

/* For what is worth knowing and nobody's fault. */
PRINTF_LIKE(2) void log_note(const struct function *function, const char *format, ...);
void log_vnote(const struct function *function, const char *format, va_list arguments);

void log_vcomplaint(const struct function *function, enum culprit culprit, const char *format,
		    va_list arguments);
/* Those against "driver" or "user". Returns NULL if @culprit is neither. */
json_object *take_complaints(const char *culprit);

#endif
