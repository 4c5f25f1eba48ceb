/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The RDMA function's commands on the control socket: docs/model.md. */
#ifndef MODEL_ACTIONS_H
#define MODEL_ACTIONS_H

#include "common/function.h"

extern const struct action device_actions[];

#endif
