/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The one port, its GID table, and the fabric that joins the ports of all devices. */
#ifndef MODEL_PORT_H
#define MODEL_PORT_H

#include "command.h"

#define PORT_NUMBER 1
#define PORT_MTU_BYTES 4096
#define MAX_MESSAGE_BYTES (1U << 31)
#define MAX_GIDS 256

struct port {
	uint8_t gids[MAX_GIDS][GID_SIZE];
	bool bound[MAX_GIDS];
	uint32_t nbound;
	uint32_t end; /* no slot from here on was ever bound */
};

struct pvrdma_port_attr port_default_attr(const struct pvrdma_device_caps *caps);

int port_query(struct device *dev, struct command *cmd);
int port_query_pkey(struct device *dev, struct command *cmd);
int port_bind(struct device *dev, struct command *cmd);
int port_unbind(struct device *dev, struct command *cmd);

/* NULL if the slot is not bound. */
const uint8_t *port_gid(const struct device *dev, uint8_t index);
/* The device, perhaps the sender itself, that a route leads to. NULL if there is none. */
struct device *port_route(struct device *sender, const struct pvrdma_global_route *route);

#endif
