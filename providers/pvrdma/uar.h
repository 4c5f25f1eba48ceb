/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A user context's doorbell page. Every write to it is a VM exit. */
#ifndef PVRDMA_UAR_H
#define PVRDMA_UAR_H

#include <stdint.h>

struct pvrdma_uar {
	void *page;
};

int pvrdma_uar_map(struct pvrdma_uar *uar, int cmd_fd);
void pvrdma_uar_unmap(struct pvrdma_uar *uar);
void pvrdma_uar_write(struct pvrdma_uar *uar, uint32_t offset, uint32_t value);

#endif
