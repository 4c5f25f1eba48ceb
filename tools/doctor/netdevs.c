// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The interfaces of this network namespace, and which of them lead to an adapter. They come from
 * netlink, since sysfs shows those of the namespace in which it was mounted.
 */

#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <netlink/route/addr.h>
#include <netlink/route/link.h>
#include <string.h>
#include <sys/ioctl.h>

#include "facts.h"

static struct netdev *netdev_at(const struct machine *machine, int index)
{
	for (size_t i = 0; index && i < machine->netdevs.count; i++)
		if (machine->netdevs.at[i].index == index)
			return &machine->netdevs.at[i];
	return NULL;
}

/* Other kinds name a link too, but a veth's is its peer, and RDMA does not enter a tunnel. */
static bool stands_on_its_link(const char *kind)
{
	static const char *const kinds[] = { "vlan",   "macvlan", "macvtap",
					     "ipvlan", "ipvtap",  "macsec" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (equal(kind, kinds[i]))
			return true;
	return false;
}

/* Any socket takes this ioctl, for its own namespace. A driver that has given up refuses it. */
static const char *find_bus_address(int fd, const char *name)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct ifreq request = { .ifr_data = &info };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	if (ioctl(fd, SIOCETHTOOL, &request))
		return last_part(resolve(text("/sys/class/net/%s/device", name)));
	return text("%.*s", (int)sizeof(info.bus_info), info.bus_info);
}

static void describe_link(struct netdev *netdev, struct rtnl_link *link, int fd)
{
	const char *kind = rtnl_link_get_type(link);
	int32_t lowers_namespace;
	char mac[INET6_ADDRSTRLEN];

	*netdev = (struct netdev){
		.name = text("%s", rtnl_link_get_name(link)),
		.mac = text("%s", nl_addr2str(rtnl_link_get_addr(link), mac, sizeof(mac))),
		.index = rtnl_link_get_ifindex(link),
		.master_index = rtnl_link_get_master(link),
		.mtu = rtnl_link_get_mtu(link),
		.up = rtnl_link_get_flags(link) & IFF_UP,
		.carrier = rtnl_link_get_flags(link) & IFF_LOWER_UP,
	};
	if (!kind)
		netdev->bus_address = find_bus_address(fd, netdev->name);
	if (!stands_on_its_link(kind))
		return;

	/* An index of another namespace may be that of an unrelated interface here. */
	netdev->lower_elsewhere = !rtnl_link_get_link_netnsid(link, &lowers_namespace);
	if (!netdev->lower_elsewhere)
		netdev->lower_index = rtnl_link_get_link(link);
}

static void take_address(struct nl_object *object, void *machine)
{
	struct rtnl_addr *address = (struct rtnl_addr *)object;
	struct netdev *netdev = netdev_at(machine, rtnl_addr_get_ifindex(address));
	struct nl_addr *local = rtnl_addr_get_local(address);
	int family = rtnl_addr_get_family(address);

	if (netdev && local && (family == AF_INET || family == AF_INET6) &&
	    !(rtnl_addr_get_flags(address) & IFA_F_DADFAILED))
		*APPEND(netdev->addresses) = gid_of_address(family, nl_addr_get_binary_addr(local));
}

void netdevs_find(struct machine *machine)
{
	struct nl_sock *socket = must_have(nl_socket_alloc());
	struct nl_cache *links = NULL, *addresses = NULL;

	if (!nl_connect(socket, NETLINK_ROUTE) &&
	    !rtnl_link_alloc_cache(socket, AF_UNSPEC, &links) &&
	    !rtnl_addr_alloc_cache(socket, &addresses)) {
		for (struct nl_object *link = nl_cache_get_first(links); link;
		     link = nl_cache_get_next(link))
			describe_link(APPEND(machine->netdevs), (struct rtnl_link *)link,
				      nl_socket_get_fd(socket));
		nl_cache_foreach(addresses, take_address, machine);
	}
	nl_cache_free(addresses);
	nl_cache_free(links);
	nl_socket_free(socket);
}

static void attach_with_uppers(struct adapter *adapter, const struct machine *machine,
			       const struct netdev *netdev)
{
	const struct netdev *master = netdev_at(machine, netdev->master_index);

	for (size_t i = 0; i < adapter->netdevs.count; i++)
		if (adapter->netdevs.at[i] == netdev)
			return;
	*APPEND(adapter->netdevs) = netdev;

	if (master)
		attach_with_uppers(adapter, machine, master);
	for (size_t i = 0; i < machine->netdevs.count; i++)
		if (machine->netdevs.at[i].lower_index == netdev->index)
			attach_with_uppers(adapter, machine, &machine->netdevs.at[i]);
}

static const struct netdev *read_from_sysfs(const char *dir)
{
	struct netdev *netdev = must_have(malloc(sizeof(*netdev)));

	*netdev = (struct netdev){
		.name = last_part(dir),
		.mac = read_line(dir, "address"),
		.mtu = read_number(dir, "mtu"),
		.up = read_number(dir, "flags") & IFF_UP,
		.carrier = read_number(dir, "carrier") == 1,
	};
	return netdev;
}

void netdevs_attach(struct adapter *adapter, const struct machine *machine,
		    const char *ethernet_dir)
{
	const char *dir = first_match(text("%s/net/*", ethernet_dir));

	adapter->bond_standby = dir && equal(read_line(dir, "bonding_slave/state"), "backup");
	/* Every namespace has a loopback interface, so with none we are denied netlink. */
	if (!machine->netdevs.count && dir)
		adapter->nic = read_from_sysfs(dir);

	for (size_t i = 0; i < machine->netdevs.count; i++) {
		if (equal(machine->netdevs.at[i].bus_address, adapter->ethernet.address)) {
			adapter->nic = &machine->netdevs.at[i];
			attach_with_uppers(adapter, machine, adapter->nic);
		}
	}
	for (size_t i = 0; !adapter->nic && i < machine->netdevs.count; i++)
		if (machine->netdevs.at[i].lower_elsewhere)
			attach_with_uppers(adapter, machine, &machine->netdevs.at[i]);
}

/* The adapter's own interface, or in a container the one that stands in for it. */
const struct netdev *adapter_interface(const struct adapter *adapter)
{
	return adapter->nic ?: adapter->gid.netdev;
}

/*
 * The path MTU that rdma_cm asks for, or 0 if none fits: the kernel's iboe_get_mtu(). It looks
 * only at the interface, and not at the RDMA port.
 */
int netdev_rdma_cm_mtu(const struct netdev *netdev)
{
	int mtu = IBV_MTU_4096;

	while (mtu && mtu_bytes(mtu) + ROCE_HEADER_BYTES > netdev->mtu)
		mtu--;
	return mtu_bytes(mtu);
}
