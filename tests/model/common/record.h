/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The records of a function's trace, one JSON object to a line. */
#ifndef MODEL_RECORD_H
#define MODEL_RECORD_H

#include "function.h"

/* Starts a trace in the file at @path, or with NULL only ends the last. Returns a failure(). */
const char *record_to(struct function *function, const char *path);

/* Only for a function that has a trace. */
json_object *record_begin(const char *type);
void record_emit(struct function *function, json_object *record);
/* Does nothing while there is no trace. */
void record_access(struct function *function, const char *access, const char *name, uint32_t value);

#endif
