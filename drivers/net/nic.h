/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The device layer of the Ethernet driver: function 0's registers, commands, shared block and
 * interrupts. It knows nothing of the netdev or of packets.
 *
 * The device is either inactive or active. While it is inactive, the driver writes the whole
 * configuration into the shared block. ACTIVATE_DEV makes the device read that block and start to
 * use the rings. After that, a few settings have a command that changes them, and the others
 * (&struct pvrdma_nic_config) need a restart.
 *
 * Unless its "Context:" says otherwise, a function that issues a command takes nic->lock itself,
 * and does not sleep.
 */
#ifndef PVRDMA_NET_NIC_H
#define PVRDMA_NET_NIC_H

#include <linux/if_ether.h>
#include <linux/io.h>
#include <linux/pci.h>
#include <linux/spinlock.h>

#include "hw/vmxnet3_hw.h"

#define PVRDMA_NIC_MAX_QUEUES VMXNET3_EXT_MAX_TX_QUEUES

/*
 * The real device's limits on the multicast table and on the buffers of one received packet are
 * unknown. These are the cautious values of docs/abi/vmxnet3-device.md, section 26.
 */
#define PVRDMA_NIC_MAX_MULTICAST 32
#define PVRDMA_NIC_MAX_RX_BUFS 18

#define PVRDMA_NIC_EVENT_INTR 0

/*
 * The index of one of the device's counters in an array of PVRDMA_NIC_STATS values, which holds the
 * fields of struct UPT1_TxStats followed by those of struct UPT1_RxStats.
 */
#define PVRDMA_NIC_TX_STAT(field) (offsetof(struct UPT1_TxStats, field) / sizeof(__le64))
#define PVRDMA_NIC_RX_STAT(field) \
	((sizeof(struct UPT1_TxStats) + offsetof(struct UPT1_RxStats, field)) / sizeof(__le64))
#define PVRDMA_NIC_STATS \
	((sizeof(struct UPT1_TxStats) + sizeof(struct UPT1_RxStats)) / sizeof(__le64))

/*
 * The first revision of the device that has each feature. The driver selects no revision above
 * PVRDMA_REV_NEWEST: the later ones are for passthrough to hardware, which it does not support.
 */
enum pvrdma_nic_revision {
	PVRDMA_REV_MERGED_MSS = 2,
	PVRDMA_REV_DATA_RINGS = 3,
	PVRDMA_REV_COALESCING = 3,
	PVRDMA_REV_RSS_FIELDS = 4,
	PVRDMA_REV_TUNNELS = 4,
	PVRDMA_REV_RSS_ESP_IPV6 = 6,
	/* Up to 32 queues, not only in powers of two, and an MTU of up to 9190. */
	PVRDMA_REV_WIDE_LIMITS = 6,
	PVRDMA_REV_NEWEST = 6,
};

/**
 * enum pvrdma_rx_ring_id - the two buffer rings of a receive queue
 * @PVRDMA_RX_HEAD: the datasheet's ring 1, whose head buffers take the start of each packet
 * @PVRDMA_RX_BODY: ring 2, whose body buffers take what does not fit in the head buffer
 * @PVRDMA_RX_RINGS: the number of rings
 */
enum pvrdma_rx_ring_id {
	PVRDMA_RX_HEAD,
	PVRDMA_RX_BODY,
	PVRDMA_RX_RINGS,
};

/**
 * struct pvrdma_nic_config - the settings with which the function is started
 * @mtu: the netdev's MTU
 * @nqueues: the number of channels. Each direction has this many queues, or the host's limit for
 *   that direction if it is lower.
 * @tx_size: the number of descriptors in each transmit ring
 * @rx_size: the number of buffers in each receive ring, indexed by &enum pvrdma_rx_ring_id
 * @tx_slot_size: the bytes in a slot of the transmit data ring
 * @rx_slot_size: the bytes in a slot of the receive data ring, or 0 to have no such ring
 * @xdp_buffers: 1 if head buffers have the size and headroom that XDP needs, and otherwise 0
 * @rss_key: the Toeplitz key
 * @rss_table: the RSS indirection table
 *
 * Changing any field except @rss_table takes a restart. Two configurations are compared with
 * memcmp(), so the structure must have no padding; that is why @xdp_buffers is not a bool.
 */
