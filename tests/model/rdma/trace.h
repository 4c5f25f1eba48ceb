/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A decoded record of what the guest says to a device, one JSON object to a line. */
#ifndef MODEL_TRACE_H
#define MODEL_TRACE_H

#include "command.h"

struct wq;

/* These do nothing while there is no trace. */
void trace_register(struct device *dev, const char *access, uint32_t offset, uint32_t value);
void trace_shared_region(struct device *dev);
void trace_command(struct device *dev, const struct command *cmd, int err);
void trace_doorbell(struct device *dev, const char *name, uint32_t handle, uint32_t context);
/* The WQEs from @index to the queue's tail. */
void trace_wqes(const struct wq *wq, uint32_t index);

#endif
