/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The command slot and the response slot: one command at a time, under the device's lock. */
#ifndef PVRDMA_DEV_MBOX_H
#define PVRDMA_DEV_MBOX_H

#include <linux/completion.h>

#include "dev/pdir.h"
#include "hw/pvrdma_hw_cmd.h"

struct pvrdma_mbox {
	struct pvrdma_page request;
	struct pvrdma_page response;
	struct completion interrupt;
	/* The device's lock guards the rest. */
	u64 ncommands;
	u64 nfailures;
	u32 refusal_code; /* of the last command that was refused */
};

int pvrdma_mbox_alloc(struct pvrdma_dev *dev);
void pvrdma_mbox_free(struct pvrdma_dev *dev);
void pvrdma_mbox_interrupt(struct pvrdma_dev *dev);

/**
 * pvrdma_mbox_exec() - run a command; signals do not interrupt it
 * @dev: the device, locked
 * @cmd: the command
 * @req: its body; the header is filled in here
 * @resp: receives the response; NULL for a command that the device does not answer
 *
 * After a create has failed, the device has no use for the memory that it named.
 *
 * Return: 0; -EREMOTEIO if the device refused; -ETIMEDOUT or -EIO if it is halted,
 * by this command or an earlier one.
 */
int pvrdma_mbox_exec(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, union pvrdma_cmd_req *req,
		     union pvrdma_cmd_resp *resp);

/* For a caller that may know why the device refuses. It logs that, or else calls the second. */
int pvrdma_mbox_exec_quietly(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, union pvrdma_cmd_req *req,
			     union pvrdma_cmd_resp *resp);
void pvrdma_mbox_log_refusal(struct pvrdma_dev *dev, enum pvrdma_cmd cmd);

const char *pvrdma_cmd_name(enum pvrdma_cmd cmd);

#endif
