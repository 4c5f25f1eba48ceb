/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The registers of BAR 1. Each access is a VM exit, and has taken effect when it returns. */
#ifndef PVRDMA_DEV_REGS_H
#define PVRDMA_DEV_REGS_H

#include "hw/pvrdma_hw.h"

struct pvrdma_dev;

int pvrdma_regs_map(struct pvrdma_dev *dev);
void pvrdma_regs_unmap(struct pvrdma_dev *dev);

u32 pvrdma_regs_version(struct pvrdma_dev *dev);
bool pvrdma_regs_present(struct pvrdma_dev *dev);
void pvrdma_regs_set_shared_region(struct pvrdma_dev *dev, dma_addr_t region);
void pvrdma_regs_reset(struct pvrdma_dev *dev);

/*
 * pvrdma_regs_control() writes CTL, and pvrdma_regs_request() submits the command in the request
 * slot. Both need the device's lock. Both return the ERR register, which is zero for success and
 * otherwise an undocumented code.
 */
u32 pvrdma_regs_control(struct pvrdma_dev *dev, enum pvrdma_device_ctl control);
u32 pvrdma_regs_request(struct pvrdma_dev *dev);

void pvrdma_regs_enable_interrupts(struct pvrdma_dev *dev, bool enable);
/* Reads the pending interrupt causes from ICR. The read is assumed to clear them (U20). */
u32 pvrdma_regs_take_causes(struct pvrdma_dev *dev);

#endif
