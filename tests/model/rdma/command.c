// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "context.h"
#include "cq.h"
#include "device.h"
#include "mr.h"
#include "qp.h"
#include "srq.h"
#include "trace.h"

const char *const command_names[] = {
	[PVRDMA_CMD_QUERY_PORT] = "query_port",	    [PVRDMA_CMD_QUERY_PKEY] = "query_pkey",
	[PVRDMA_CMD_CREATE_PD] = "create_pd",	    [PVRDMA_CMD_DESTROY_PD] = "destroy_pd",
	[PVRDMA_CMD_CREATE_MR] = "create_mr",	    [PVRDMA_CMD_DESTROY_MR] = "destroy_mr",
	[PVRDMA_CMD_CREATE_CQ] = "create_cq",	    [PVRDMA_CMD_RESIZE_CQ] = "resize_cq",
	[PVRDMA_CMD_DESTROY_CQ] = "destroy_cq",	    [PVRDMA_CMD_CREATE_QP] = "create_qp",
	[PVRDMA_CMD_MODIFY_QP] = "modify_qp",	    [PVRDMA_CMD_QUERY_QP] = "query_qp",
	[PVRDMA_CMD_DESTROY_QP] = "destroy_qp",	    [PVRDMA_CMD_CREATE_UC] = "create_uc",
	[PVRDMA_CMD_DESTROY_UC] = "destroy_uc",	    [PVRDMA_CMD_CREATE_BIND] = "create_bind",
	[PVRDMA_CMD_DESTROY_BIND] = "destroy_bind", [PVRDMA_CMD_CREATE_SRQ] = "create_srq",
	[PVRDMA_CMD_MODIFY_SRQ] = "modify_srq",	    [PVRDMA_CMD_QUERY_SRQ] = "query_srq",
	[PVRDMA_CMD_DESTROY_SRQ] = "destroy_srq",   [PVRDMA_CMD_MAX] = NULL,
};

enum reply_kind {
	REPLY_AWAITED,
	REPLY_NONE, /* the datasheet's kind A */
	REPLY_UNREAD, /* and its kind B */
};

struct handler {
	int (*run)(struct device *dev, struct command *cmd);
	enum reply_kind reply;
	enum object_kind destroys;
};

struct reply {
	struct device *dev;
	union pvrdma_cmd_resp body;
	struct timer timer;

	LIST_ENTRY(reply) link;
};

static int destroy(struct device *dev, struct command *cmd);

static const struct handler handlers[PVRDMA_CMD_MAX] = {
	[PVRDMA_CMD_QUERY_PORT] = { .run = port_query },
	[PVRDMA_CMD_QUERY_PKEY] = { .run = port_query_pkey },
	[PVRDMA_CMD_CREATE_BIND] = { .run = port_bind, .reply = REPLY_NONE },
	[PVRDMA_CMD_DESTROY_BIND] = { .run = port_unbind, .reply = REPLY_NONE },
	[PVRDMA_CMD_CREATE_UC] = { .run = context_create },
	[PVRDMA_CMD_CREATE_PD] = { .run = pd_create },
	[PVRDMA_CMD_CREATE_MR] = { .run = mr_create },
	[PVRDMA_CMD_CREATE_CQ] = { .run = cq_create },
	[PVRDMA_CMD_CREATE_QP] = { .run = qp_create },
	[PVRDMA_CMD_MODIFY_QP] = { .run = qp_modify },
	[PVRDMA_CMD_QUERY_QP] = { .run = qp_query },
	[PVRDMA_CMD_CREATE_SRQ] = { .run = srq_create },
	[PVRDMA_CMD_MODIFY_SRQ] = { .run = srq_modify, .reply = REPLY_UNREAD },
	[PVRDMA_CMD_QUERY_SRQ] = { .run = srq_query },
	[PVRDMA_CMD_DESTROY_UC] = { destroy, REPLY_NONE, OBJECT_UC },
	[PVRDMA_CMD_DESTROY_PD] = { destroy, REPLY_NONE, OBJECT_PD },
	[PVRDMA_CMD_DESTROY_MR] = { destroy, REPLY_NONE, OBJECT_MR },
	[PVRDMA_CMD_DESTROY_CQ] = { destroy, REPLY_NONE, OBJECT_CQ },
	[PVRDMA_CMD_DESTROY_QP] = { destroy, REPLY_UNREAD, OBJECT_QP },
	[PVRDMA_CMD_DESTROY_SRQ] = { destroy, REPLY_UNREAD, OBJECT_SRQ },
};

static int destroy(struct device *dev, struct command *cmd)
{
	enum object_kind kind = handlers[cmd->req.hdr.cmd].destroys;

	return object_destroy(dev, kind, fault_real_handle(dev, kind, cmd->req.destroy.handle));
}

