/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The RDMA function's notes and complaints. */
#ifndef MODEL_REPORT_H
#define MODEL_REPORT_H

#include "base.h"

/* For what is worth knowing and nobody's fault. */
PRINTF_LIKE(2) void note(const struct device *dev, const char *format, ...);

/* The driver broke a rule of the datasheet. Returns EINVAL, for refusing a command. */
PRINTF_LIKE(2) int complain(const struct device *dev, const char *format, ...);

/* Likewise, but the stock software does it too, so only a pedantic device complains. */
PRINTF_LIKE(2) int quibble(const struct device *dev, const char *format, ...);

/*
 * The same two, for a fault in a ring or a doorbell that belongs to @context. A user context
 * writes those without the driver's help, so the blame then goes to user space.
 */
PRINTF_LIKE(3)
void complain_of(const struct device *dev, uint32_t context, const char *format, ...);
PRINTF_LIKE(3) void quibble_of(const struct device *dev, uint32_t context, const char *format, ...);

#endif
