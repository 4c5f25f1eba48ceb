/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Ethernet function's commands on the control socket: docs/model-ethernet.md. */
#ifndef MODEL_ETHERNET_ACTIONS_H
#define MODEL_ETHERNET_ACTIONS_H

#include "common/function.h"

extern const struct action nic_actions[];

#endif
