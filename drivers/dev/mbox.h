/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The command channel. The device has one slot for a request and one for a response, so commands
 * run one at a time, under the device's lock.
 */
#ifndef PVRDMA_DEV_MBOX_H
#define PVRDMA_DEV_MBOX_H

#include <linux/completion.h>

#include "dev/pdir.h"
#include "hw/pvrdma_hw_cmd.h"

/**
 * struct pvrdma_mbox - the command channel
 * @request: the page from which the device reads a command
 * @response: the page to which the device writes its response
 * @interrupt: completed by each response interrupt, including stray ones
 * @ncommands: how many commands have been submitted
 * @nfailures: how many of those commands have failed
 * @refusal_code: the device's error code for the last command that it refused
 *
 * The device's lock guards the contents of both pages, @ncommands, @nfailures and @refusal_code.
 */
struct pvrdma_mbox {
	struct pvrdma_page request;
	struct pvrdma_page response;
	struct completion interrupt;
	u64 ncommands;
	u64 nfailures;
	u32 refusal_code;
};

int pvrdma_mbox_alloc(struct pvrdma_dev *dev);
void pvrdma_mbox_free(struct pvrdma_dev *dev);
void pvrdma_mbox_interrupt(struct pvrdma_dev *dev);

/**
 * pvrdma_mbox_exec() - run a command, and log a refusal
 * @dev: the device
 * @cmd: the command
 * @req: the request. The caller fills in the body, and this function the header.
 * @resp: receives the response; NULL for a command whose response is not waited for
 *
 * If the device does not respond in ten seconds, or has disappeared, this function calls
 * pvrdma_dev_fail(). So any command can end in a reset that loses every object.
 *
 * If a create command fails, for whatever reason, the device does not use the memory that the
 * command named, and the caller may free that memory.
 *
 * Context: The caller holds the device's lock. May sleep, and signals do not interrupt the wait.
 * Return: 0; -EREMOTEIO if the device refused the command; -ETIMEDOUT if it did not respond; or
 *	-EIO if it was not running or has disappeared. After -ETIMEDOUT or -EIO the device is
 *	halted.
 */
int pvrdma_mbox_exec(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, union pvrdma_cmd_req *req,
		     union pvrdma_cmd_resp *resp);

/**
 * pvrdma_mbox_exec_quietly() - run a command, and leave it to the caller to log a refusal
 * @dev: the device
 * @cmd: the command
 * @req: the request, as for pvrdma_mbox_exec()
 * @resp: receives the response, as for pvrdma_mbox_exec()
 *
 * The device gives no reason for a refusal, but the caller may be able to work one out. After
 * -EREMOTEIO, the caller either logs that reason or calls pvrdma_mbox_log_refusal().
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: the same as pvrdma_mbox_exec().
 */
int pvrdma_mbox_exec_quietly(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, union pvrdma_cmd_req *req,
			     union pvrdma_cmd_resp *resp);

/**
 * pvrdma_mbox_log_refusal() - log the last refusal, with the device's error code
 * @dev: the device
 * @cmd: the command that was refused
 *
 * Context: The caller has held the device's lock since it ran the command.
 */
void pvrdma_mbox_log_refusal(struct pvrdma_dev *dev, enum pvrdma_cmd cmd);

const char *pvrdma_cmd_name(enum pvrdma_cmd cmd);

#endif