/* The ack goes last, so that it vouches for the rest. */
static void write_response(struct device *dev, const union pvrdma_cmd_resp *response)
{
	union pvrdma_cmd_resp *slot = dma_at(dev, dev->shared.resp_slot_dma), body = *response;

	body.hdr.ack = 0;
	*slot = body;
	__atomic_store_n(&slot->hdr.ack, response->hdr.ack, __ATOMIC_RELEASE);
	irq_raise(dev, PVRDMA_INTR_CAUSE_RESPONSE);
}

static void reply_free(struct reply *reply)
{
	timer_stop(&reply->timer);
	LIST_REMOVE(reply, link);
	free(reply);
}

static void reply_due(struct timer *timer)
{
	struct reply *reply = container_of(timer, struct reply, timer);

	write_response(reply->dev, &reply->body);
	reply_free(reply);
}

static void respond(struct device *dev, const union pvrdma_cmd_resp *response, uint32_t delay_ms)
{
	struct reply *reply;

	if (!delay_ms) {
		write_response(dev, response);
		return;
	}
	reply = zalloc(1, sizeof(*reply));
	reply->dev = dev;
	reply->body = *response;
	LIST_INSERT_HEAD(&dev->late_replies, reply, link);
	timer_start(&reply->timer, delay_ms * NS_PER_MS, reply_due);
}

void command_release_replies(struct device *dev)
{
	while (!LIST_EMPTY(&dev->late_replies))
		reply_due(&LIST_FIRST(&dev->late_replies)->timer);
}

void command_cancel_replies(struct device *dev)
{
	while (!LIST_EMPTY(&dev->late_replies))
		reply_free(LIST_FIRST(&dev->late_replies));
}

static void finish(struct device *dev, struct command *cmd)
{
	enum reply_kind kind = handlers[cmd->req.hdr.cmd].reply;
	uint32_t delay_ms = dev->settings.reply_delay_ms;
	uint64_t cookie = cmd->req.hdr.response;

	cmd->resp.hdr.ack = PVRDMA_CMD_FIRST_RESP + cmd->req.hdr.cmd;
	cmd->resp.hdr.response = dev->settings.no_cookie ? ~cookie : cookie;

	if (kind == REPLY_AWAITED) {
		if (fault_alter_reply(dev, cmd->req.hdr.cmd, &cmd->resp, &delay_ms))
			respond(dev, &cmd->resp, delay_ms);
	} else if (dev->settings.stray_interrupts && kind == REPLY_UNREAD) {
		write_response(dev, &cmd->resp);
	} else if (dev->settings.stray_interrupts) {
		irq_raise(dev, PVRDMA_INTR_CAUSE_RESPONSE);
	}
}

/* Returns an errno, and tells whether that goes in the response instead of in ERR. */
static int run(struct device *dev, struct command *cmd, bool *in_reply)
{
	uint32_t code = cmd->req.hdr.cmd;
	const struct handler *handler = &handlers[code];

	*in_reply = false;
	if (fault_strikes(dev, FAULT_REFUSE, code, NULL)) {
		if (handler->run == destroy || handler->run == port_unbind)
			dev->faults.excused = true;
		return EIO;
	}

	*in_reply = handler->reply == REPLY_AWAITED &&
		    fault_strikes(dev, FAULT_REFUSE_IN_REPLY, code, NULL);
	if (*in_reply)
		return EIO;

	*in_reply = code == PVRDMA_CMD_MODIFY_QP;
	return handler->run(dev, cmd);
}

static void check_channel(struct device *dev, uint32_t code)
{
	const union pvrdma_cmd_resp *slot = dma_at(dev, dev->shared.resp_slot_dma);

	if (!LIST_EMPTY(&dev->late_replies))
		quibble(dev, "%s before the last command was answered (U2)", command_names[code]);
	else if (handlers[code].reply == REPLY_AWAITED && slot->hdr.ack)
		quibble(dev, "%s with an old ack in the response slot (U3)", command_names[code]);
}

int command_submit(struct device *dev)
{
	struct command cmd;
	bool in_reply;
	uint32_t code;
	int err;

	memcpy(&cmd.req, dma_at(dev, dev->shared.cmd_slot_dma), sizeof(cmd.req));
	memset(&cmd.resp, 0, sizeof(cmd.resp));
	code = cmd.req.hdr.cmd;
	if (code >= PVRDMA_CMD_MAX || !handlers[code].run)
		return complain(dev, "command %u", code);
	dev->counters.commands[code]++;
	check_channel(dev, code);

	err = run(dev, &cmd, &in_reply);
	trace_command(dev, &cmd, err);
	if (err)
		note(dev, "refused %s: %s", command_names[code], strerror(err));
	if (err && !in_reply)
		return err;

	cmd.resp.hdr.err = err;
	finish(dev, &cmd);
	return 0;
}
