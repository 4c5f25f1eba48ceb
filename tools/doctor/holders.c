// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Who holds a device's queues and regions, from the kernel's resource tracker. */

#include "nldev.h"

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

static const struct resource_kind qp_kind = { RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP,
					      offsetof(struct holder, qps) };
static const struct resource_kind cq_kind = { RDMA_NLDEV_CMD_RES_CQ_GET, RDMA_NLDEV_ATTR_RES_CQ,
					      offsetof(struct holder, cqs) };
static const struct resource_kind mr_kind = { RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR,
					      offsetof(struct holder, mrs) };
static const struct resource_kind srq_kind = { NLDEV_CMD_RES_SRQ_GET, NLDEV_ATTR_RES_SRQ,
					       offsetof(struct holder, srqs) };

struct census {
	struct adapter *adapter;
	const struct resource_kind *kind;
};

static struct holder describe_process(uint32_t pid)
{
	const char *dir = text("/proc/%u", pid);
	char *name = read_line(dir, "comm");

	return (struct holder){
		.pid = pid,
		.name = name ? printable(name) : "?",
		.pinned_bytes = pinned_bytes(dir),
	};
}

static struct holder *holder_of(struct adapter *adapter, struct nlattr *entry)
{
	struct nlattr *process = nldev_member(entry, RDMA_NLDEV_ATTR_RES_PID);
	struct nlattr *module = nldev_member(entry, RDMA_NLDEV_ATTR_RES_KERN_NAME);
	const char *name = module ? nla_get_string(module) : "?";
	uint32_t pid = process ? nla_get_u32(process) : 0;
	struct holder *holder;

	for (size_t i = 0; i < adapter->holders.count; i++) {
		holder = &adapter->holders.at[i];
		if (holder->pid == pid && (pid || equal(holder->name, name)))
			return holder;
	}

	holder = APPEND(adapter->holders);
	if (pid)
		*holder = describe_process(pid);
	else
		*holder = (struct holder){ .in_kernel = module,
					   .name = text("%s", name),
					   .pinned_bytes = -1 };
	return holder;
}

/* A QP that only serves writes and reads need not go beyond RTR. */
static bool is_connected(struct nlattr *qp)
{
	struct nlattr *type = nldev_member(qp, RDMA_NLDEV_ATTR_RES_TYPE);
	struct nlattr *state = nldev_member(qp, RDMA_NLDEV_ATTR_RES_STATE);

	return type && nla_get_u8(type) == IBV_QPT_RC && state &&
	       nla_get_u8(state) >= IBV_QPS_RTR && nla_get_u8(state) <= IBV_QPS_SQD;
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
		struct holder *holder = holder_of(census->adapter, entry);

		++*(unsigned int *)((char *)holder + census->kind->count_offset);
		holder->connected_qps += census->kind == &qp_kind && is_connected(entry);
	}
	return NL_OK;
}

/* Fails if the kernel does not track this kind. */
static bool take_census(struct adapter *adapter, const struct resource_kind *kind)
{
	return nldev_dump(kind->command, adapter->device_index, count_entries,
			  &(struct census){ adapter, kind });
}

/* Finds none in a container that is denied netlink. */
void holders_find(struct adapter *adapter)
{
	if (adapter->device_index == NLDEV_NO_DEVICE)
		return;

	if (take_census(adapter, &qp_kind)) {
		adapter->connected_qps = 0;
		for (size_t i = 0; i < adapter->holders.count; i++)
			adapter->connected_qps += adapter->holders.at[i].connected_qps;
	}
	take_census(adapter, &cq_kind);
	take_census(adapter, &mr_kind);
	adapter->srqs_tracked = take_census(adapter, &srq_kind);
}