struct pvrdma_nic_config {
	u32 mtu;
	u32 nqueues;
	u32 tx_size;
	u32 rx_size[PVRDMA_RX_RINGS];
	u32 tx_slot_size;
	u32 rx_slot_size;
	u32 xdp_buffers;
	u8 rss_key[UPT1_RSS_MAX_KEY_SIZE];
	u8 rss_table[UPT1_RSS_MAX_IND_TABLE_SIZE];
};

/**
 * struct pvrdma_nic_filter - the frames to receive, besides broadcasts and those to our MAC address
 * @promiscuous: receive every frame
 * @all_multicast: receive every multicast frame
 * @vlans: a bitmap of the VLAN ids to admit, or NULL to admit all
 * @nmulticast: the number of multicast addresses that the netdev has. If they do not all fit in
 *   @multicast, the device is told to receive every multicast frame.
 * @multicast: the multicast addresses
 */
struct pvrdma_nic_filter {
	bool promiscuous;
	bool all_multicast;
	const unsigned long *vlans;
	u32 nmulticast;
	u8 multicast[PVRDMA_NIC_MAX_MULTICAST][ETH_ALEN];
};

/**
 * struct pvrdma_nic_tuning - settings that keep the host's values until the user chooses others
 * @coalescing: the interrupt coalescing in force
 * @rss_fields: the VMXNET3_RSS_FIELDS_* bits in force
 * @coalescing_chosen: the user has set @coalescing, so each start writes it to the device instead
 *   of reading it from the device
 * @rss_fields_chosen: the user has set @rss_fields, so each start writes it to the device before
 *   reading back what the host granted
 */
struct pvrdma_nic_tuning {
	struct Vmxnet3_CoalesceScheme coalescing;
	u32 rss_fields;
	bool coalescing_chosen;
	bool rss_fields_chosen;
};

/**
 * struct pvrdma_nic_shared - the shared block: all the device's DMA memory but rings and buffers
 * @queues: the descriptors of the transmit queues in use, followed directly by those of the receive
 *   queues. The array comes first because it needs VMXNET3_QUEUE_DESC_ALIGN.
 * @queues.tx: an entry that describes a transmit queue
 * @queues.rx: an entry that describes a receive queue
 * @area: the datasheet's driver-shared area, which points to the other members
 * @rss: the RSS key and indirection table
 * @coalescing: the argument of SET_COALESCE, and the result of GET_COALESCE
 * @wake: the wake-on-LAN filters
 * @multicast: the multicast table
 */
struct pvrdma_nic_shared {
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

/**
 * struct pvrdma_nic - function 0 as a device
 * @pdev: the PCI function
 * @pt_regs: BAR 0, which has the doorbells and the interrupt masks
 * @vd_regs: BAR 1, which has the control registers
 * @shared: the shared block, in coherent memory
 * @shared_dma: the DMA address of @shared
 * @revision: the revision agreed with the device, or 0 before the first reset
 * @max_txqs: the most transmit queues that the host allows
 * @max_rxqs: the most receive queues that the host allows
 * @nvectors: the number of interrupt vectors allocated
 * @msi: the vectors are MSI or MSI-X; if false, the interrupt is the INTx line, which may be shared
 * @auto_mask: the device masks an interrupt when it raises it, so the handler need not
 * @intrs_enabled: handlers and polls may unmask their interrupts; written under the RTNL
 * @ntxqs: the number of transmit queues in use; changes only while the device is inactive
 * @nrxqs: the number of receive queues in use; changes only while the device is inactive
 * @tuning: the coalescing and the RSS fields; guarded by the RTNL
 * @lock: guards the command register, @active, @stats_seen and @stats_total, and also the commands'
 *   arguments and results in @shared while the device is active
 * @active: ACTIVATE_DEV has succeeded, and the device has not been reset since
 * @stats_seen: each queue's counters as the device last reported them
 * @stats_total: the sum of each counter's increases since probe, which no reset clears
 *
 * The fields from @pdev to @auto_mask are set during probe, and keep their values afterwards.
 */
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
	bool msi;
	bool auto_mask;
	bool intrs_enabled;
	u32 ntxqs;
	u32 nrxqs;
	struct pvrdma_nic_tuning tuning;

