// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Requests to the RDMA core over netlink. */

#include <netlink/netlink.h>

#include "nldev.h"

static struct nl_msg *new_request(int command, int flags, int device_index)
{
	int type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command);
	struct nl_msg *request = must_have(nlmsg_alloc_simple(type, flags));

	if (device_index != NLDEV_NO_DEVICE &&
	    nla_put_u32(request, RDMA_NLDEV_ATTR_DEV_INDEX, device_index))
		out_of_memory();
	return request;
}

/* Frees the request. */
static bool converse(struct nl_msg *request, nl_recvmsg_msg_cb_t take, void *data)
{
	struct nl_sock *socket = must_have(nl_socket_alloc());
	bool answered;

	nl_socket_disable_auto_ack(socket);
	nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take, data);
	answered = !nl_connect(socket, NETLINK_RDMA) && nl_send_auto(socket, request) >= 0 &&
		   !nl_recvmsgs_default(socket);
	nl_socket_free(socket);
	nlmsg_free(request);
	return answered;
}

bool nldev_dump(int command, int device_index, nl_recvmsg_msg_cb_t take, void *data)
{
	return converse(new_request(command, NLM_F_DUMP, device_index), take, data);
}

bool nldev_ask_port(int command, int device_index, nl_recvmsg_msg_cb_t take, void *data)
{
	struct nl_msg *request = new_request(command, 0, device_index);

	if (nla_put_u32(request, RDMA_NLDEV_ATTR_PORT_INDEX, PORT_NUMBER))
		out_of_memory();
	return converse(request, take, data);
}

struct search {
	const char *name;
	int *device_index;
};

static int match_device(struct nl_msg *message, void *data)
{
	struct nlattr *name = nlmsg_find_attr(nlmsg_hdr(message), 0, RDMA_NLDEV_ATTR_DEV_NAME);
	struct nlattr *index = nlmsg_find_attr(nlmsg_hdr(message), 0, RDMA_NLDEV_ATTR_DEV_INDEX);
	const struct search *search = data;

	if (name && index && equal(nla_get_string(name), search->name))
		*search->device_index = nla_get_u32(index);
	return NL_OK;
}

/* If it succeeds and the index is NLDEV_NO_DEVICE, this namespace has no such device. */
bool nldev_find_device(const char *name, int *device_index)
{
	*device_index = NLDEV_NO_DEVICE;
	return nldev_dump(RDMA_NLDEV_CMD_GET, NLDEV_NO_DEVICE, match_device,
			  &(struct search){ name, device_index });
}

struct nlattr *nldev_member(struct nlattr *entry, int type)
{
	return nla_find(nla_data(entry), nla_len(entry), type);
}
