// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "record.h"

const char *record_to(struct function *function, const char *path)
{
	FILE *last = function->trace;

	function->trace = NULL;
	if (last && fclose(last))
		return failure("cannot write the trace: %s", strerror(errno));
	if (!path)
		return NULL;
	function->trace = fopen(path, "w");
	return function->trace ? NULL : failure("cannot create %s: %s", path, strerror(errno));
}

json_object *record_begin(const char *type)
{
	json_object *record = json_object_new_object();

	put_string(record, "type", type);
	return record;
}

void record_emit(struct function *function, json_object *record)
{
	fprintf(function->trace, "%s\n",
		json_object_to_json_string_ext(record, JSON_C_TO_STRING_PLAIN));
	json_object_put(record);
}

void record_access(struct function *function, const char *access, const char *name, uint32_t value)
{
	json_object *record;

	if (!function->trace)
		return;
	record = record_begin(access);
	put_string(record, "name", name);
	put_number(record, "value", value);
	record_emit(function, record);
}
