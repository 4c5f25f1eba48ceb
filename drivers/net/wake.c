// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Wake-on-LAN: the user's choice, and the filters that carry it out during a suspend. */

#include <linux/if_arp.h>
#include <linux/inetdevice.h>

#include "compat/net.h"
#include "net/net.h"

#define PVRDMA_WAKE_SUPPORTED (WAKE_UCAST | WAKE_ARP | WAKE_MAGIC)

/* The offsets, in an ARP frame for IPv4, of the operation and of the target's IP address. */
#define PVRDMA_ARP_OPERATION (ETH_HLEN + offsetof(struct arphdr, ar_op))
#define PVRDMA_ARP_TARGET (ETH_HLEN + sizeof(struct arphdr) + 2 * ETH_ALEN + sizeof(__be32))

void pvrdma_eth_get_wol(struct net_device *netdev, struct ethtool_wolinfo *wol)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	wol->supported = PVRDMA_WAKE_SUPPORTED;
	wol->wolopts = eth->wake_on;
}

int pvrdma_eth_set_wol(struct net_device *netdev, struct ethtool_wolinfo *wol)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	if (wol->wolopts & ~PVRDMA_WAKE_SUPPORTED)
		return -EOPNOTSUPP;

	eth->wake_on = wol->wolopts;
	device_set_wakeup_enable(&eth->nic.pdev->dev, eth->wake_on);
	return 0;
}

static struct Vmxnet3_PM_PktFilter *pvrdma_wake_add_filter(struct Vmxnet3_PMConf *conf)
{
	conf->wakeUpEvents |= cpu_to_le16(VMXNET3_PM_WAKEUP_FILTER);
	return &conf->filters[conf->numFilters++];
}

/*
 * Makes @filter require @bytes at @offset in the frame. Each call sets the filter's length, so the
 * calls for one filter must come in order of increasing offset.
 */
static void pvrdma_wake_match(struct Vmxnet3_PM_PktFilter *filter, size_t offset, const void *bytes,
			      size_t len)
{
	memcpy(filter->pattern + offset, bytes, len);
	for (size_t i = offset; i < offset + len; i++)
		filter->mask[i / BITS_PER_BYTE] |= BIT(i % BITS_PER_BYTE);
	filter->patternSize = offset + len;
	filter->maskSize = BITS_TO_BYTES(filter->patternSize);
}

static void pvrdma_wake_on_arp(struct Vmxnet3_PMConf *conf, struct net_device *netdev)
{
	const __be16 protocol = htons(ETH_P_ARP), operation = htons(ARPOP_REQUEST);
	struct in_device *ipv4 = __in_dev_get_rtnl(netdev);
	const struct in_ifaddr *first = ipv4 ? rtnl_dereference(ipv4->ifa_list) : NULL;
	struct Vmxnet3_PM_PktFilter *filter;

	if (!first)
		return;

	filter = pvrdma_wake_add_filter(conf);
	pvrdma_wake_match(filter, offsetof(struct ethhdr, h_proto), &protocol, sizeof(protocol));
	pvrdma_wake_match(filter, PVRDMA_ARP_OPERATION, &operation, sizeof(operation));
	pvrdma_wake_match(filter, PVRDMA_ARP_TARGET, &first->ifa_local, sizeof(first->ifa_local));
}

/*
 * Builds the wake-up filters and gives them to the device, which must stay active during the
 * suspend. The PCI core enables the wake-up signal itself.
 */
void pvrdma_eth_arm_wake(struct pvrdma_eth *eth)
{
	struct Vmxnet3_PMConf *conf = &eth->nic.shared->wake;

	memset(conf, 0, sizeof(*conf));
	if (eth->wake_on & WAKE_MAGIC)
		conf->wakeUpEvents |= cpu_to_le16(VMXNET3_PM_WAKEUP_MAGIC);
	if (eth->wake_on & WAKE_UCAST)
		pvrdma_wake_match(pvrdma_wake_add_filter(conf), offsetof(struct ethhdr, h_dest),
				  eth->netdev->dev_addr, ETH_ALEN);
	if (IS_ENABLED(CONFIG_INET) && (eth->wake_on & WAKE_ARP))
		pvrdma_wake_on_arp(conf, eth->netdev);

	pvrdma_nic_arm_wake(&eth->nic);
}
