// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The command channel. The device has one slot for a request and one for a response, so commands
 * run one at a time, under the device's lock.
 */

#include "compat/compat.h"
#include "dev/dev.h"
#include "dev/trace.h"

/*
 * A command times out after ten seconds, which are counted in slices. When the clock of a guest
 * that was paused leaps forward, the leap uses up only one slice. So a vMotion does not make a
 * command time out.
 */
#define PVRDMA_MBOX_SLICE_MS 100
#define PVRDMA_MBOX_NSLICES 100

static const char *const pvrdma_cmd_names[PVRDMA_CMD_MAX] = {
	[PVRDMA_CMD_QUERY_PORT] = "QUERY_PORT",	    [PVRDMA_CMD_QUERY_PKEY] = "QUERY_PKEY",
	[PVRDMA_CMD_CREATE_PD] = "CREATE_PD",	    [PVRDMA_CMD_DESTROY_PD] = "DESTROY_PD",
	[PVRDMA_CMD_CREATE_MR] = "CREATE_MR",	    [PVRDMA_CMD_DESTROY_MR] = "DESTROY_MR",
	[PVRDMA_CMD_CREATE_CQ] = "CREATE_CQ",	    [PVRDMA_CMD_RESIZE_CQ] = "RESIZE_CQ",
	[PVRDMA_CMD_DESTROY_CQ] = "DESTROY_CQ",	    [PVRDMA_CMD_CREATE_QP] = "CREATE_QP",
	[PVRDMA_CMD_MODIFY_QP] = "MODIFY_QP",	    [PVRDMA_CMD_QUERY_QP] = "QUERY_QP",
	[PVRDMA_CMD_DESTROY_QP] = "DESTROY_QP",	    [PVRDMA_CMD_CREATE_UC] = "CREATE_UC",
	[PVRDMA_CMD_DESTROY_UC] = "DESTROY_UC",	    [PVRDMA_CMD_CREATE_BIND] = "CREATE_BIND",
	[PVRDMA_CMD_DESTROY_BIND] = "DESTROY_BIND", [PVRDMA_CMD_CREATE_SRQ] = "CREATE_SRQ",
	[PVRDMA_CMD_MODIFY_SRQ] = "MODIFY_SRQ",	    [PVRDMA_CMD_QUERY_SRQ] = "QUERY_SRQ",
	[PVRDMA_CMD_DESTROY_SRQ] = "DESTROY_SRQ",
};

const char *pvrdma_cmd_name(enum pvrdma_cmd cmd)
{
	return pvrdma_cmd_names[cmd];
}

int pvrdma_mbox_alloc(struct pvrdma_dev *dev)
{
	struct pvrdma_mbox *mbox = &dev->mbox;
	int err;

	init_completion(&mbox->interrupt);
	err = pvrdma_page_alloc(dev, &mbox->request) ?: pvrdma_page_alloc(dev, &mbox->response);
	if (err)
		pvrdma_mbox_free(dev);
	return err;
}

void pvrdma_mbox_free(struct pvrdma_dev *dev)
{
	pvrdma_page_free(dev, &dev->mbox.response);
	pvrdma_page_free(dev, &dev->mbox.request);
}

void pvrdma_mbox_interrupt(struct pvrdma_dev *dev)
{
	complete(&dev->mbox.interrupt);
}

/*
 * Only the ack field identifies a response. A request has a field for the device to echo, but the
 * in-tree driver ignores the echo, so it is not known whether the device makes one (U5).
 */
static bool pvrdma_mbox_answered(const struct pvrdma_mbox *mbox, enum pvrdma_cmd cmd)
{
	const struct pvrdma_cmd_resp_hdr *hdr = mbox->response.cpu;

	return pvrdma_index_load(&hdr->ack) == PVRDMA_CMD_FIRST_RESP + cmd;
}

