/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Moves the members of a structure to and from JSON, by name. */
#ifndef MODEL_FIELDS_H
#define MODEL_FIELDS_H

#include <json-c/json.h>

#include "base.h"

/* A list of these ends with an empty one. */
struct field {
	const char *name;
	size_t offset;
	size_t size;
	/* If set, JSON holds the name at the value's index. The names end with NULL. */
	const char *const *names;
};

#define NAMED_FIELD(type, member, value_names) \
	{ #member, offsetof(type, member), sizeof(((type *)0)->member), value_names }
#define FIELD(type, member) NAMED_FIELD(type, member, NULL)

const struct field *field_find(const struct field *fields, const char *name);
/* Fails if the value is of the wrong type or does not fit. */
bool field_parse(const struct field *field, void *base, json_object *value);
/* A member wider than an integer, or of an odd width, is written in hexadecimal. */
void field_write(json_object *object, const struct field *field, const void *base);
void fields_write(json_object *object, const struct field *fields, const void *base);

/* These give NULL for a member that is missing, and the second for one that is no object. */
const char *get_string(json_object *object, const char *name);
json_object *get_object(json_object *object, const char *name);

void put_boolean(json_object *object, const char *name, bool value);
/* In hexadecimal. */
void put_bytes(json_object *object, const char *name, const uint8_t *bytes, size_t size);
void put_number(json_object *object, const char *name, uint64_t value);
void put_string(json_object *object, const char *name, const char *value);
json_object *put_object(json_object *object, const char *name);
json_object *put_array(json_object *object, const char *name);
void append_number(json_object *array, uint64_t value);
void append_string(json_object *array, const char *value);
json_object *append_object(json_object *array);

/* Makes the text of a control command's failure, which lasts until the next. */
PRINTF_LIKE(1) const char *failure(const char *format, ...);

#endif
