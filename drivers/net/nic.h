/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Function 0 as a device: registers, commands, the shared area and interrupts. */
#ifndef PVRDMA_NET_NIC_H
#define PVRDMA_NET_NIC_H

#include <linux/if_ether.h>
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/spinlock.h>

#include "hw/vmxnet3_hw.h"

#define PVRDMA_NIC_MAX_QUEUES VMXNET3_EXT_MAX_TX_QUEUES

/* What every host is known to take: docs/abi/vmxnet3-device.md, section 26. */
#define PVRDMA_NIC_MAX_MULTICAST 32
#define PVRDMA_NIC_MAX_RX_BUFS 18

#define PVRDMA_NIC_EVENT_INTR 0

/* The device's counters, numbered by their place in its two blocks. */
#define PVRDMA_NIC_TX_STAT(field) (offsetof(struct UPT1_TxStats, field) / sizeof(__le64))
#define PVRDMA_NIC_RX_STAT(field) \
	((sizeof(struct UPT1_TxStats) + offsetof(struct UPT1_RxStats, field)) / sizeof(__le64))
#define PVRDMA_NIC_STATS \
	((sizeof(struct UPT1_TxStats) + sizeof(struct UPT1_RxStats)) / sizeof(__le64))

/* The first revision with each feature. Later ones add only what passthrough needs. */
enum pvrdma_nic_revision {
	PVRDMA_REV_MERGED_MSS = 2,
	PVRDMA_REV_DATA_RINGS = 3,
	PVRDMA_REV_COALESCING = 3,
	PVRDMA_REV_RSS_FIELDS = 4,
	PVRDMA_REV_TUNNELS = 4,
	PVRDMA_REV_RSS_ESP_IPV6 = 6,
	PVRDMA_REV_WIDE_LIMITS = 6, /* 32 queues in any count, and MTU 9190 */
	PVRDMA_REV_NEWEST = 6,
};

enum pvrdma_rx_ring_id {
	PVRDMA_RX_HEAD, /* the datasheet's ring 1: the start of each packet */
	PVRDMA_RX_BODY, /* ring 2: the rest */
	PVRDMA_RX_RINGS,
};

/* The settings that take a restart to change. It has no padding, so memcmp() compares two. */
struct pvrdma_nic_config {
	u32 mtu;
	u32 nqueues; /* in each direction, as far as the host allows */
	u32 tx_size;
	u32 rx_size[PVRDMA_RX_RINGS];
	u32 tx_slot_size; /* of the data rings, in bytes */
	u32 rx_slot_size; /* 0 for no receive data ring */
	u32 xdp_buffers; /* whether head buffers have room for XDP */
	u8 rss_key[UPT1_RSS_MAX_KEY_SIZE];
	u8 rss_table[UPT1_RSS_MAX_IND_TABLE_SIZE];
};

struct pvrdma_nic_filter {
	bool promiscuous;
	bool all_multicast;
	const unsigned long *vlans; /* a bitmap of ids, or NULL to admit all */
	u32 nmulticast; /* may exceed the table, which then goes unused */
	u8 multicast[PVRDMA_NIC_MAX_MULTICAST][ETH_ALEN];
};

/* Settings that are the host's, and only read from it, until the user chooses one. */
struct pvrdma_nic_tuning {
	struct Vmxnet3_CoalesceScheme coalescing;
	u32 rss_fields;
	bool coalescing_chosen;
	bool rss_fields_chosen;
};

/* All that the device reads and writes besides the rings, in one coherent block. */
struct pvrdma_nic_shared {
	/* The TX queues in use, then the RX queues. They come first for their alignment. */
	union {
		struct Vmxnet3_TxQueueDesc tx;
		struct Vmxnet3_RxQueueDesc rx;
	} queues[2 * PVRDMA_NIC_MAX_QUEUES];
	struct Vmxnet3_DriverShared area;
	struct UPT1_RSSConf rss;
	struct Vmxnet3_CoalesceScheme coalescing;
	struct Vmxnet3_PMConf wake;
	u8 multicast[PVRDMA_NIC_MAX_MULTICAST][ETH_ALEN];
};

