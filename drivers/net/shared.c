// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Writes the driver's settings into the shared block. Nothing in this file issues a command. */

#include <linux/bitfield.h>
#include <linux/if_vlan.h>

#include "compat/net.h"
#include "net/nic.h"

/*
 * Whether hosts act on the driver's version is unknown. So the driver reports a version that stock
 * vmxnet3 has used with revisions 1 to 6.
 */
#define PVRDMA_NIC_DRIVER_VERSION 0x01060000
#define PVRDMA_NIC_BLOCK_VERSION 1

#define pvrdma_nic_dma_of(nic, member) \
	cpu_to_le64((nic)->shared_dma + offsetof(struct pvrdma_nic_shared, member))

void pvrdma_nic_describe(struct pvrdma_nic *nic, struct Vmxnet3_VariableLenConfDesc *desc,
			 const void *block, size_t size)
{
	desc->confVer = cpu_to_le32(PVRDMA_NIC_BLOCK_VERSION);
	desc->confLen = cpu_to_le32(size);
	desc->confPA = cpu_to_le64(nic->shared_dma + (block - (void *)nic->shared));
}

static void pvrdma_nic_write_driver_info(struct Vmxnet3_DriverInfo *info)
{
	u32 bits = IS_ENABLED(CONFIG_64BIT) ? VMXNET3_GOS_BITS_64 : VMXNET3_GOS_BITS_32;

	info->version = cpu_to_le32(PVRDMA_NIC_DRIVER_VERSION);
	info->gos = cpu_to_le32(FIELD_PREP(VMXNET3_GOS_BITS, bits) |
				FIELD_PREP(VMXNET3_GOS_TYPE, VMXNET3_GOS_TYPE_LINUX));
	info->vmxnet3RevSpt = cpu_to_le32(VMXNET3_REV1);
	info->uptVerSpt = cpu_to_le32(VMXNET3_REV1);
}

static void pvrdma_nic_write_misc(struct pvrdma_nic *nic, u32 mtu)
{
	struct Vmxnet3_MiscConf *misc = &nic->shared->area.devRead.misc;

	pvrdma_nic_write_driver_info(&misc->driverInfo);
	misc->queueDescPA = pvrdma_nic_dma_of(nic, queues);
	misc->queueDescLen =
		cpu_to_le32((nic->ntxqs + nic->nrxqs) * sizeof(nic->shared->queues[0]));
	misc->mtu = cpu_to_le32(mtu);
	misc->maxNumRxSG = cpu_to_le16(PVRDMA_NIC_MAX_RX_BUFS);
	misc->numTxQueues = nic->ntxqs;
	misc->numRxQueues = nic->nrxqs;
}

static void pvrdma_nic_write_intrs(struct pvrdma_nic *nic)
{
	struct Vmxnet3_IntrConf *conf = &nic->shared->area.devRead.intrConf;

	conf->autoMask = nic->auto_mask;
	conf->numIntrs = pvrdma_nic_nintrs(nic);
	conf->eventIntrIdx = PVRDMA_NIC_EVENT_INTR;
	memset(conf->modLevels, UPT1_IML_ADAPTIVE, pvrdma_nic_nintrs(nic));
}

static void pvrdma_nic_write_ext_intrs(struct pvrdma_nic *nic)
{
	struct Vmxnet3_IntrConfExt *conf = &nic->shared->area.devReadExt.intrConfExt;

	conf->autoMask = nic->auto_mask;
	conf->numIntrs = pvrdma_nic_nintrs(nic);
	conf->eventIntrIdx = PVRDMA_NIC_EVENT_INTR;
	memset(conf->modLevels, UPT1_IML_ADAPTIVE, pvrdma_nic_nintrs(nic));
}

void pvrdma_nic_write_disable_all(struct pvrdma_nic *nic, bool disabled)
{
	struct Vmxnet3_DriverShared *area = &nic->shared->area;
	__le32 ctrl = cpu_to_le32(disabled ? VMXNET3_IC_DISABLE_ALL : 0);

	if (pvrdma_nic_uses_ext_intrs(nic))
		WRITE_ONCE(area->devReadExt.intrConfExt.intrCtrl, ctrl);
	else
		WRITE_ONCE(area->devRead.intrConf.intrCtrl, ctrl);
}

