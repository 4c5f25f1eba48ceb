/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Gets a handle from the device for a new object. */
#ifndef PVRDMA_RDMA_HANDLE_H
#define PVRDMA_RDMA_HANDLE_H

#include "rdma/pvrdma.h"

/**
 * pvrdma_handle_request() - create an object on the device, avoiding dead objects' handles and keys
 * @object: a new or dormant object, whose parents are live
 * @handle: where to store the handle
 *
 * Context: The caller holds the device's lock.
 * Return: 0 or a negative errno.
 */
int pvrdma_handle_request(struct pvrdma_object *object, u32 *handle);

/*
 * Destroys the decoy or unusable copy of @object that was just created as @handle, and resets the
 * device if it refuses. Needs the device's lock.
 */
void pvrdma_handle_destroy_or_reset(struct pvrdma_object *object, u32 handle);
/* Resets the device, which has refused to destroy such a copy. Needs the device's lock. */
void pvrdma_handle_fail_device(struct pvrdma_object *object);

#endif