	/* Taken with interrupts disabled, and last in the lock order that net.h gives. */
	spinlock_t lock;
	bool active;
	u64 stats_seen[PVRDMA_NIC_MAX_QUEUES][PVRDMA_NIC_STATS];
	u64 stats_total[PVRDMA_NIC_MAX_QUEUES][PVRDMA_NIC_STATS];
};

/**
 * struct pvrdma_queue_set - a set of queues, such as those that have failed
 * @tx: a bit for each transmit queue, by its index
 * @rx: a bit for each receive queue, by its index
 */
struct pvrdma_queue_set {
	unsigned long tx;
	unsigned long rx;
};

static inline bool pvrdma_nic_has(const struct pvrdma_nic *nic, enum pvrdma_nic_revision feature)
{
	return nic->revision >= feature;
}

/* The number of transmit queues that @nqueues channels have. */
static inline u32 pvrdma_nic_txqs_of(const struct pvrdma_nic *nic, u32 nqueues)
{
	return min(nqueues, nic->max_txqs);
}

/* The number of receive queues that @nqueues channels have. */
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

/*
 * Events, such as a change of link, have vector 0 to themselves if there are several vectors. With
 * a single vector they share it with the only channel.
 */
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

/* Whether the queues in use are so many that the device reads struct Vmxnet3_IntrConfExt. */
static inline bool pvrdma_nic_uses_ext_intrs(const struct pvrdma_nic *nic)
{
	return nic->ntxqs > VMXNET3_MAX_TX_QUEUES || nic->nrxqs > VMXNET3_MAX_RX_QUEUES;
}

/* Writes the doorbell of queue @index, or the mask of interrupt @index. Each write is a VM exit. */
static inline void pvrdma_nic_write_pt(struct pvrdma_nic *nic, enum vmxnet3_pt_reg array, u32 index,
				       u32 value)
{
	writel(value, nic->pt_regs + array + index * VMXNET3_REG_ALIGN);
}

/**
 * pvrdma_nic_command() - issue a command, without reading a result
 * @nic: the device
 * @cmd: the command
 *
 * Context: The caller holds nic->lock. The command register keeps only the latest result, so a
 *   caller that wants the result must read it before releasing the lock.
 */
static inline void pvrdma_nic_command(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	lockdep_assert_held(&nic->lock);
	writel(cmd, nic->vd_regs + VMXNET3_REG_CMD);
}

/**
 * pvrdma_nic_query_shared() - issue a command that writes its result to the shared block
 * @nic: the device
 * @cmd: the command
 *
 * Context: The caller holds nic->lock, and keeps it until it has read the result.
 */
static inline void pvrdma_nic_query_shared(struct pvrdma_nic *nic, enum vmxnet3_cmd cmd)
{
	pvrdma_nic_command(nic, cmd);
	/* writel() does not order later loads, which could read the block too early. */
	mb();
}

/**
 * pvrdma_nic_query() - issue a command that leaves its result in the command register
 * @nic: the device
 * @cmd: the command
 *
 * Return: the result.
 */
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

/* nic.c */

