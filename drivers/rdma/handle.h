/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Gets a handle from the device for a new object. */
#ifndef PVRDMA_RDMA_HANDLE_H
#define PVRDMA_RDMA_HANDLE_H

#include "rdma/pvrdma.h"

/* All need the device's lock. Requesting creates the object on the device. */
int pvrdma_handle_request(struct pvrdma_object *object, u32 *handle);
/* Destroys what was just created. If the device refuses, this gives up, which resets it. */
void pvrdma_handle_destroy_or_reset(struct pvrdma_object *object, u32 handle);
void pvrdma_handle_fail_device(struct pvrdma_object *object);

#endif
