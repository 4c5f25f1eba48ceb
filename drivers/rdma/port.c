// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The adapter's only port: its netdev, its state, and one event for each change of state.
 *
 * The port is active while the Ethernet function's link is up, the device is running, and the
 * device's answer to QUERY_PORT says ACTIVE. The driver derives PORT_ACTIVE and PORT_ERR from that
 * state. When the device raises one of those two events, the driver only checks the state again.
 */

#include <rdma/ib_mad.h>

#include "rdma/gid.h"
#include "rdma/port.h"
#include "rdma/port_attr.h"
#include "rdma/report.h"

/* Tasks that the netdev's notifier leaves to pvrdma_port_work(), which can wait for commands. */
enum pvrdma_port_task {
	PVRDMA_TASK_RESCAN_GIDS,
	PVRDMA_TASK_RESTORE,
};

static struct pvrdma_adapter *pair_to_adapter(struct pvrdma_pair *pair)
{
	return container_of(pair, struct pvrdma_adapter, port.pair);
}

/* The link starts down and its changes alternate, so it is up after an odd number of them. */
static bool pvrdma_port_link_is_up(const struct pvrdma_port *port)
{
	return port->nlink_changes_seen % 2;
}

/*
 * The port's changes alternate between up and down, and the newest led to the present state. So
 * the oldest unreported change also led to that state if an odd number of them are unreported.
 */
static enum ib_event_type pvrdma_port_oldest_unreported_event(const struct pvrdma_port *port)
{
	bool came_up = port->nunreported_changes % 2 ? port->is_active : !port->is_active;

	return came_up ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR;
}

/*
 * The RDMA core delivers each event from a work item of its own, which sleeps in
 * pvrdma_query_port(). Two such items could overtake each other, so that PORT_ERR is the last event
 * delivered for an active port. So wait for each event to be delivered before reporting the next.
 */
static void pvrdma_port_report_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, typeof(*adapter), port.report_work);
	struct pvrdma_port *port = &adapter->port;

	mutex_lock(&adapter->dev.lock);
	while (port->nunreported_changes && adapter->registration == PVRDMA_REGISTERED) {
		enum ib_event_type type = pvrdma_port_oldest_unreported_event(port);

		port->nunreported_changes--;
		pvrdma_adapter_report_event(adapter, type);
		mutex_unlock(&adapter->dev.lock);
		flush_workqueue(ib_wq);
		mutex_lock(&adapter->dev.lock);
	}
	mutex_unlock(&adapter->dev.lock);
}

/*
 * Works out the port's state, and schedules an event if it has changed. The device is asked as well
 * as the netdev, because the host may know of a fault that the Ethernet link does not show.
 */
static void pvrdma_port_refresh(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;
	bool is_link_up = pvrdma_port_link_is_up(port);
	bool is_active;

	if (is_link_up && pvrdma_dev_is_running(&adapter->dev))
		pvrdma_port_read(adapter);

	is_active = is_link_up && pvrdma_dev_is_running(&adapter->dev) &&
		    port->attr.state == cpu_to_le32(PVRDMA_PORT_ACTIVE);
	if (is_active == port->is_active)
		return;

	WRITE_ONCE(port->is_active, is_active);
	if (!is_active)
		WRITE_ONCE(port->ndowns, port->ndowns + 1);
	port->nunreported_changes++;
	if (adapter->registration == PVRDMA_REGISTERED)
		schedule_work(&port->report_work);
	if (is_active)
		pvrdma_disconnects_start(adapter);
}

static bool pvrdma_port_has_link_changes(const struct pvrdma_port *port)
{
	return port->nlink_changes_seen != atomic_read(&port->nlink_changes);
}

static bool pvrdma_port_needs_update(const struct pvrdma_port *port)
{
	return READ_ONCE(port->pending_tasks) || pvrdma_port_has_link_changes(port);
}

void pvrdma_port_restore(struct pvrdma_adapter *adapter)
{
	if (READ_ONCE(adapter->port.pair.is_running))
		pvrdma_dev_unquiesce(&adapter->dev);
	pvrdma_gids_restore(adapter);
}

void pvrdma_port_update(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;

	lockdep_assert_held(&adapter->dev.lock);

	if (test_and_clear_bit(PVRDMA_TASK_RESTORE, &port->pending_tasks))
		pvrdma_port_restore(adapter);
	/* The RDMA core may have scanned the new netdev before it was attached to this port. */
	if (test_and_clear_bit(PVRDMA_TASK_RESCAN_GIDS, &port->pending_tasks))
		pvrdma_gids_rescan(adapter);

	/* One change at a time, so that a short flap is reported too. */
	do {
		if (pvrdma_port_has_link_changes(port))
			port->nlink_changes_seen++;
		pvrdma_port_refresh(adapter);
	} while (pvrdma_port_has_link_changes(port));
}

void pvrdma_port_queue_event(struct pvrdma_adapter *adapter, enum ib_event_type type)
{
	if (type != IB_EVENT_PORT_ACTIVE && type != IB_EVENT_PORT_ERR)
		set_bit(type, &adapter->port.pending_events);
	schedule_work(&adapter->port.work);
}

