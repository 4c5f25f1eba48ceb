// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>
#include <stdio.h>

#include "device.h"

/* A guest can break a rule at every doorbell, and the first few tell the story. */
#define MAX_COMPLAINTS 100
#define MAX_TEXT 256

static char complaints[MAX_COMPLAINTS][MAX_TEXT];
static size_t ncomplaints;

static void describe(char *text, const struct device *dev, const char *format, va_list arguments)
{
	int used = snprintf(text, MAX_TEXT, "device %u: ", dev->number);

	vsnprintf(text + used, MAX_TEXT - used, format, arguments);
}

static void record(const struct device *dev, const char *format, va_list arguments)
{
	if (ncomplaints == MAX_COMPLAINTS)
		return;
	describe(complaints[ncomplaints], dev, format, arguments);
	fprintf(stderr, "complaint: %s\n", complaints[ncomplaints++]);
}

void note(const struct device *dev, const char *format, ...)
{
	char text[MAX_TEXT];
	va_list arguments;

	va_start(arguments, format);
	describe(text, dev, format, arguments);
	va_end(arguments);
	fprintf(stderr, "%s\n", text);
}

int complain(const struct device *dev, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	record(dev, format, arguments);
	va_end(arguments);
	return EINVAL;
}

int quibble(const struct device *dev, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (dev->settings.pedantic)
		record(dev, format, arguments);
	va_end(arguments);
	return EINVAL;
}

json_object *take_complaints(void)
{
	json_object *list = json_object_new_array();

	for (size_t i = 0; i < ncomplaints; i++)
		json_object_array_add(list, json_object_new_string(complaints[i]));
	ncomplaints = 0;
	return list;
}