static void pvrdma_nic_write_rss(struct pvrdma_nic *nic, const struct pvrdma_nic_config *config)
{
	struct UPT1_RSSConf *rss = &nic->shared->rss;

	rss->hashType = cpu_to_le16(UPT1_RSS_HASH_TYPE_IPV4 | UPT1_RSS_HASH_TYPE_TCP_IPV4 |
				    UPT1_RSS_HASH_TYPE_IPV6 | UPT1_RSS_HASH_TYPE_TCP_IPV6);
	rss->hashFunc = cpu_to_le16(UPT1_RSS_HASH_FUNC_TOEPLITZ);
	rss->hashKeySize = cpu_to_le16(sizeof(rss->hashKey));
	rss->indTableSize = cpu_to_le16(sizeof(rss->indTable));
	memcpy(rss->hashKey, config->rss_key, sizeof(rss->hashKey));
	memcpy(rss->indTable, config->rss_table, sizeof(rss->indTable));

	pvrdma_nic_describe(nic, &nic->shared->area.devRead.rssConfDesc, rss, sizeof(*rss));
}

void pvrdma_nic_write_features(struct pvrdma_nic *nic, u64 features)
{
	if (nic->nrxqs > 1)
		features |= UPT1_F_RSS;
	nic->shared->area.devRead.misc.uptFeatures = cpu_to_le64(features);
}

void pvrdma_nic_write_config(struct pvrdma_nic *nic, const struct pvrdma_nic_config *config,
			     u64 features)
{
	nic->ntxqs = pvrdma_nic_txqs_of(nic, config->nqueues);
	nic->nrxqs = pvrdma_nic_rxqs_of(nic, config->nqueues);

	memset(nic->shared, 0, sizeof(*nic->shared));
	nic->shared->area.magic = cpu_to_le32(VMXNET3_REV1_MAGIC);
	pvrdma_nic_write_misc(nic, config->mtu);
	pvrdma_nic_write_features(nic, features);
	if (pvrdma_nic_uses_ext_intrs(nic))
		pvrdma_nic_write_ext_intrs(nic);
	else
		pvrdma_nic_write_intrs(nic);
	pvrdma_nic_write_disable_all(nic, true);
	if (nic->nrxqs > 1)
		pvrdma_nic_write_rss(nic, config);
}

static void pvrdma_nic_write_vlans(struct Vmxnet3_RxFilterConf *conf,
				   const struct pvrdma_nic_filter *filter)
{
	bool admit_all = !filter->promiscuous && !filter->vlans;
	unsigned int vid;

	/*
	 * In promiscuous mode the table is all zeros, which hosts are known to accept there as "no
	 * filter". In any other mode, admitting every VLAN takes a table of all ones.
	 */
	memset(conf->vfTable, admit_all ? 0xff : 0, sizeof(conf->vfTable));
	if (filter->promiscuous || admit_all)
		return;

	/* Id 0 admits untagged frames. */
	conf->vfTable[0] = cpu_to_le32(BIT(0));
	for_each_set_bit(vid, filter->vlans, VLAN_N_VID)
		conf->vfTable[vid / 32] |= cpu_to_le32(BIT(vid % 32));
}

void pvrdma_nic_write_filter(struct pvrdma_nic *nic, const struct pvrdma_nic_filter *filter)
{
	struct Vmxnet3_RxFilterConf *conf = &nic->shared->area.devRead.rxFilterConf;
	u32 mode = VMXNET3_RXM_UCAST | VMXNET3_RXM_BCAST;
	u16 table_len = 0;

	if (filter->promiscuous)
		mode |= VMXNET3_RXM_PROMISC;

	if (filter->all_multicast || filter->nmulticast > PVRDMA_NIC_MAX_MULTICAST) {
		mode |= VMXNET3_RXM_ALL_MULTI;
	} else if (filter->nmulticast) {
		mode |= VMXNET3_RXM_MCAST;
		table_len = filter->nmulticast * ETH_ALEN;
		memcpy(nic->shared->multicast, filter->multicast, table_len);
	}

	conf->rxMode = cpu_to_le32(mode);
	conf->mfTableLen = cpu_to_le16(table_len);
	conf->mfTablePA = table_len ? pvrdma_nic_dma_of(nic, multicast) : 0;
	pvrdma_nic_write_vlans(conf, filter);
}
