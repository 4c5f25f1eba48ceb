// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"

#define WIDTH_4X 2
#define SPEED_EDR 32
#define PHYS_STATE_LINK_UP 5
#define DEFAULT_PKEY 0xffff

struct pvrdma_port_attr port_default_attr(const struct pvrdma_device_caps *caps)
{
	return (struct pvrdma_port_attr){
		.state = PVRDMA_PORT_ACTIVE,
		.max_mtu = PVRDMA_MTU_4096,
		.active_mtu = PVRDMA_MTU_4096,
		.gid_tbl_len = caps->gid_tbl_len,
		.max_msg_sz = MAX_MESSAGE_BYTES,
		.pkey_tbl_len = caps->max_pkeys,
		.max_vl_num = 1,
		.active_width = WIDTH_4X,
		.active_speed = SPEED_EDR,
		.phys_state = PHYS_STATE_LINK_UP,
	};
}

int port_query(struct device *dev, struct command *cmd)
{
	if (cmd->req.query_port.port_num != PORT_NUMBER)
		return complain(dev, "a query of port %u", cmd->req.query_port.port_num);
	cmd->resp.query_port_resp.attrs = dev->settings.port;
	return 0;
}

int port_query_pkey(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_query_pkey *req = &cmd->req.query_pkey;

	if (req->port_num != PORT_NUMBER || req->index >= dev->settings.caps.max_pkeys)
		return quibble(dev, "a query of P_Key %u of port %u", req->index, req->port_num);
	cmd->resp.query_pkey_resp.pkey = req->index ? 0 : DEFAULT_PKEY;
	return 0;
}

int port_bind(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_create_bind *req = &cmd->req.create_bind;
	struct port *port = &dev->port;

	if (req->index >= MIN(dev->settings.port.gid_tbl_len, MAX_GIDS))
		return complain(dev, "a GID for slot %u", req->index);
	if (port->bound[req->index])
		return complain(dev, "GID slot %u is bound already (U25)", req->index);
	if (req->gid_type != dev->settings.caps.gid_types)
		return complain(dev, "a GID of type %u", req->gid_type);
	if (req->mtu != PVRDMA_BIND_MTU || req->vlan != PVRDMA_BIND_NO_VLAN)
		return complain(dev, "a GID with MTU %u and VLAN %#x (U25)", req->mtu, req->vlan);

	memcpy(port->gids[req->index], req->new_gid, GID_SIZE);
	port->bound[req->index] = true;
	port->nbound++;
	port->end = MAX(port->end, req->index + 1);
	return 0;
}

int port_unbind(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_destroy_bind *req = &cmd->req.destroy_bind;
	const uint8_t *gid = req->index < MAX_GIDS ? port_gid(dev, req->index) : NULL;

	if (!gid || memcmp(gid, req->dest_gid, GID_SIZE))
		return complain(dev, "GID slot %u does not hold the GID to unbind", req->index);
	dev->port.bound[req->index] = false;
	dev->port.nbound--;
	return 0;
}

const uint8_t *port_gid(const struct device *dev, uint8_t index)
{
	return dev->port.bound[index] ? dev->port.gids[index] : NULL;
}

static bool has_gid(const struct port *port, const uint8_t *gid)
{
	for (uint32_t i = 0; i < port->end; i++)
		if (port->bound[i] && !memcmp(port->gids[i], gid, GID_SIZE))
			return true;
	return false;
}

struct device *port_route(struct device *sender, const struct pvrdma_global_route *route)
{
	if (!port_gid(sender, route->sgid_index))
		return NULL;
	if (has_gid(&sender->port, route->dgid))
		return sender;
	for (struct device *dev = device_after(NULL); dev; dev = device_after(dev))
		if (dev->settings.roce == sender->settings.roce && has_gid(&dev->port, route->dgid))
			return dev;
	return NULL;
}
