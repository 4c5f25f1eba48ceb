// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sets up what the driver's PCI and netdev layers would give to its queues. */

#include <linux/etherdevice.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/module.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/sch_generic.h>

#include "net_fixture.h"

struct net_fixture fixture;

static void init_nic(struct kunit *test, struct pvrdma_nic *nic)
{
	/* Any PCI device will do for DMA addresses. The host bridge never goes away. */
	nic->pdev = pci_get_domain_bus_and_slot(0, 0, 0);
	pci_dev_put(nic->pdev);

	memset32(fixture.pt_regs, NOT_WRITTEN, ARRAY_SIZE(fixture.pt_regs));
	memset32(fixture.vd_regs, NOT_WRITTEN, ARRAY_SIZE(fixture.vd_regs));
	nic->pt_regs = (void __force __iomem *)fixture.pt_regs;
	nic->vd_regs = (void __force __iomem *)fixture.vd_regs;
	hooks.command_register = nic->vd_regs + VMXNET3_REG_CMD;

	nic->shared = kunit_kzalloc(test, sizeof(*nic->shared), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, nic->shared);
	nic->shared_dma = virt_to_phys(nic->shared);
	nic->revision = PVRDMA_REV_NEWEST;
	nic->max_txqs = PVRDMA_NIC_MAX_QUEUES;
	nic->max_rxqs = PVRDMA_NIC_MAX_QUEUES;
	nic->nvectors = QUEUES + 1;
	nic->msi = true;
	spin_lock_init(&nic->lock);
}

int net_fixture_init(struct kunit *test)
{
	memset(&hooks, 0, sizeof(hooks));
	memset(&fixture, 0, sizeof(fixture));
	for (u32 i = 0; i < MAX_FRAME; i++)
		fixture.frame[i] = 1 + i % 251;
	u64_stats_init(&fixture.counters.sync);

	fixture.netdev = alloc_etherdev_mq(0, QUEUES);
	KUNIT_ASSERT_NOT_NULL(test, fixture.netdev);
	fixture.netdev->features = NETIF_F_RXCSUM | NETIF_F_RXHASH | NETIF_F_LRO |
				   NETIF_F_GSO_UDP_TUNNEL;
	/* Waking a queue runs its qdisc, and a netdev that is not registered has none yet. */
	RCU_INIT_POINTER(netdev_get_tx_queue(fixture.netdev, QUEUE)->qdisc, &noop_qdisc);

	fixture.config = (struct pvrdma_nic_config){
		.mtu = ETH_DATA_LEN,
		.nqueues = QUEUES,
		.tx_size = RING_SIZE,
		.rx_size = { RING_SIZE, RING_SIZE },
		.tx_slot_size = VMXNET3_TXDATA_DESC_MIN_SIZE,
	};
	init_nic(test, &fixture.nic);
	pvrdma_nic_write_config(&fixture.nic, &fixture.config, 0);
	return 0;
}

void net_fixture_exit(struct kunit *test)
{
	free_netdev(fixture.netdev);
}

struct host_ring host_ring_open(struct kunit *test, __le64 base, __le32 size)
{
	KUNIT_EXPECT_EQ(test, le64_to_cpu(base) % VMXNET3_RING_BA_ALIGN, 0);
	return (struct host_ring){ host_pointer(base), le32_to_cpu(size), 0, VMXNET3_INIT_GEN };
}

void host_ring_advance(struct host_ring *ring)
{
	ring->next = (ring->next + 1) % ring->size;
	ring->gen ^= !ring->next;
}

u32 take_pt_reg(enum vmxnet3_pt_reg array, u32 index)
{
	return xchg(&fixture.pt_regs[(array + index * VMXNET3_REG_ALIGN) / sizeof(u32)],
		    NOT_WRITTEN);
}

u32 take_vd_reg(enum vmxnet3_vd_reg reg)
{
	return xchg(&fixture.vd_regs[reg / sizeof(u32)], NOT_WRITTEN);
}

void set_vd_reg(enum vmxnet3_vd_reg reg, u32 value)
{
	fixture.vd_regs[reg / sizeof(u32)] = value;
}

/*
 * Writes an IP header from 192.0.2.1 to 192.0.2.2, or from 2001:db8::1 to 2001:db8::2. Returns the
 * header's length.
 */
static u32 write_ip_header(void *header, bool v6, u8 protocol, u32 len)
{
	if (v6) {
		*(struct ipv6hdr *)header = (struct ipv6hdr){
			.version = 6,
			.nexthdr = protocol,
			.payload_len = htons(len - sizeof(struct ipv6hdr)),
			.saddr.s6_addr = { 0x20, 0x01, 0x0d, 0xb8, [15] = 1 },
			.daddr.s6_addr = { 0x20, 0x01, 0x0d, 0xb8, [15] = 2 },
		};
		return sizeof(struct ipv6hdr);
	}

	*(struct iphdr *)header = (struct iphdr){
		.version = 4,
		.ihl = 5,
		.protocol = protocol,
		.tot_len = htons(len),
		.check = (__force __sum16)1,
		.saddr = htonl(0xc0000201),
		.daddr = htonl(0xc0000202),
	};
	return sizeof(struct iphdr);
}

/* Puts Ethernet, IP and TCP or UDP headers in the frame at @offset. Returns where they end. */
u32 write_headers(u32 offset, bool v6, u8 protocol, u32 frame_len)
{
	__sum16 seed = (__force __sum16)htons(0x1234);
	void *frame = fixture.frame;

	((struct ethhdr *)(frame + offset))->h_proto = htons(v6 ? ETH_P_IPV6 : ETH_P_IP);
	offset += ETH_HLEN;
	offset += write_ip_header(frame + offset, v6, protocol, frame_len - offset);

	if (protocol == IPPROTO_TCP) {
		*(struct tcphdr *)(frame + offset) = (struct tcphdr){ .doff = 5, .check = seed };
		return offset + sizeof(struct tcphdr);
	}

	*(struct udphdr *)(frame + offset) = (struct udphdr){ .len = htons(frame_len - offset),
							      .check = seed };
	return offset + sizeof(struct udphdr);
}

/*
 * Puts the headers of a UDP tunnel over IPv4 to @port at the start of the frame, followed by the
 * inner headers. Returns where the inner headers end.
 */
u32 write_tunnel_headers(u16 port, bool v6, u8 protocol, u32 frame_len)
{
	write_headers(0, false, IPPROTO_UDP, frame_len);
	outer_udp_header()->dest = htons(port);
	/* VXLAN or Geneve, with no options. */
	memset(outer_udp_header() + 1, 0,
	       TUNNEL_HEADERS - OUTER_UDP_OFFSET - sizeof(struct udphdr));
	return write_headers(TUNNEL_HEADERS, v6, protocol, frame_len);
}

MODULE_DESCRIPTION("Tests of vmw_pvrdma's Ethernet driver");
MODULE_LICENSE("Dual BSD/GPL");
