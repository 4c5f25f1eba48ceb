// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/log.h"
#include "context.h"
#include "device.h"

static void record(const struct device *dev, uint32_t context, const char *format,
		   va_list arguments)
{
	log_vcomplaint(&dev->function, context == KERNEL_CONTEXT ? CULPRIT_DRIVER : CULPRIT_USER,
		       format, arguments);
}

void note(const struct device *dev, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	log_vnote(&dev->function, format, arguments);
	va_end(arguments);
}

int complain(const struct device *dev, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	record(dev, KERNEL_CONTEXT, format, arguments);
	va_end(arguments);
	return EINVAL;
}

int quibble(const struct device *dev, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (dev->settings.pedantic)
		record(dev, KERNEL_CONTEXT, format, arguments);
	va_end(arguments);
	return EINVAL;
}

void complain_of(const struct device *dev, uint32_t context, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	record(dev, context, format, arguments);
	va_end(arguments);
}

void quibble_of(const struct device *dev, uint32_t context, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (dev->settings.pedantic)
		record(dev, context, format, arguments);
	va_end(arguments);
}