struct pvrdma_nic {
	struct pci_dev *pdev;
	void __iomem *pt_regs;
	void __iomem *vd_regs;
	struct pvrdma_nic_shared *shared;
	dma_addr_t shared_dma;
	u32 revision;
	u32 max_txqs;
	u32 max_rxqs;

	u32 nvectors;
	bool msi; /* or MSI-X; otherwise the INTx line, which may be shared */
	bool auto_mask;
	bool intrs_enabled;
	/* These change only while inactive. */
	u32 ntxqs;
	u32 nrxqs;
	struct pvrdma_nic_tuning tuning; /* guarded by the RTNL */

	/* Guards the command register, the rest of this and, while active, the shared block. */
	spinlock_t lock;
	bool active;
	u64 stats_seen[PVRDMA_NIC_MAX_QUEUES][PVRDMA_NIC_STATS];
	u64 stats_total[PVRDMA_NIC_MAX_QUEUES][PVRDMA_NIC_STATS];
};

/* The queues that have failed, a bit each. */
struct pvrdma_queue_set {
	unsigned long tx;
	unsigned long rx;
};

static inline bool pvrdma_nic_has(const struct pvrdma_nic *nic, enum pvrdma_nic_revision feature)
{
	return nic->revision >= feature;
}

static inline u32 pvrdma_nic_txqs_of(const struct pvrdma_nic *nic, u32 nqueues)
{
	return min(nqueues, nic->max_txqs);
}

static inline u32 pvrdma_nic_rxqs_of(const struct pvrdma_nic *nic, u32 nqueues)
{
	return min(nqueues, nic->max_rxqs);
}

static inline struct Vmxnet3_TxQueueDesc *pvrdma_nic_tx_desc(struct pvrdma_nic *nic, u32 queue)
{
	return &nic->shared->queues[queue].tx;
}

static inline struct Vmxnet3_RxQueueDesc *pvrdma_nic_rx_desc(struct pvrdma_nic *nic, u32 queue)
{
	return &nic->shared->queues[nic->ntxqs + queue].rx;
}

/* Events have the first vector to themselves, unless it is the only one. */
static inline bool pvrdma_nic_has_event_vector(const struct pvrdma_nic *nic)
{
	return nic->nvectors > 1;
}

static inline u32 pvrdma_nic_queue_intr(const struct pvrdma_nic *nic, u32 queue)
{
	return pvrdma_nic_has_event_vector(nic) ? queue + 1 : PVRDMA_NIC_EVENT_INTR;
}

static inline u32 pvrdma_nic_nintrs(const struct pvrdma_nic *nic)
{
	return pvrdma_nic_queue_intr(nic, max(nic->ntxqs, nic->nrxqs) - 1) + 1;
}

static inline bool pvrdma_nic_uses_ext_intrs(const struct pvrdma_nic *nic)
{
	return nic->ntxqs > VMXNET3_MAX_TX_QUEUES || nic->nrxqs > VMXNET3_MAX_RX_QUEUES;
}

static inline void pvrdma_nic_write_pt(struct pvrdma_nic *nic, enum vmxnet3_pt_reg array, u32 index,
				       u32 value)
{
	writel(value, nic->pt_regs + array + index * VMXNET3_REG_ALIGN);
}

/* CMD holds one result, so the lock spans a command and the read that follows it. */
static inline void pvrdma_nic_command(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	lockdep_assert_held(&nic->lock);
	writel(cmd, nic->vd_regs + VMXNET3_REG_CMD);
}

/* For a command whose result is in the shared block. */
static inline void pvrdma_nic_query_shared(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	pvrdma_nic_command(nic, cmd);
	/* A register write does not hold back later loads. */
	mb();
}

