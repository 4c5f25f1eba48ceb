/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The log, and the list of complaints that fail a test. */
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include <json-c/json.h>

#include "base.h"

/* For what is worth knowing and nobody's fault. */
PRINTF_LIKE(2) void note(const struct device *dev, const char *format, ...);

/* The guest broke a rule of the datasheet. Returns EINVAL, for refusing a command. */
PRINTF_LIKE(2) int complain(const struct device *dev, const char *format, ...);

/* Likewise, but the stock software does it too, so only a pedantic device complains. */
PRINTF_LIKE(2) int quibble(const struct device *dev, const char *format, ...);

json_object *take_complaints(void);

#endif