static void pvrdma_port_report_pending(struct pvrdma_adapter *adapter)
{
	unsigned long events = xchg(&adapter->port.pending_events, 0);
	unsigned int type;

	for_each_set_bit(type, &events, BITS_PER_LONG)
		pvrdma_adapter_report_event(adapter, type);
}

static void pvrdma_port_work(struct work_struct *work)
{
	struct pvrdma_adapter *adapter = container_of(work, struct pvrdma_adapter, port.work);

	mutex_lock(&adapter->dev.lock);
	if (adapter->registration == PVRDMA_REGISTERED)
		pvrdma_port_report_pending(adapter);
	pvrdma_port_update(adapter);
	mutex_unlock(&adapter->dev.lock);
}

void pvrdma_port_registered(struct pvrdma_adapter *adapter)
{
	struct pvrdma_port *port = &adapter->port;

	/* The RDMA core accepted no events until now, so only the last change is reported. */
	port->nunreported_changes = min(port->nunreported_changes, 1U);
	schedule_work(&port->report_work);
	pvrdma_port_report_pending(adapter);
	pvrdma_gids_rescan(adapter);
}

static void pvrdma_port_defer(struct pvrdma_port *port, enum pvrdma_port_task task)
{
	set_bit(task, &port->pending_tasks);
	schedule_work(&port->work);
}

static void pvrdma_port_netdev_changed(struct pvrdma_pair *pair, struct net_device *netdev)
{
	struct pvrdma_adapter *adapter = pair_to_adapter(pair);

	WARN_ON(ib_device_set_netdev(&adapter->ibdev, netdev, PVRDMA_PORT_NUM));
	if (netdev)
		pvrdma_port_defer(&adapter->port, PVRDMA_TASK_RESCAN_GIDS);
}

static void pvrdma_port_restarted(struct pvrdma_pair *pair)
{
	pvrdma_port_defer(&pair_to_adapter(pair)->port, PVRDMA_TASK_RESTORE);
}

static void pvrdma_port_link_changed(struct pvrdma_pair *pair)
{
	struct pvrdma_port *port = &pair_to_adapter(pair)->port;

	atomic_inc(&port->nlink_changes);
	schedule_work(&port->work);
}

static const struct pvrdma_pair_ops pvrdma_port_pair_ops = {
	.netdev_changed = pvrdma_port_netdev_changed,
	.restarted = pvrdma_port_restarted,
	.link_changed = pvrdma_port_link_changed,
};

int pvrdma_port_start(struct pvrdma_adapter *adapter)
{
	int err;

	/*
	 * The RDMA core allocates its port data in the first ib_device_set_netdev(), and no later
	 * call can fail. Make the first call here, where an error can still fail the probe; in the
	 * netdev's notifier it could not.
	 */
	err = ib_device_set_netdev(&adapter->ibdev, NULL, PVRDMA_PORT_NUM);
	if (err)
		return err;

	err = pvrdma_pair_start(&adapter->port.pair, adapter->dev.pdev, &pvrdma_port_pair_ops);
	flush_work(&adapter->port.work);
	return err;
}

void pvrdma_port_stop(struct pvrdma_adapter *adapter)
{
	pvrdma_pair_stop(&adapter->port.pair);
	flush_work(&adapter->port.work);
	pvrdma_gids_cancel(adapter);
}

void pvrdma_port_work_init(struct pvrdma_adapter *adapter)
{
	INIT_WORK(&adapter->port.work, pvrdma_port_work);
	INIT_WORK(&adapter->port.report_work, pvrdma_port_report_work);
	pvrdma_gids_work_init(adapter);
}

int pvrdma_port_init(struct pvrdma_adapter *adapter)
{
	return pvrdma_port_read_first(adapter) ?: pvrdma_gids_alloc(adapter);
}

void pvrdma_port_cleanup(struct pvrdma_adapter *adapter)
{
	cancel_work_sync(&adapter->port.work);
	cancel_work_sync(&adapter->port.report_work);
	pvrdma_gids_free(adapter);
	kfree(adapter->port.pkeys);
}

int pvrdma_query_port(struct ib_device *ibdev, u32 port_num, struct ib_port_attr *attr)
{
	struct pvrdma_adapter *adapter = to_adapter(ibdev);
	const struct pvrdma_port *port = &adapter->port;

	mutex_lock(&adapter->dev.lock);
	if (time_after(jiffies, port->attr_expiry) || pvrdma_port_needs_update(port))
		pvrdma_port_update(adapter);

	*attr = (struct ib_port_attr){
		.state = port->is_active ? IB_PORT_ACTIVE : IB_PORT_DOWN,
		.phys_state = port->is_active ? IB_PORT_PHYS_STATE_LINK_UP :
						IB_PORT_PHYS_STATE_DISABLED,
		.max_mtu = port->max_mtu,
		.active_mtu = port->active_mtu,
		.gid_tbl_len = port->gids.len,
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
		.gid_tbl_len = adapter->port.gids.len,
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
