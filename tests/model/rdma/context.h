/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* User contexts and protection domains, which own the other objects. */
#ifndef MODEL_CONTEXT_H
#define MODEL_CONTEXT_H

#include "command.h"
#include "object.h"

/* The kernel's context has a handle and a doorbell page, both 0, but no object. */
#define KERNEL_CONTEXT 0

struct context {
	struct object object;
	uint32_t uar_page;
};

struct pd {
	struct object object;
	uint32_t context;
};

int context_create(struct device *dev, struct command *cmd);
int pd_create(struct device *dev, struct command *cmd);

/* The index in BAR 2 of a frame number from the guest. It may be out of range. */
uint64_t context_uar_page(const struct device *dev, uint64_t pfn);
/* Complains if there is no such context. */
bool context_expect(const struct device *dev, uint32_t handle);
void context_hold(struct device *dev, uint32_t handle);
void context_put(struct device *dev, uint32_t handle);

#endif
