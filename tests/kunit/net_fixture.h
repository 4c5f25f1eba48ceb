/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An Ethernet function with no device behind it. Its registers are plain memory, and each case
 * plays the host on the rings.
 */
#ifndef NET_FIXTURE_H
#define NET_FIXTURE_H

#include <kunit/test.h>
#include <linux/bitfield.h>
#include <linux/if_vlan.h>
#include <linux/netdevice.h>
#include <linux/udp.h>

#include "net/counters.h"
#include "net/nic.h"
#include "net_hooks.h"

/*
 * The queue under test is not queue 0 and the ring's size is not a power of two, so that code that
 * assumes either fails.
 */
#define QUEUES 4
#define QUEUE 2
#define RING_SIZE 96

#define MAX_FRAME (U16_MAX + ETH_HLEN)
#define TCP4_HEADERS 54
#define TCP6_HEADERS 74
#define OUTER_UDP_OFFSET 34
#define TUNNEL_HEADERS 50
#define VXLAN_PORT 4789
#define NOT_WRITTEN 0xdeadbeef

extern struct net_fixture {
	struct net_device *netdev;
	struct pvrdma_nic nic;
	struct pvrdma_nic_config config;
	struct pvrdma_eth_counters counters;
	u32 pt_regs[VMXNET3_PT_REG_SIZE / sizeof(u32)];
	u32 vd_regs[VMXNET3_VD_REG_SIZE / sizeof(u32)];
	u8 frame[MAX_FRAME]; /* what is sent or received: a pattern, until a case adds headers */
} fixture;

/* The host's place in a ring, which it learns from the queue's descriptor alone. */
struct host_ring {
	void *entries;
	u32 size;
	u32 next;
	bool gen;
};

int net_fixture_init(struct kunit *test);
void net_fixture_exit(struct kunit *test);

struct host_ring host_ring_open(struct kunit *test, __le64 base, __le32 size);
void host_ring_advance(struct host_ring *ring);

/* What was last written to a register since the previous call, or NOT_WRITTEN. */
u32 take_pt_reg(enum vmxnet3_pt_reg array, u32 index);
u32 take_vd_reg(enum vmxnet3_vd_reg reg);
void set_vd_reg(enum vmxnet3_vd_reg reg, u32 value);

u32 write_headers(u32 offset, bool v6, u8 protocol, u32 frame_len);
u32 write_tunnel_headers(u16 port, bool v6, u8 protocol, u32 frame_len);

static inline struct udphdr *outer_udp_header(void)
{
	return (struct udphdr *)(fixture.frame + OUTER_UDP_OFFSET);
}

/* The test guests have no IOMMU, so a DMA address is a physical address. */
static inline void *host_pointer(__le64 dma)
{
	return phys_to_virt(le64_to_cpu(dma));
}

static inline u64 count_of(enum pvrdma_eth_counter counter)
{
	return u64_stats_read(&fixture.counters.values[counter]);
}

#endif
