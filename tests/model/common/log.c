// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "log.h"

/* A guest can break a rule at every doorbell, and the first few tell the story. */
#define MAX_COMPLAINTS 100
#define MAX_TEXT 256

static const char *const culprit_names[CULPRITS] = {
	[CULPRIT_DRIVER] = "driver",
	[CULPRIT_USER] = "user",
};

/* Each has its own list, so that a careless program cannot crowd out a fault of the driver's. */
static struct complaints {
	char texts[MAX_COMPLAINTS][MAX_TEXT];
	size_t count;
} against[CULPRITS];

static void describe(char *text, const struct function *function, const char *format,
		     va_list arguments)
{
	int used = snprintf(text, MAX_TEXT, "%s %u: ", function->kind->name, function->number);

	vsnprintf(text + used, MAX_TEXT - used, format, arguments);
}

void log_vnote(const struct function *function, const char *format, va_list arguments)
{
	char text[MAX_TEXT];

	describe(text, function, format, arguments);
	fprintf(stderr, "%s\n", text);
}

void log_note(const struct function *function, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_vnote(function, format, arguments);
	va_end(arguments);
}

void log_vcomplaint(const struct function *function, enum culprit culprit, const char *format,
		    va_list arguments)
{
	struct complaints *complaints = &against[culprit];
	char *text;

	if (complaints->count == MAX_COMPLAINTS)
		return;
	text = complaints->texts[complaints->count++];
	describe(text, function, format, arguments);
	fprintf(stderr, "complaint against the %s: %s\n", culprit_names[culprit], text);
}

static json_object *take(struct complaints *complaints)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < complaints->count; i++)
		append_string(list, complaints->texts[i]);
	complaints->count = 0;
	return list;
}

json_object *take_complaints(const char *name)
{
	for (int culprit = 0; culprit < CULPRITS; culprit++)
		if (!strcmp(name, culprit_names[culprit]))
			return take(&against[culprit]);
	return NULL;
}
