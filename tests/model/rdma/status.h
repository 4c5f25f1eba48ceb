/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A device's counters and state, as JSON. */
#ifndef MODEL_STATUS_H
#define MODEL_STATUS_H

#include "common/fields.h"

void status_write(struct json_object *status, const struct device *dev);
/* The live QPs, CQs and SRQs, so that an order can name one. */
void status_write_queues(struct json_object *reply, const struct device *dev);

#endif
