// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rules for the way from this network namespace to the adapter: interfaces, port and GIDs. */

#include "diagnose.h"

bool adapter_is_ready(const struct adapter *adapter)
{
	return adapter->opened && adapter->port.state == IBV_PORT_ACTIVE &&
	       adapter->gid.kind != GID_NONE && adapter->gid.netdev->up;
}

/* An adapter that a container was not given, or a bond's standby, is no fault beside such a one. */
enum severity unless_another_serves(const struct machine *machine)
{
	for (size_t i = 0; i < machine->adapters.count; i++)
		if (adapter_is_ready(&machine->adapters.at[i]) &&
		    machine->adapters.at[i].gid.kind > GID_LINK_LOCAL)
			return ADVICE;
	return PROBLEM;
}

static bool has_routable_address(const struct netdev *netdev)
{
	for (size_t i = 0; i < netdev->addresses.count; i++)
		if (gid_kind_of(&netdev->addresses.at[i]) > GID_LINK_LOCAL)
			return true;
	return false;
}

/* The interface that comes nearest to serving, or NULL. */
static const struct netdev *likeliest_interface(const struct adapter *adapter)
{
	const struct netdev *const *netdevs = adapter->netdevs.at;

	/* Without the NIC, only a GID proves that an interface is on this adapter. */
	if (adapter->gid.kind > GID_LINK_LOCAL || (adapter->gid.kind && !adapter->nic))
		return adapter->gid.netdev;
	for (size_t i = 0; i < adapter->netdevs.count; i++)
		if (has_routable_address(netdevs[i]))
			return netdevs[i];
	/* An address belongs on a bond or bridge, not on its member. */
	for (size_t i = 0; i < adapter->netdevs.count; i++)
		if (!netdevs[i]->master_index)
			return netdevs[i];
	return adapter->nic;
}

static void explain_no_interface(struct diagnosis *diagnosis, const struct machine *machine,
				 const struct adapter *adapter)
{
	add_finding(
		diagnosis, unless_another_serves(machine), "no-interface",
		text("no interface in this network namespace has a GID on %s", adapter->device),
		text("to use it here, give this namespace a macvlan or ipvlan on the interface of %s, with an address; a veth carries no RDMA. Or use the network of the namespace that has that interface",
		     adapter->ethernet.address));
}

static bool check_running(struct diagnosis *diagnosis, const struct adapter *adapter,
			  const struct netdev *netdev)
{
	if (!netdev->up)
		add_finding(diagnosis, PROBLEM, "interface-down", text("%s is down", netdev->name),
			    text("sudo ip link set %s up", netdev->name));
	else if (!netdev->carrier)
		add_finding(
			diagnosis, PROBLEM, "no-carrier", text("%s has no carrier", netdev->name),
			text("%sin vSphere, connect the adapter to a distributed port group",
			     netdev == adapter->nic ? "" : "bring up the interface below it; "));
	return netdev->up && netdev->carrier;
}

static void explain_missing_gid(struct diagnosis *diagnosis, const struct machine *machine,
				const struct adapter *adapter, const struct netdev *netdev)
{
	bool has_address = has_routable_address(netdev);

	if (has_address && adapter->gid_table_full)
		add_finding(
			diagnosis, PROBLEM, "no-gid",
			text("%s's addresses have no GID: all %d of %s are taken", netdev->name,
			     adapter->port.gid_tbl_len, adapter->device),
			"every address on the adapter takes one, in any namespace and link-local ones too: remove some, then add this one again");
	else if (has_address && !adapter->nic && !adapter->gid.kind)
		explain_no_interface(diagnosis, machine, adapter);
	else if (has_address || (adapter->nic && !adapter->gid.kind))
		add_finding(diagnosis, PROBLEM, "no-gid",
			    text("the device took none of %s's addresses as a GID", netdev->name),
			    HOST_SETUP);
	else
		add_finding(diagnosis, PROBLEM, "no-address",
			    text("%s has no IP address to use", netdev->name),
			    text("give it one, as in \"sudo ip address add ADDRESS/PREFIX dev %s\"",
				 netdev->name));
}

static void check_mtu(struct diagnosis *diagnosis, const struct adapter *adapter)
{
	const struct netdev *netdev = adapter->gid.netdev;
	int port_mtu = mtu_bytes(adapter->port.active_mtu);

	if (adapter_mtus_agree(adapter))
		return;
	if (netdev_rdma_cm_mtu(netdev))
		add_finding(
			diagnosis, ADVICE, "mtu-mismatch",
			text("with %s's MTU of %d, rdma_cm asks for a path MTU of %d, and the RDMA port has only %d",
			     netdev->name, netdev->mtu, netdev_rdma_cm_mtu(netdev), port_mtu),
			text("if connections fail, lower that MTU to %d or less",
			     2 * port_mtu + ROCE_HEADER_BYTES - 1));
	else
		add_finding(diagnosis, ADVICE, "mtu-mismatch",
			    text("%s's MTU of %d is too small for rdma_cm to connect", netdev->name,
				 netdev->mtu),
			    text("raise it to %d or more",
				 mtu_bytes(IBV_MTU_256) + ROCE_HEADER_BYTES));
}

/* The two need not be equal, so long as rdma_cm's choice is one that the port has. */
bool adapter_mtus_agree(const struct adapter *adapter)
{
	int mtu = netdev_rdma_cm_mtu(adapter->gid.netdev);

	return mtu && mtu <= mtu_bytes(adapter->port.active_mtu);
}

static void check_port(struct diagnosis *diagnosis, const struct machine *machine,
		       const struct adapter *adapter, const struct netdev *netdev)
{
	if (adapter->port.state != IBV_PORT_ACTIVE)
		add_finding(diagnosis, PROBLEM, "port-down",
			    text("%s is up, but the device keeps its RDMA port down", netdev->name),
			    HOST_SETUP);
	else if (adapter->gid.kind <= GID_LINK_LOCAL)
		explain_missing_gid(diagnosis, machine, adapter, netdev);
	else
		check_mtu(diagnosis, adapter);
}

void check_link(struct diagnosis *diagnosis, const struct machine *machine,
		const struct adapter *adapter)
{
	const struct netdev *netdev = likeliest_interface(adapter), *nic = adapter->nic;
	bool unclaimed = !nic && !adapter->gid.kind;

	if (!adapter->ethernet.driver)
		add_finding(diagnosis, PROBLEM, "no-ethernet-driver",
			    text("no driver has %s, the Ethernet function",
				 adapter->ethernet.address),
			    "sudo modprobe vmxnet3");
	else if (!netdev || (unclaimed && unless_another_serves(machine) == ADVICE))
		explain_no_interface(diagnosis, machine, adapter);
	else if (nic && !check_running(diagnosis, adapter, nic))
		return;
	else if (nic && adapter->bond_standby && adapter->gid.kind <= GID_LINK_LOCAL)
		add_finding(
			diagnosis, unless_another_serves(machine), "bond-standby",
			text("%s is a bond's standby, so %s has none of the bond's GIDs", nic->name,
			     adapter->device),
			"RDMA goes by the bond's active member, which must be a PVRDMA adapter");
	else if (check_running(diagnosis, adapter, netdev))
		check_port(diagnosis, machine, adapter, netdev);
}
