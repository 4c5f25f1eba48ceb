/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Requests to the RDMA core over netlink, which answers for the caller's network namespace. */
#ifndef DOCTOR_NLDEV_H
#define DOCTOR_NLDEV_H

#include <netlink/attr.h>
#include <netlink/msg.h>
#include <rdma/rdma_netlink.h>

#include "facts.h"

#define NLDEV_NO_DEVICE (-1)

/* Both pass each answer to take(), and fail in a sandbox that is denied netlink. */
bool nldev_dump(int command, int device_index, nl_recvmsg_msg_cb_t take, void *data);
bool nldev_ask_port(int command, int device_index, nl_recvmsg_msg_cb_t take, void *data);

bool nldev_find_device(const char *name, int *device_index);
struct nlattr *nldev_member(struct nlattr *entry, int type);

#endif
