// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Who holds a device's queues and regions, from the kernel's resource tracker. */

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <rdma/rdma_netlink.h>
#include <stdlib.h>
#include <string.h>

#include "facts.h"

/*
 * RDMA_NLDEV_CMD_RES_SRQ_GET and RDMA_NLDEV_ATTR_RES_SRQ, which the headers of Linux 5.10 lack.
 * The running kernel may be newer than the headers, so the doctor always asks.
 */
#define NLDEV_CMD_RES_SRQ_GET 23
#define NLDEV_ATTR_RES_SRQ 88

struct resource_kind {
	int command;
	int table;
	size_t count_offset; /* in struct holder */
};

static const struct resource_kind resource_kinds[] = {
	{ RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP, offsetof(struct holder, qps) },
	{ RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ, offsetof(struct holder, cqs) },
	{ RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR, offsetof(struct holder, mrs) },
};

static const struct resource_kind srq_kind = { NLDEV_CMD_RES_SRQ_GET, NLDEV_ATTR_RES_SRQ,
					       offsetof(struct holder, srqs) };

struct census {
	struct adapter *adapter;
	const struct resource_kind *kind;
};

static struct holder describe_process(uint32_t pid)
{
	const char *pinned_kib = find_line(text("/proc/%u/status", pid), "VmPin:\t");
	char *name = read_line(text("/proc/%u", pid), "comm");

	return (struct holder){
		.pid = pid,
		.name = name ? printable(name) : "?",
		.pinned_bytes = pinned_kib ? 1024 * atoll(strchr(pinned_kib, '\t')) : -1,
	};
}

static struct holder *holder_of(struct adapter *adapter, struct nlattr *entry)
{
	struct nlattr *pid = nla_find(nla_data(entry), nla_len(entry), RDMA_NLDEV_ATTR_RES_PID);
	struct nlattr *module = nla_find(nla_data(entry), nla_len(entry),
					 RDMA_NLDEV_ATTR_RES_KERN_NAME);
	const char *name = module ? nla_get_string(module) : "?";
	struct holder *holder;

	for (size_t i = 0; i < adapter->holders.count; i++) {
		holder = &adapter->holders.at[i];
		if (pid ? holder->pid == nla_get_u32(pid) :
			  !holder->pid && equal(holder->name, name))
			return holder;
	}

	holder = APPEND(adapter->holders);
	if (pid)
		*holder = describe_process(nla_get_u32(pid));
	else
		*holder = (struct holder){ .name = text("%s", name), .pinned_bytes = -1 };
	return holder;
}

static int count_entries(struct nl_msg *message, void *data)
{
	const struct census *census = data;
	struct nlattr *table = nlmsg_find_attr(nlmsg_hdr(message), 0, census->kind->table);
	struct nlattr *entry;
	int left;

	if (!table)
		return NL_OK;
	nla_for_each_nested(entry, table, left) {
		char *holder = (char *)holder_of(census->adapter, entry);

		++*(unsigned int *)(holder + census->kind->count_offset);
	}
	return NL_OK;
}

/* Fails if the kernel does not track this kind. */
static bool take_census(struct nl_sock *socket, struct census *census, int device_index)
{
	int type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, census->kind->command);
	struct nl_msg *request = must_have(nlmsg_alloc_simple(type, NLM_F_DUMP));
	bool answered;

	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, count_entries, census);
	answered = !nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, device_index) &&
		   nl_send_auto(socket, request) >= 0 && !nl_recvmsgs_default(socket);
	nlmsg_free(request);
	return answered;
}

/* Finds none in a container that is denied netlink. */
void holders_find(struct adapter *adapter, int device_index)
{
	struct nl_sock *socket = must_have(nl_socket_alloc());

	nl_socket_disable_auto_ack(socket);
	if (device_index >= 0 && !nl_connect(socket, NETLINK_RDMA)) {
		for (size_t i = 0; i < ARRAY_SIZE(resource_kinds); i++)
			take_census(socket, &(struct census){ adapter, &resource_kinds[i] },
				    device_index);
		adapter->srqs_tracked = take_census(socket, &(struct census){ adapter, &srq_kind },
						    device_index);
	}
	nl_socket_free(socket);
}
