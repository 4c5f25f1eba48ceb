// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The one port: its attributes, its netdev, and one event for each change of its state. */

#include <rdma/ib_mad.h>

#include "rdma/gid.h"
#include "rdma/port.h"
#include "rdma/report.h"
#include "rdma/translate.h"

/* The stock provider queries the port for each address handle, so answers are kept a while. */
#define PVRDMA_PORT_ATTR_LIFETIME HZ

static struct pvrdma_adapter *pair_to_adapter(struct pvrdma_pair *pair)
{
	return container_of(pair, struct pvrdma_adapter, port.pair);
}

/* If the device gives no usable answer, its last one stands. */
static int pvrdma_port_read(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;
	struct pvrdma_port_attr attr;
	u32 max_mtu, active_mtu;
	int err;

	err = pvrdma_cmd_query_port(&adapter->dev, &attr);
	if (err)
		return err;

	max_mtu = le32_to_cpu(attr.max_mtu);
	active_mtu = le32_to_cpu(attr.active_mtu);
	if (active_mtu < PVRDMA_MTU_256 || active_mtu > max_mtu || max_mtu > PVRDMA_MTU_4096) {
		dev_err_ratelimited(&adapter->dev.pdev->dev, "the device reports no valid MTU\n");
		return -EPROTO;
	}

	port->attr = attr;
	port->attr_expiry = jiffies + PVRDMA_PORT_ATTR_LIFETIME;
	return 0;
}

/* The host may know of a fault that function 0's link does not show, so ask both. */
void pvrdma_port_update(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;
	bool active;

	lockdep_assert_held(&adapter->dev.lock);

	if (port->link_up && pvrdma_dev_is_running(&adapter->dev))
		pvrdma_port_read(adapter);

	active = port->link_up && pvrdma_dev_is_running(&adapter->dev) &&
		 port->attr.state == cpu_to_le32(PVRDMA_PORT_ACTIVE);
	if (active == port->active)
		return;

	port->active = active;
	if (adapter->registration == PVRDMA_REGISTERED)
		pvrdma_report(adapter, active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
	else
		set_bit(IB_EVENT_PORT_ACTIVE, &port->pending_events);
}

/* From the device's interrupt. */
void pvrdma_port_raise(struct pvrdma_adapter *adapter, enum ib_event_type type)
{
	if (type != IB_EVENT_PORT_ACTIVE && type != IB_EVENT_PORT_ERR)
		set_bit(type, &adapter->port.pending_events);
	schedule_work(&adapter->port.work);
}

static void pvrdma_port_report_pending(struct pvrdma_adapter *adapter)
{
	unsigned long events = xchg(&adapter->port.pending_events, 0);
	unsigned int type;

	for_each_set_bit(type, &events, BITS_PER_LONG) {
		bool down = type == IB_EVENT_PORT_ACTIVE && !adapter->port.active;

		pvrdma_report(adapter, down ? IB_EVENT_PORT_ERR : type);
	}
}

static void pvrdma_port_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, struct pvrdma_adapter, port.work);
	bool rescan_gids = false;

	mutex_lock(&adapter->dev.lock);
	if (adapter->registration == PVRDMA_REGISTERED) {
		pvrdma_port_report_pending(adapter);
		pvrdma_port_update(adapter);
		swap(rescan_gids, adapter->port.rescan_gids);
	}
	mutex_unlock(&adapter->dev.lock);

	/* The core may have looked at the new netdev before we had claimed it. */
	if (rescan_gids)
		rdma_roce_rescan_device(&adapter->ibdev);
}

static void pvrdma_port_netdev_changed(struct pvrdma_pair *pair, struct net_device *netdev)
{
	struct pvrdma_adapter *adapter = pair_to_adapter(pair);

	if (ib_device_set_netdev(&adapter->ibdev, netdev, PVRDMA_PORT_NUM))
		dev_err(&adapter->dev.pdev->dev, "no memory to give the port its netdev\n");
	if (!netdev)
		return;

	mutex_lock(&adapter->dev.lock);
	adapter->port.rescan_gids = true;
	mutex_unlock(&adapter->dev.lock);
	schedule_work(&adapter->port.work);
}

static void pvrdma_port_restarted(struct pvrdma_pair *pair)
{
	struct pvrdma_adapter *adapter = pair_to_adapter(pair);

	mutex_lock(&adapter->dev.lock);
	pvrdma_dev_unquiesce(&adapter->dev);
	pvrdma_gids_restore(adapter);
	pvrdma_port_update(adapter);
	mutex_unlock(&adapter->dev.lock);
}

static void pvrdma_port_link_changed(struct pvrdma_pair *pair, bool up)
{
	struct pvrdma_adapter *adapter = pair_to_adapter(pair);

	mutex_lock(&adapter->dev.lock);
	adapter->port.link_up = up;
	pvrdma_port_update(adapter);
	mutex_unlock(&adapter->dev.lock);
}

