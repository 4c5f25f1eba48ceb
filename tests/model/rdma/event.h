/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The async event ring and the CQ notification ring: docs/abi/pvrdma-device.md, 18. */
#ifndef MODEL_EVENT_H
#define MODEL_EVENT_H

#include "rings.h"

struct event_ring {
	struct pages pages;
	struct ring ring;
};

int events_open(struct device *dev);
void events_close(struct device *dev);

void event_raise(struct device *dev, uint32_t type, uint32_t info);
void event_notify_cq(struct device *dev, uint32_t handle);

#endif
