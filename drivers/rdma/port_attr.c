// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The port's attributes, as the device gives them. */

#include <rdma/ib_mad.h>

#include "rdma/port_attr.h"
#include "rdma/translate.h"

/* The stock provider queries the port for each address handle, so an answer is cached this long. */
#define PVRDMA_PORT_ATTR_LIFETIME HZ

/* The largest MTU that fits a 1500-byte Ethernet frame. */
#define PVRDMA_DEFAULT_MTU IB_MTU_1024

int pvrdma_port_read(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;
	int err;

	err = pvrdma_cmd_query_port(&adapter->dev, &port->attr);
	if (err)
		return err;

	/* A port that is down may report no MTU (U28), in which case the last MTUs are kept. */
	port->max_mtu = pvrdma_decode_mtu(port->attr.max_mtu) ?: port->max_mtu;
	port->active_mtu = pvrdma_decode_mtu(port->attr.active_mtu) ?:
				   min(port->active_mtu, port->max_mtu ?: IB_MTU_4096);
	port->max_mtu = max(port->max_mtu, port->active_mtu);

	/* Without a width, the port's "rate" file cannot be read, and monitors give up on it. */
	if (ib_width_enum_to_int(port->attr.active_width) < 0)
		port->attr.active_width = IB_WIDTH_1X;
	port->attr_expiry = jiffies + PVRDMA_PORT_ATTR_LIFETIME;
	return 0;
}

/*
 * The P_Keys are read once and cached, because the RDMA core asks for every one of them at each
 * port event, even while the device is halted.
 */
static int pvrdma_port_read_pkeys(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;
	struct pvrdma_dev *dev = &adapter->dev;

	port->npkeys = clamp_t(u32, le16_to_cpu(port->attr.pkey_tbl_len), 1, dev->caps.max_pkeys);
	port->pkeys = kcalloc(port->npkeys, sizeof(*port->pkeys), GFP_KERNEL);
	if (!port->pkeys)
		return -ENOMEM;

	/* RoCE needs only the default P_Key, which stays if the device has no table or refuses. */
	port->pkeys[0] = IB_DEFAULT_PKEY_FULL;
	for (u32 i = 0; port->attr.pkey_tbl_len && i < port->npkeys; i++)
		pvrdma_cmd_query_pkey(dev, i, &port->pkeys[i]);
	return pvrdma_dev_is_running(dev) ? 0 : -EIO;
}

int pvrdma_port_read_first(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;

	port->active_mtu = PVRDMA_DEFAULT_MTU;
	return pvrdma_port_read(adapter) ?: pvrdma_port_read_pkeys(adapter);
}
