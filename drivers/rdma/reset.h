/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Halts the device and starts it again. reset.c says what survives. */
#ifndef PVRDMA_RDMA_RESET_H
#define PVRDMA_RDMA_RESET_H

#include "rdma/pvrdma.h"

/**
 * pvrdma_reset_init() - set up the work items that reset and restart the device
 * @adapter: a newly allocated adapter
 */
void pvrdma_reset_init(struct pvrdma_adapter *adapter);

/**
 * pvrdma_reset_halted() - bring the driver's state into line with a device that has been reset
 * @dev: the device, which has forgotten every object and no longer touches memory
 *
 * This is the halted callback of &struct pvrdma_dev_ops. It reports DEVICE_FATAL, takes the
 * doorbell pages away from applications, makes every object dormant or dead, empties the quarantine
 * and takes the port down. If a failure caused the reset, it also schedules the restart.
 *
 * Context: The caller holds the device's lock, and may be in the middle of any command.
 */
void pvrdma_reset_halted(struct pvrdma_dev *dev);

/**
 * pvrdma_reset_after_fatal_event() - schedule a reset, because the device has raised DEVICE_FATAL
 * @adapter: the adapter
 *
 * Context: Any context, including the device's interrupt.
 */
void pvrdma_reset_after_fatal_event(struct pvrdma_adapter *adapter);

/**
 * pvrdma_reset_and_stop() - reset the device, and leave it halted
 * @adapter: the adapter
 *
 * This is for suspend, a PCI reset, shutdown and removal. It cancels any scheduled restart, so the
 * device stays halted until pvrdma_restart_now().
 *
 * Context: Process context. Takes the device's lock.
 */
void pvrdma_reset_and_stop(struct pvrdma_adapter *adapter);

/**
 * pvrdma_restart_now() - start a halted device at once, and restore the kernel's objects
 * @adapter: the adapter
 *
 * This is for resume and for the end of a PCI reset. If it fails, another attempt is scheduled.
 *
 * Context: Process context. Takes the device's lock.
 */
void pvrdma_restart_now(struct pvrdma_adapter *adapter);

#endif