static const struct pvrdma_pair_ops pvrdma_port_pair_ops = {
	.netdev_changed = pvrdma_port_netdev_changed,
	.restarted = pvrdma_port_restarted,
	.link_changed = pvrdma_port_link_changed,
};

int pvrdma_port_start(struct pvrdma_adapter *adapter)
{
	return pvrdma_pair_start(&adapter->port.pair, adapter->dev.pdev, &pvrdma_port_pair_ops);
}

void pvrdma_port_stop(struct pvrdma_adapter *adapter)
{
	pvrdma_pair_stop(&adapter->port.pair);
	cancel_work_sync(&adapter->port.work);
}

void pvrdma_port_work_init(struct pvrdma_adapter *adapter)
{
	INIT_WORK(&adapter->port.work, pvrdma_port_work);
}

/* Needs the device's lock. Call pvrdma_port_cleanup() whether or not this fails. */
int pvrdma_port_init(struct pvrdma_adapter *adapter)
{
	const struct pvrdma_caps *caps = &adapter->dev.caps;
	struct pvrdma_port *port = &adapter->port;
	int err;

	port->gids = kcalloc(caps->gid_tbl_len, sizeof(*port->gids), GFP_KERNEL);
	port->pkeys = kcalloc(caps->max_pkeys, sizeof(*port->pkeys), GFP_KERNEL);
	if (!port->gids || !port->pkeys)
		return -ENOMEM;

	/* The core reads every P_Key at each port event, even that of a halted device. */
	err = pvrdma_port_read(adapter);
	if (!err) {
		port->npkeys = clamp_t(u32, le16_to_cpu(port->attr.pkey_tbl_len), 1,
				       caps->max_pkeys);
		for (u32 i = 0; !err && i < port->npkeys; i++)
			err = pvrdma_cmd_query_pkey(&adapter->dev, i, &port->pkeys[i]);
	}
	return err;
}

void pvrdma_port_cleanup(struct pvrdma_adapter *adapter)
{
	cancel_work_sync(&adapter->port.work);
	kfree(adapter->port.pkeys);
	kfree(adapter->port.gids);
}

int pvrdma_query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr)
{
	struct pvrdma_adapter *adapter = to_adapter(ibdev);
	const struct pvrdma_port *port = &adapter->port;

	mutex_lock(&adapter->dev.lock);
	if (time_after(jiffies, port->attr_expiry))
		pvrdma_port_update(adapter);

	*attr = (struct ib_port_attr){
		.state = port->active ? IB_PORT_ACTIVE : IB_PORT_DOWN,
		.phys_state = port->active ? IB_PORT_PHYS_STATE_LINK_UP :
					     IB_PORT_PHYS_STATE_DISABLED,
		.max_mtu = pvrdma_decode_mtu(port->attr.max_mtu),
		.active_mtu = pvrdma_decode_mtu(port->attr.active_mtu),
		.gid_tbl_len = adapter->dev.caps.gid_tbl_len,
		.pkey_tbl_len = port->npkeys,
		.port_cap_flags = IB_PORT_CM_SUP,
		.ip_gids = true,
		.max_msg_sz = le32_to_cpu(port->attr.max_msg_sz),
		.bad_pkey_cntr = le32_to_cpu(port->attr.bad_pkey_cntr),
		.qkey_viol_cntr = le32_to_cpu(port->attr.qkey_viol_cntr),
		.max_vl_num = port->attr.max_vl_num,
		.active_width = port->attr.active_width,
		.active_speed = port->attr.active_speed,
	};
	mutex_unlock(&adapter->dev.lock);
	return 0;
}

int pvrdma_query_pkey(struct ib_device *ibdev, u32 port_num, u16 index, u16 *pkey)
{
	const struct pvrdma_port *port = &to_adapter(ibdev)->port;

	if (index >= port->npkeys)
		return -EINVAL;

	*pkey = port->pkeys[index];
	return 0;
}

int pvrdma_get_port_immutable(struct ib_device *ibdev, u32 port_num,
			      struct ib_port_immutable *immutable)
{
	const struct pvrdma_adapter *adapter = to_adapter(ibdev);
	bool roce_v2 = adapter->dev.caps.gid_type == PVRDMA_GID_TYPE_FLAG_ROCE_V2;

	*immutable = (struct ib_port_immutable){
		.pkey_tbl_len = adapter->port.npkeys,
		.gid_tbl_len = adapter->dev.caps.gid_tbl_len,
		.core_cap_flags = roce_v2 ? RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP :
					    RDMA_CORE_PORT_IBA_ROCE,
		.max_mad_size = IB_MGMT_MAD_SIZE,
	};
	return 0;
}

enum rdma_link_layer pvrdma_get_link_layer(struct ib_device *ibdev, u32 port_num)
{
	return IB_LINK_LAYER_ETHERNET;
}
