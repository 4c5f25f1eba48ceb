/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Serves a function to QEMU, in the protocol of QEMU's docs/interop/vfio-user.rst. */
#ifndef MODEL_VFIO_USER_H
#define MODEL_VFIO_USER_H

#include "function.h"

/* One client at a time, which may come late, leave and be followed by another. */
void vfio_user_serve(struct function *function, const char *path);

#endif