static bool pvrdma_mbox_wait_slice(struct pvrdma_mbox *mbox, enum pvrdma_cmd cmd)
{
	unsigned long end = jiffies + msecs_to_jiffies(PVRDMA_MBOX_SLICE_MS);
	bool was_answered = pvrdma_mbox_answered(mbox, cmd);
	long left;

	while ((left = end - jiffies) > 0) {
		if (wait_for_completion_timeout(&mbox->interrupt, left) &&
		    pvrdma_mbox_answered(mbox, cmd))
			return true;
	}

	/*
	 * If the response was already there when this slice began, the device has had a whole slice
	 * to finish writing it. Its interrupt must have been lost, so accept it without one.
	 */
	return was_answered;
}

static int pvrdma_mbox_wait(struct pvrdma_mbox *mbox, enum pvrdma_cmd cmd)
{
	for (int i = 0; i < PVRDMA_MBOX_NSLICES; i++) {
		if (pvrdma_mbox_wait_slice(mbox, cmd))
			return 0;
	}
	return -ETIMEDOUT;
}

static int pvrdma_mbox_refused(struct pvrdma_dev *dev, u32 code)
{
	if (PCI_POSSIBLE_ERROR(code) && !pvrdma_regs_present(dev)) {
		pvrdma_dev_fail(dev, "the device is gone");
		return -EIO;
	}

	dev->mbox.refusal_code = code;
	return -EREMOTEIO;
}

/* The message is not a warning, because any user can provoke a refusal. */
void pvrdma_mbox_log_refusal(struct pvrdma_dev *dev, enum pvrdma_cmd cmd)
{
	dev_notice_ratelimited(&dev->pdev->dev, "the device refused %s with code %#x\n",
			       pvrdma_cmd_name(cmd), dev->mbox.refusal_code);
}

static int pvrdma_mbox_submit(struct pvrdma_dev *dev, enum pvrdma_cmd cmd,
			      const union pvrdma_cmd_req *req, union pvrdma_cmd_resp *resp)
{
	struct pvrdma_mbox *mbox = &dev->mbox;
	u32 code;

	memset(mbox->response.cpu, 0, sizeof(*resp));
	memcpy(mbox->request.cpu, req, sizeof(*req));
	reinit_completion(&mbox->interrupt);

	code = pvrdma_regs_request(dev);
	if (code)
		return pvrdma_mbox_refused(dev, code);
	if (!resp)
		return 0;

	/*
	 * The device's state after a timeout is unknown (U6). Only a reset makes sure that a late
	 * response is not mistaken for the response to a later command.
	 */
	if (pvrdma_mbox_wait(mbox, cmd)) {
		pvrdma_dev_fail(dev, "%s was not answered", pvrdma_cmd_name(cmd));
		return -ETIMEDOUT;
	}

	memcpy(resp, mbox->response.cpu, sizeof(*resp));
	return resp->hdr.err ? pvrdma_mbox_refused(dev, resp->hdr.err) : 0;
}

int pvrdma_mbox_exec_quietly(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, union pvrdma_cmd_req *req,
			     union pvrdma_cmd_resp *resp)
{
	struct pvrdma_mbox *mbox = &dev->mbox;
	int err;

	lockdep_assert_held(&dev->lock);

	if (!pvrdma_dev_is_running(dev))
		return -EIO;

	req->hdr.cmd = cpu_to_le32(cmd);
	mbox->ncommands++;
	err = pvrdma_mbox_submit(dev, cmd, req, resp);
	if (err)
		mbox->nfailures++;

	trace_pvrdma_command(dev->pdev, pvrdma_cmd_name(cmd), err);
	return err;
}

int pvrdma_mbox_exec(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, union pvrdma_cmd_req *req,
		     union pvrdma_cmd_resp *resp)
{
	int err = pvrdma_mbox_exec_quietly(dev, cmd, req, resp);

	if (err == -EREMOTEIO)
		pvrdma_mbox_log_refusal(dev, cmd);
	return err;
}
