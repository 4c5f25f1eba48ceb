// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>

#include "fields.h"

const struct field *field_find(const struct field *fields, const char *name)
{
	for (; fields->name; fields++)
		if (!strcmp(fields->name, name))
			return fields;
	return NULL;
}

static bool parse_name(const char *const *names, json_object *value, uint64_t *number)
{
	if (!json_object_is_type(value, json_type_string))
		return false;
	for (*number = 0; names[*number]; ++*number)
		if (!strcmp(names[*number], json_object_get_string(value)))
			return true;
	return false;
}

static bool parse_number(json_object *value, uint64_t *number)
{
	*number = json_object_get_uint64(value);
	return json_object_is_type(value, json_type_boolean) ||
	       (json_object_is_type(value, json_type_int) && json_object_get_int64(value) >= 0);
}

bool field_parse(const struct field *field, void *base, json_object *value)
{
	uint64_t number;

	if (!(field->names ? parse_name(field->names, value, &number) :
			     parse_number(value, &number)))
		return false;
	if (field->size < sizeof(number) && number >> (CHAR_BIT * field->size))
		return false;
	memcpy((char *)base + field->offset, &number, field->size);
	return true;
}

void put_bytes(json_object *object, const char *name, const uint8_t *bytes, size_t size)
{
	char *text = zalloc(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", bytes[i]);
	put_string(object, name, text);
	free(text);
}

void field_write(json_object *object, const struct field *field, const void *base)
{
	const uint8_t *bytes = (const uint8_t *)base + field->offset;
	uint64_t number = 0;

	if (field->size > sizeof(number) || !is_power_of_two(field->size)) {
		put_bytes(object, field->name, bytes, field->size);
		return;
	}
	memcpy(&number, bytes, field->size);
	put_number(object, field->name, number);
}

void fields_write(json_object *object, const struct field *fields, const void *base)
{
	for (; fields->name; fields++)
		field_write(object, fields, base);
}

const char *get_string(json_object *object, const char *name)
{
	return json_object_get_string(json_object_object_get(object, name));
}

json_object *get_object(json_object *object, const char *name)
{
	json_object *member = json_object_object_get(object, name);

	return json_object_is_type(member, json_type_object) ? member : NULL;
}

void put_boolean(json_object *object, const char *name, bool value)
{
	json_object_object_add(object, name, json_object_new_boolean(value));
}

void put_number(json_object *object, const char *name, uint64_t value)
{
	json_object_object_add(object, name, json_object_new_uint64(value));
}

void put_string(json_object *object, const char *name, const char *value)
{
	json_object_object_add(object, name, json_object_new_string(value));
}

json_object *put_object(json_object *object, const char *name)
{
	json_object *child = json_object_new_object();

	json_object_object_add(object, name, child);
	return child;
}

json_object *put_array(json_object *object, const char *name)
{
	json_object *child = json_object_new_array();

	json_object_object_add(object, name, child);
	return child;
}

void append_number(json_object *array, uint64_t value)
{
	json_object_array_add(array, json_object_new_uint64(value));
}

void append_string(json_object *array, const char *value)
{
	json_object_array_add(array, json_object_new_string(value));
}

json_object *append_object(json_object *array)
{
	json_object *child = json_object_new_object();

	json_object_array_add(array, child);
	return child;
}

const char *failure(const char *format, ...)
{
	static char text[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return text;
}
