/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The command channel: docs/abi/pvrdma-device.md, 11. */
#ifndef MODEL_COMMAND_H
#define MODEL_COMMAND_H

#include "base.h"

LIST_HEAD(reply_list, reply);

/* The device's own copy of a request, and the body of the response to it. */
struct command {
	union pvrdma_cmd_req req;
	union pvrdma_cmd_resp resp;
};

/* By code, and ending with NULL. */
extern const char *const command_names[PVRDMA_CMD_MAX + 1];

/* Runs the command in the slot. Returns 0, or the errno that ERR is to show. */
int command_submit(struct device *dev);
/* Gives the delayed replies now, or never. */
void command_release_replies(struct device *dev);
void command_cancel_replies(struct device *dev);

#endif