/**
 * pvrdma_nic_reset() - select the revision and make the device inactive, whatever its state
 * @nic: the device
 *
 * This stops any DMA that the firmware or an earlier kernel left running.
 *
 * Return: 0, or -ENODEV if the device offers no usable revision.
 */
int pvrdma_nic_reset(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_activate() - make the device read the shared block and start to use the rings
 * @nic: an inactive device, whose shared block and rings are ready
 * @mac: the MAC address to use
 *
 * Interrupts stay disabled until pvrdma_nic_enable_intrs(), and nothing is received until
 * pvrdma_nic_set_filter().
 *
 * Return: 0, -ENODEV if the revision is no longer on offer, or -EIO if the device refuses. After an
 *   error the device is inactive.
 */
int pvrdma_nic_activate(struct pvrdma_nic *nic, const u8 *mac);

/**
 * pvrdma_nic_deactivate() - save the device's counters, and then quiesce and reset it
 * @nic: an active device
 *
 * Once this returns, the device uses neither the rings nor the buffers, and the caller may free
 * them.
 */
void pvrdma_nic_deactivate(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_get_perm_mac() - read the MAC address that the VM's configuration gives the adapter
 * @nic: the device
 * @mac: receives ETH_ALEN bytes, which the caller must validate
 */
void pvrdma_nic_get_perm_mac(struct pvrdma_nic *nic, u8 *mac);

/**
 * pvrdma_nic_get_link() - ask the device for the state of the link
 * @nic: the device
 * @speed_mbps: receives the speed, which is meaningful only if the link is up
 *
 * Return: whether the link is up. A device that no longer answers has its link down.
 */
bool pvrdma_nic_get_link(struct pvrdma_nic *nic, u32 *speed_mbps);

/**
 * pvrdma_nic_set_mac() - write the MAC address registers
 * @nic: the device, active or not
 * @mac: the address
 */
void pvrdma_nic_set_mac(struct pvrdma_nic *nic, const u8 *mac);

/**
 * pvrdma_nic_set_features() - change the receive offloads
 * @nic: the device
 * @features: UPT1_F_* bits
 *
 * Does nothing if the device is inactive: each start passes the features to
 * pvrdma_nic_write_config().
 */
void pvrdma_nic_set_features(struct pvrdma_nic *nic, u64 features);

/**
 * pvrdma_nic_set_filter() - change which frames the device receives
 * @nic: the device
 * @filter: the complete filter
 *
 * Does nothing if the device is inactive: each start sets the filter again.
 */
void pvrdma_nic_set_filter(struct pvrdma_nic *nic, const struct pvrdma_nic_filter *filter);

/**
 * pvrdma_nic_set_rss_table() - change the RSS indirection table
 * @nic: the device
 * @table: UPT1_RSS_MAX_IND_TABLE_SIZE queue indices
 *
 * Does nothing if the device is inactive, or if RSS is off because there is one receive queue. Each
 * start takes the table from &struct pvrdma_nic_config.
 */
void pvrdma_nic_set_rss_table(struct pvrdma_nic *nic, const u8 *table);

/**
 * pvrdma_nic_arm_wake() - give the device the wake-on-LAN filters in nic->shared->wake
 * @nic: an active device
 *
 * The filters stay in force until the device is reset.
 */
void pvrdma_nic_arm_wake(struct pvrdma_nic *nic);

/* revision.c */

/**
 * pvrdma_nic_select_revision() - tell the device which revision and UPT version the driver uses
 * @nic: the device
 *
 * The first call selects the newest revision that both sides know. The netdev's features depend on
 * that revision, so later calls accept no other. Whether a selection outlasts a reset is unknown,
 * so every reset and every activation repeats it.
 *
 * Return: 0, or -ENODEV if the device offers nothing usable.
 */
int pvrdma_nic_select_revision(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_read_queue_limits() - set nic->max_txqs and nic->max_rxqs
 * @nic: a device whose revision has been selected
 */
void pvrdma_nic_read_queue_limits(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_usable_queues() - round a number of queues down to one that the revision allows
 * @nic: the device
 * @nqueues: the number wanted, at least 1
 *
 * Return: @nqueues from revision 6, and before that the largest power of two that is not above it.
 */
u32 pvrdma_nic_usable_queues(const struct pvrdma_nic *nic, u32 nqueues);

/**
 * pvrdma_nic_max_mtu() - find the largest MTU that the revision allows
 * @nic: the device
 *
 * Return: the MTU in bytes.
 */
u32 pvrdma_nic_max_mtu(const struct pvrdma_nic *nic);

/**
 * pvrdma_nic_tx_slot_size() - choose the size of a slot of the transmit data ring
 * @nic: the device
 *
 * Return: the size in bytes that the host asks for, or the minimum if the host asks for an illegal
 *   size or its revision has no such request.
 */
u32 pvrdma_nic_tx_slot_size(struct pvrdma_nic *nic);

/* status.c */

/**
 * pvrdma_nic_start_stats() - take the device's counters as the baseline for later increases
 * @nic: a device that has just been activated
 *
 * Whether a reset clears the device's counters is unknown, so the driver adds up only their
 * increases.
 *
 * Context: The caller holds nic->lock.
 */
void pvrdma_nic_start_stats(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_update_stats() - add the increase of each device counter to nic->stats_total
 * @nic: an active device
 *
 * Context: The caller holds nic->lock.
 */
void pvrdma_nic_update_stats(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_get_stats() - read the device's counters, summed over all queues since probe
 * @nic: the device, active or not
 * @totals: receives the sums, which include the queues that are no longer in use
 */
void pvrdma_nic_get_stats(struct pvrdma_nic *nic, u64 totals[PVRDMA_NIC_STATS]);

/**
 * pvrdma_nic_get_queue_stats() - read one queue's counters as of the last update
 * @nic: the device, active or not
 * @queue: the queue's index
 * @totals: receives the counts since probe
 *
 * This issues no command. Call pvrdma_nic_get_stats() first, and a listing of every queue costs
 * only that one VM exit.
 */
void pvrdma_nic_get_queue_stats(struct pvrdma_nic *nic, u32 queue, u64 totals[PVRDMA_NIC_STATS]);

/**
 * pvrdma_nic_find_stopped_queues() - find the queues that the device has stopped, and log why
 * @nic: an active device
 * @stopped: the set to which those queues are added
 */
void pvrdma_nic_find_stopped_queues(struct pvrdma_nic *nic, struct pvrdma_queue_set *stopped);

/* tuning.c */

/**
 * pvrdma_nic_sync_coalescing() - make nic->tuning.coalescing and the device agree
 * @nic: the device
 *
 * Writes the setting to the device if the user has chosen it, and otherwise reads it from the
 * device. Does nothing if the device is inactive, or if its revision has no coalescing.
 *
 * Context: The caller holds the RTNL.
 */
void pvrdma_nic_sync_coalescing(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_sync_rss_fields() - make nic->tuning.rss_fields and the device agree
 * @nic: the device
 *
 * Writes the fields to the device if the user has chosen them, and then reads back those in force.
 * Does nothing if the device is inactive, has one receive queue, or is of a revision that lacks the
 * commands.
 *
 * Context: The caller holds the RTNL.
 */
void pvrdma_nic_sync_rss_fields(struct pvrdma_nic *nic);

/* shared.c */

/**
 * pvrdma_nic_write_config() - clear the shared block and fill it for the next activation
 * @nic: an inactive device
 * @config: the settings
 * @features: UPT1_F_* bits
 *
 * Also sets nic->ntxqs and nic->nrxqs. Afterwards, pvrdma_txq_start() and pvrdma_rxq_start() add
 * each queue's rings to the block.
 */
void pvrdma_nic_write_config(struct pvrdma_nic *nic, const struct pvrdma_nic_config *config,
			     u64 features);

/**
 * pvrdma_nic_write_features() - put the features in the shared block, without a command
 * @nic: the device
 * @features: UPT1_F_* bits, to which UPT1_F_RSS is added if there are several receive queues
 *
 * Context: If the device is active, the caller holds nic->lock.
 */
void pvrdma_nic_write_features(struct pvrdma_nic *nic, u64 features);

/**
 * pvrdma_nic_write_filter() - put the receive filter in the shared block, without a command
 * @nic: the device
 * @filter: the complete filter
 *
 * Context: The caller holds nic->lock.
 */
void pvrdma_nic_write_filter(struct pvrdma_nic *nic, const struct pvrdma_nic_filter *filter);

/**
 * pvrdma_nic_write_disable_all() - set or clear VMXNET3_IC_DISABLE_ALL in the shared block
 * @nic: the device, which reads the bit without a command
 * @disabled: true to forbid every interrupt, whatever its own mask says
 */
void pvrdma_nic_write_disable_all(struct pvrdma_nic *nic, bool disabled);

/**
 * pvrdma_nic_describe() - fill in the descriptor by which the device finds a block of settings
 * @nic: the device
 * @desc: the descriptor, in the driver-shared area
 * @block: a member of nic->shared
 * @size: the size of @block in bytes
 */
void pvrdma_nic_describe(struct pvrdma_nic *nic, struct Vmxnet3_VariableLenConfDesc *desc,
			 const void *block, size_t size);

/* intr.c */

/**
 * pvrdma_nic_alloc_vectors() - enable the best interrupt type that the host allows
 * @nic: a device that has been reset
 * @nqueues: the most channels that the caller could use
 *
 * Also reads the host's limits on queues. The caller frees the vectors with pci_free_irq_vectors().
 *
 * Context: May sleep.
 * Return: the number of channels that the device and the vectors can serve, or a negative errno.
 */
int pvrdma_nic_alloc_vectors(struct pvrdma_nic *nic, u32 nqueues);

/**
 * pvrdma_nic_intr_mode() - name the interrupt type in use, for the log
 * @nic: a device that has its vectors
 *
 * Return: "MSI-X", "MSI" or "INTx".
 */
const char *pvrdma_nic_intr_mode(const struct pvrdma_nic *nic);

/**
 * pvrdma_nic_enable_intrs() - unmask every interrupt in use
 * @nic: an active device
 */
void pvrdma_nic_enable_intrs(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_disable_intrs() - mask every interrupt, and keep handlers and polls from unmasking
 * @nic: an active device
 *
 * Context: Sleeps for an RCU grace period.
 */
void pvrdma_nic_disable_intrs(struct pvrdma_nic *nic);

/**
 * pvrdma_nic_claim_intr() - check that an interrupt is this device's, and mask it
 * @nic: the device
 * @intr: the interrupt index
 *
 * The interrupt stays masked until pvrdma_nic_unmask_intr().
 *
 * Context: The interrupt handler.
 * Return: false if the interrupt came from another device on a shared INTx line.
 */
bool pvrdma_nic_claim_intr(struct pvrdma_nic *nic, u32 intr);

/**
 * pvrdma_nic_unmask_intr() - unmask an interrupt that has been served
 * @nic: the device
 * @intr: the interrupt index
 *
 * The device then interrupts for anything that happened while the interrupt was masked, so the
 * caller need not check its rings again. Does nothing after pvrdma_nic_disable_intrs().
 */
void pvrdma_nic_unmask_intr(struct pvrdma_nic *nic, u32 intr);

/**
 * pvrdma_nic_take_events() - read and acknowledge the pending events
 * @nic: the device
 *
 * Return: the events as VMXNET3_ECR_* bits, or 0 if there are none.
 */
u32 pvrdma_nic_take_events(struct pvrdma_nic *nic);

#endif