static inline u32 pvrdma_nic_query(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	unsigned long flags;
	u32 result;

	spin_lock_irqsave(&nic->lock, flags);
	pvrdma_nic_command(nic, cmd);
	result = readl(nic->vd_regs + VMXNET3_REG_CMD);
	spin_unlock_irqrestore(&nic->lock, flags);
	return result;
}

/* nic.c. A change made while the device is inactive is ignored: activation loads them all. */
int pvrdma_nic_reset(struct pvrdma_nic *nic);
int pvrdma_nic_activate(struct pvrdma_nic *nic, const u8 *mac);
void pvrdma_nic_deactivate(struct pvrdma_nic *nic);
void pvrdma_nic_get_perm_mac(struct pvrdma_nic *nic, u8 *mac);
bool pvrdma_nic_get_link(struct pvrdma_nic *nic, u32 *speed_mbps);
void pvrdma_nic_set_mac(struct pvrdma_nic *nic, const u8 *mac);
void pvrdma_nic_set_features(struct pvrdma_nic *nic, u64 features);
void pvrdma_nic_set_filter(struct pvrdma_nic *nic, const struct pvrdma_nic_filter *filter);
void pvrdma_nic_set_rss_table(struct pvrdma_nic *nic, const u8 *table);
void pvrdma_nic_arm_wake(struct pvrdma_nic *nic);

/* revision.c */
int pvrdma_nic_select_revision(struct pvrdma_nic *nic);
void pvrdma_nic_read_queue_limits(struct pvrdma_nic *nic);
u32 pvrdma_nic_usable_queues(const struct pvrdma_nic *nic, u32 nqueues);
u32 pvrdma_nic_max_mtu(const struct pvrdma_nic *nic);
u32 pvrdma_nic_tx_slot_size(struct pvrdma_nic *nic);

/* status.c */
void pvrdma_nic_start_stats(struct pvrdma_nic *nic);
void pvrdma_nic_update_stats(struct pvrdma_nic *nic);
void pvrdma_nic_get_stats(struct pvrdma_nic *nic, u64 totals[PVRDMA_NIC_STATS]);
void pvrdma_nic_get_queue_stats(struct pvrdma_nic *nic, u32 queue, u64 totals[PVRDMA_NIC_STATS]);
void pvrdma_nic_find_stopped_queues(struct pvrdma_nic *nic, struct pvrdma_queue_set *stopped);

/* tuning.c. These make nic.tuning and an active device agree. */
void pvrdma_nic_sync_coalescing(struct pvrdma_nic *nic);
void pvrdma_nic_sync_rss_fields(struct pvrdma_nic *nic);

/* shared.c. These fill the shared block, and tell the device nothing. */
void pvrdma_nic_write_config(struct pvrdma_nic *nic, const struct pvrdma_nic_config *config,
			     u64 features);
void pvrdma_nic_write_features(struct pvrdma_nic *nic, u64 features);
void pvrdma_nic_write_filter(struct pvrdma_nic *nic, const struct pvrdma_nic_filter *filter);
void pvrdma_nic_write_disable_all(struct pvrdma_nic *nic, bool disabled);
void pvrdma_nic_describe(struct pvrdma_nic *nic, struct Vmxnet3_VariableLenConfDesc *desc,
			 const void *block, size_t size);

/* intr.c */
int pvrdma_nic_alloc_vectors(struct pvrdma_nic *nic, u32 nqueues);
const char *pvrdma_nic_intr_mode(const struct pvrdma_nic *nic);
void pvrdma_nic_enable_intrs(struct pvrdma_nic *nic);
void pvrdma_nic_disable_intrs(struct pvrdma_nic *nic);
bool pvrdma_nic_claim_intr(struct pvrdma_nic *nic, u32 intr);
void pvrdma_nic_unmask_intr(struct pvrdma_nic *nic, u32 intr);
u32 pvrdma_nic_take_events(struct pvrdma_nic *nic);

#endif
