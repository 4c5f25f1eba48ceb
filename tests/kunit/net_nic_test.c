// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The device layer: revisions, interrupts, the shared area, filters and the device's counters. */

#include "net/ring.h"
#include "net_fixture.h"

#define ORDINARY_MODES (VMXNET3_RXM_UCAST | VMXNET3_RXM_BCAST)

static struct pvrdma_nic *const nic = &fixture.nic;

static struct {
	u32 conf_intr, max_queues, tx_slot_size;
	u64 rx_out_of_buffers;
	u32 ncommands, last_command;
} host;

static u32 run_command(u32 command)
{
	host.ncommands++;
	host.last_command = command;

	switch (command) {
	case VMXNET3_CMD_GET_CONF_INTR:
		return host.conf_intr;
	case VMXNET3_CMD_GET_MAX_QUEUES_CONF:
		return host.max_queues;
	case VMXNET3_CMD_GET_TXDATA_DESC_SIZE:
		return host.tx_slot_size;
	case VMXNET3_CMD_GET_STATS:
		pvrdma_nic_rx_desc(nic, QUEUES - 1)->stats.pktsRxOutOfBuf =
			cpu_to_le64(host.rx_out_of_buffers);
	}
	return 0;
}

static int nic_init(struct kunit *test)
{
	net_fixture_init(test);
	memset(&host, 0, sizeof(host));
	hooks.on_command = run_command;
	return 0;
}

static void offer(u32 revisions, u32 upt_versions)
{
	set_vd_reg(VMXNET3_REG_VRRS, revisions);
	set_vd_reg(VMXNET3_REG_UVRS, upt_versions);
}

static void activate(struct kunit *test)
{
	offer(0x7f, 1);
	pvrdma_nic_write_config(nic, &fixture.config, 0);
	KUNIT_ASSERT_EQ(test, pvrdma_nic_activate(nic, fixture.frame), 0);
}

static struct Vmxnet3_DSDevRead *settings(void)
{
	return &nic->shared->area.devRead;
}

static void a_host_with_no_known_revision_is_refused(struct kunit *test)
{
	nic->revision = 0;
	offer(BIT(6), 1);
	KUNIT_EXPECT_EQ(test, pvrdma_nic_reset(nic), -ENODEV);
	offer(U32_MAX, U32_MAX);
	KUNIT_EXPECT_EQ(test, pvrdma_nic_reset(nic), -ENODEV);
	offer(1, 2);
	KUNIT_EXPECT_EQ(test, pvrdma_nic_reset(nic), -ENODEV);
	KUNIT_EXPECT_EQ(test, host.ncommands, 0);
}

static void ring_sizes_are_rounded_to_what_the_device_takes(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pvrdma_desc_ring_round_size(0), 32);
	KUNIT_EXPECT_EQ(test, pvrdma_desc_ring_round_size(33), 64);
	KUNIT_EXPECT_EQ(test, pvrdma_desc_ring_round_size(4096), 4096);
}

static void the_shared_area_is_ready_for_activation(struct kunit *test)
{
	const struct Vmxnet3_MiscConf *misc = &settings()->misc;

	KUNIT_EXPECT_EQ(test, le32_to_cpu(nic->shared->area.magic), VMXNET3_REV1_MAGIC);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(misc->mtu), ETH_DATA_LEN);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(misc->maxNumRxSG), 18);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(misc->ddPA), 0);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(misc->ddLen), 0);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(settings()->rxFilterConf.rxMode), 0);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(settings()->pmConfDesc.confLen), 0);

	KUNIT_EXPECT_EQ(test, misc->numTxQueues, QUEUES);
	KUNIT_EXPECT_EQ(test, misc->numRxQueues, QUEUES);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(misc->queueDescPA) % VMXNET3_QUEUE_DESC_ALIGN, 0);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(misc->queueDescLen), 2 * QUEUES * 256);
	KUNIT_EXPECT_PTR_EQ(test, host_pointer(misc->queueDescPA) + QUEUES * 256,
			    (void *)pvrdma_nic_rx_desc(nic, 0));

	KUNIT_EXPECT_EQ(test, settings()->intrConf.numIntrs, QUEUES + 1);
	KUNIT_EXPECT_EQ(test, settings()->intrConf.modLevels[QUEUES], UPT1_IML_ADAPTIVE);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(settings()->intrConf.intrCtrl), VMXNET3_IC_DISABLE_ALL);
}

static void the_best_interrupt_type_that_is_allowed_is_used(struct kunit *test)
{
	static const struct {
		u32 host_type, cpus, msix_vectors;
		bool has_msi;
		u32 type, nqueues;
	} platforms[] = {
		{ VMXNET3_IT_AUTO, 64, 25, true, PCI_IRQ_MSIX, 8 },
		{ VMXNET3_IT_AUTO, 6, 25, true, PCI_IRQ_MSIX, 4 },
		{ VMXNET3_IT_MSIX, 8, 4, true, PCI_IRQ_MSIX, 2 },
		{ VMXNET3_IT_MSIX, 8, 2, true, PCI_IRQ_MSIX, 1 },
		{ VMXNET3_IT_MSIX, 8, 1, true, PCI_IRQ_MSIX, 1 },
		{ VMXNET3_IT_AUTO, 8, 0, true, PCI_IRQ_MSI, 1 },
		{ VMXNET3_IT_AUTO, 8, 0, false, PCI_IRQ_INTX, 1 },
		{ VMXNET3_IT_MSI, 8, 25, true, PCI_IRQ_MSI, 1 },
		{ VMXNET3_IT_INTX, 8, 25, true, PCI_IRQ_INTX, 1 },
	};

	nic->revision = 1;
	for (u32 i = 0; i < ARRAY_SIZE(platforms); i++) {
		host.conf_intr = platforms[i].host_type;
		hooks.msix_vectors = platforms[i].msix_vectors;
		hooks.has_msi = platforms[i].has_msi;

		fixture.config.nqueues = pvrdma_nic_alloc_vectors(nic, platforms[i].cpus);
		KUNIT_ASSERT_EQ(test, fixture.config.nqueues, platforms[i].nqueues);
		KUNIT_EXPECT_EQ(test, hooks.irq_type, platforms[i].type);
		KUNIT_EXPECT_EQ(test, nic->msi, platforms[i].type != PCI_IRQ_INTX);

		pvrdma_nic_write_config(nic, &fixture.config, 0);
		KUNIT_EXPECT_LE(test, settings()->intrConf.numIntrs, nic->nvectors);
		KUNIT_EXPECT_EQ(test, le64_to_cpu(settings()->misc.uptFeatures),
				platforms[i].nqueues > 1 ? UPT1_F_RSS : 0);
	}
}

static void an_interrupt_is_masked_unless_the_host_does_that(struct kunit *test)
{
	hooks.msix_vectors = VMXNET3_MAX_INTRS;
	for (u32 mode = VMXNET3_IMM_AUTO; mode <= VMXNET3_IMM_LAZY; mode++) {
		host.conf_intr = FIELD_PREP(VMXNET3_CONF_INTR_MASK_MODE, mode);
		KUNIT_ASSERT_EQ(test, pvrdma_nic_alloc_vectors(nic, QUEUES), QUEUES);
		pvrdma_nic_write_config(nic, &fixture.config, 0);
		KUNIT_EXPECT_EQ(test, settings()->intrConf.autoMask, mode == VMXNET3_IMM_AUTO);

		KUNIT_EXPECT_TRUE(test, pvrdma_nic_claim_intr(nic, QUEUE));
		KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_IMR, QUEUE),
				mode == VMXNET3_IMM_AUTO ? NOT_WRITTEN : 1);
	}
}

static void expect_gate(struct kunit *test, bool closed)
{
	KUNIT_EXPECT_EQ(test, le32_to_cpu(settings()->intrConf.intrCtrl), closed);
	for (u32 intr = 0; intr <= QUEUES; intr++)
		KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_IMR, intr), closed);
}

static void a_late_poll_cannot_unmask_a_disabled_interrupt(struct kunit *test)
{
	pvrdma_nic_enable_intrs(nic);
	expect_gate(test, false);
	pvrdma_nic_disable_intrs(nic);
	pvrdma_nic_unmask_intr(nic, QUEUE);
	expect_gate(test, true);
}

static void another_devices_interrupt_on_the_line_is_left_alone(struct kunit *test)
{
	nic->msi = false;
	set_vd_reg(VMXNET3_REG_ICR, 0);
	KUNIT_EXPECT_FALSE(test, pvrdma_nic_claim_intr(nic, 0));
	KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_IMR, 0), NOT_WRITTEN);

	set_vd_reg(VMXNET3_REG_ICR, 1);
	KUNIT_EXPECT_TRUE(test, pvrdma_nic_claim_intr(nic, 0));
	KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_IMR, 0), 1);
}

static void events_are_acknowledged(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pvrdma_nic_take_events(nic), 0);
	KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_ECR), NOT_WRITTEN);

	nic->shared->area.ecr = cpu_to_le32(VMXNET3_ECR_LINK | VMXNET3_ECR_DEBUG);
	KUNIT_EXPECT_EQ(test, pvrdma_nic_take_events(nic), VMXNET3_ECR_LINK | VMXNET3_ECR_DEBUG);
	KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_ECR), VMXNET3_ECR_LINK | VMXNET3_ECR_DEBUG);
}

static u32 count_admitted_vlans(const struct pvrdma_nic_filter *filter)
{
	u32 count = 0;

	pvrdma_nic_write_filter(nic, filter);
	for (u32 i = 0; i < VMXNET3_VFT_SIZE; i++)
		count += hweight32(le32_to_cpu(settings()->rxFilterConf.vfTable[i]));
	return count;
}

static void the_vlan_table_admits_untagged_frames_and_the_ids_in_use(struct kunit *test)
{
	static const DECLARE_BITMAP(vlans, VLAN_N_VID) = { [BIT_WORD(4094)] = BIT_MASK(4094) };
	const struct Vmxnet3_RxFilterConf *conf = &settings()->rxFilterConf;
	struct pvrdma_nic_filter filter = {};

	KUNIT_EXPECT_EQ(test, count_admitted_vlans(&filter), VLAN_N_VID);

	filter.vlans = vlans;
	KUNIT_EXPECT_EQ(test, count_admitted_vlans(&filter), 2);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->vfTable[0]), 1);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->vfTable[127]), 1 << 30);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->rxMode), ORDINARY_MODES);

	filter.promiscuous = true;
	KUNIT_EXPECT_EQ(test, count_admitted_vlans(&filter), 0);
	/* The host may deny promiscuity, so the ordinary modes stay on. */
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->rxMode), ORDINARY_MODES | VMXNET3_RXM_PROMISC);
}

static void multicast_is_filtered_until_the_table_is_full(struct kunit *test)
{
	const struct Vmxnet3_RxFilterConf *conf = &settings()->rxFilterConf;
	struct pvrdma_nic_filter filter = { .nmulticast = 32 };

	memcpy(filter.multicast, fixture.frame, sizeof(filter.multicast));
	pvrdma_nic_write_filter(nic, &filter);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->rxMode), ORDINARY_MODES | VMXNET3_RXM_MCAST);
	KUNIT_ASSERT_EQ(test, le16_to_cpu(conf->mfTableLen), 32 * ETH_ALEN);
	KUNIT_EXPECT_MEMEQ(test, host_pointer(conf->mfTablePA), fixture.frame, 32 * ETH_ALEN);

	filter.nmulticast = 33;
	pvrdma_nic_write_filter(nic, &filter);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(conf->rxMode), ORDINARY_MODES | VMXNET3_RXM_ALL_MULTI);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(conf->mfTableLen), 0);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(conf->mfTablePA), 0);
}

static void a_stopped_device_is_sent_no_update(struct kunit *test)
{
	struct pvrdma_nic_filter filter = {};
	u64 stats[PVRDMA_NIC_STATS];

	activate(test);
	pvrdma_nic_deactivate(nic);
	KUNIT_EXPECT_EQ(test, host.last_command, VMXNET3_CMD_RESET_DEV);
	KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_DSAL) | take_vd_reg(VMXNET3_REG_DSAH), 0);

	host.ncommands = 0;
	pvrdma_nic_set_filter(nic, &filter);
	pvrdma_nic_set_features(nic, 0);
	pvrdma_nic_set_rss_table(nic, fixture.config.rss_table);
	pvrdma_nic_get_stats(nic, stats);
	pvrdma_nic_sync_coalescing(nic);
	pvrdma_nic_sync_rss_fields(nic);
	KUNIT_EXPECT_EQ(test, host.ncommands, 0);
}

static void rss_is_programmed_and_outlasts_a_change_of_features(struct kunit *test)
{
	static const u8 table[UPT1_RSS_MAX_IND_TABLE_SIZE] = { 3, 1, [127] = 2 };
	const struct Vmxnet3_VariableLenConfDesc *desc = &settings()->rssConfDesc;
	const struct UPT1_RSSConf *rss;

	memcpy(fixture.config.rss_key, fixture.frame, sizeof(fixture.config.rss_key));
	fixture.config.rss_table[5] = 3;
	activate(test);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(desc->confVer), 1);
	KUNIT_ASSERT_EQ(test, le32_to_cpu(desc->confLen), sizeof(*rss));

	rss = host_pointer(desc->confPA);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(rss->hashType), 0xf);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(rss->hashFunc), UPT1_RSS_HASH_FUNC_TOEPLITZ);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(rss->hashKeySize), 40);
	KUNIT_EXPECT_EQ(test, le16_to_cpu(rss->indTableSize), 128);
	KUNIT_EXPECT_MEMEQ(test, rss->hashKey, fixture.frame, 40);
	KUNIT_EXPECT_MEMEQ(test, rss->indTable, fixture.config.rss_table, 128);

	pvrdma_nic_set_rss_table(nic, table);
	KUNIT_EXPECT_EQ(test, host.last_command, VMXNET3_CMD_UPDATE_RSSIDT);
	KUNIT_EXPECT_MEMEQ(test, rss->indTable, table, 128);

	pvrdma_nic_set_features(nic, UPT1_F_RXCSUM);
	KUNIT_EXPECT_EQ(test, host.last_command, VMXNET3_CMD_UPDATE_FEATURE);
	KUNIT_EXPECT_EQ(test, le64_to_cpu(settings()->misc.uptFeatures),
			UPT1_F_RXCSUM | UPT1_F_RSS);
}

static void device_counters_survive_whether_or_not_a_reset_clears_them(struct kunit *test)
{
	u64 stats[PVRDMA_NIC_STATS];

	activate(test);
	host.rx_out_of_buffers = 5;
	pvrdma_nic_deactivate(nic);

	activate(test);
	host.rx_out_of_buffers += 2;
	pvrdma_nic_deactivate(nic);

	host.rx_out_of_buffers = 0;
	activate(test);
	host.rx_out_of_buffers += 1;

	pvrdma_nic_get_stats(nic, stats);
	KUNIT_EXPECT_EQ(test, stats[PVRDMA_NIC_RX_STAT(pktsRxOutOfBuf)], 8);
}

static void the_newest_known_revision_is_chosen_and_then_kept(struct kunit *test)
{
	static const struct {
		u32 offered, chosen;
	} hosts[] = { { 0x1, 1 }, { 0x7, 3 }, { 0x4b, 4 }, { 0x1ff, 6 }, { 0x1e, 5 } };

	for (u32 i = 0; i < ARRAY_SIZE(hosts); i++) {
		nic->revision = 0;
		offer(hosts[i].offered, 0x3);
		KUNIT_EXPECT_EQ(test, pvrdma_nic_reset(nic), 0);
		KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_VRRS), BIT(hosts[i].chosen - 1));
		KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_UVRS), 1);
	}

	/* Whether a selection outlasts a reset is unknown, so each activation repeats it. */
	activate(test);
	KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_VRRS), BIT(5 - 1));
	KUNIT_EXPECT_EQ(test, take_vd_reg(VMXNET3_REG_UVRS), 1);
}

static void revision_6_has_any_count_of_queues_up_to_the_hosts_limit(struct kunit *test)
{
	static const struct {
		u32 max_queues, cpus, msix_vectors, nqueues;
	} platforms[] = {
		{ 0x2020, 64, 65, 32 }, { 0x2020, 7, 65, 7 },  { 0x2020, 64, 12, 11 },
		{ 0x0504, 64, 65, 5 },	{ 0x0203, 64, 65, 3 }, { 0xffff, 64, 65, 32 },
		{ 0, 64, 65, 8 },
	};

	for (u32 i = 0; i < ARRAY_SIZE(platforms); i++) {
		host.max_queues = platforms[i].max_queues;
		hooks.msix_vectors = platforms[i].msix_vectors;
		KUNIT_EXPECT_EQ(test, pvrdma_nic_alloc_vectors(nic, platforms[i].cpus),
				platforms[i].nqueues);
	}
}

static void more_than_8_queues_use_the_extended_interrupt_block(struct kunit *test)
{
	const struct Vmxnet3_IntrConfExt *extended = &nic->shared->area.devReadExt.intrConfExt;

	fixture.config.nqueues = 8;
	pvrdma_nic_write_config(nic, &fixture.config, 0);
	KUNIT_EXPECT_EQ(test, settings()->intrConf.numIntrs, 9);
	KUNIT_EXPECT_NULL(test, memchr_inv(extended, 0, sizeof(*extended)));

	fixture.config.nqueues = 9;
	nic->auto_mask = true;
	pvrdma_nic_write_config(nic, &fixture.config, 0);
	KUNIT_EXPECT_EQ(test, extended->numIntrs, 10);
	KUNIT_EXPECT_TRUE(test, extended->autoMask);
	KUNIT_EXPECT_EQ(test, extended->modLevels[9], UPT1_IML_ADAPTIVE);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(extended->intrCtrl), VMXNET3_IC_DISABLE_ALL);
	KUNIT_EXPECT_NULL(test, memchr_inv(&settings()->intrConf, 0, sizeof(settings()->intrConf)));

	pvrdma_nic_enable_intrs(nic);
	KUNIT_EXPECT_EQ(test, le32_to_cpu(extended->intrCtrl), 0);
	KUNIT_EXPECT_EQ(test, take_pt_reg(VMXNET3_REG_IMR, 9), 0);
}

static void the_hosts_transmit_slot_size_is_taken_only_if_it_is_legal(struct kunit *test)
{
	static const struct {
		u32 asked, taken;
	} sizes[] = { { 192, 192 }, { 2048, 2048 }, { 2112, 128 },	     { 200, 128 },
		      { 64, 128 },  { 0, 128 },	    { 512 << 16 | 256, 256 } };

	for (u32 i = 0; i < ARRAY_SIZE(sizes); i++) {
		host.tx_slot_size = sizes[i].asked;
		KUNIT_EXPECT_EQ(test, pvrdma_nic_tx_slot_size(nic), sizes[i].taken);
	}

	nic->revision = 2;
	host.ncommands = 0;
	KUNIT_EXPECT_EQ(test, pvrdma_nic_tx_slot_size(nic), 128);
	KUNIT_EXPECT_EQ(test, host.ncommands, 0);
}

static void each_direction_has_as_many_queues_as_the_host_allows(struct kunit *test)
{
	static const struct {
		u32 ntxqs, nrxqs;
		bool extended;
	} hosts[] = { { 1, 8, false }, { 8, 1, false }, { 8, 16, false }, { 8, 17, true } };
	const struct Vmxnet3_IntrConfExt *extended = &nic->shared->area.devReadExt.intrConfExt;
	const struct Vmxnet3_MiscConf *misc = &settings()->misc;

	hooks.msix_vectors = VMXNET3_EXT_MAX_INTRS;
	for (u32 i = 0; i < ARRAY_SIZE(hosts); i++) {
		u32 ntxqs = hosts[i].ntxqs, nrxqs = hosts[i].nrxqs;

		host.max_queues = nrxqs << 8 | ntxqs;
		fixture.config.nqueues = pvrdma_nic_alloc_vectors(nic, 64);
		pvrdma_nic_write_config(nic, &fixture.config, 0);

		KUNIT_EXPECT_EQ(test, misc->numTxQueues, ntxqs);
		KUNIT_EXPECT_EQ(test, misc->numRxQueues, nrxqs);
		KUNIT_EXPECT_EQ(test, le32_to_cpu(misc->queueDescLen), (ntxqs + nrxqs) * 256);
		KUNIT_EXPECT_PTR_EQ(test, host_pointer(misc->queueDescPA) + ntxqs * 256,
				    (void *)pvrdma_nic_rx_desc(nic, 0));
		KUNIT_EXPECT_EQ(test, le64_to_cpu(misc->uptFeatures), nrxqs > 1 ? UPT1_F_RSS : 0);
		KUNIT_EXPECT_EQ(test,
				hosts[i].extended ? extended->numIntrs :
						    settings()->intrConf.numIntrs,
				max(ntxqs, nrxqs) + 1);
	}
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_host_with_no_known_revision_is_refused),
	KUNIT_CASE(ring_sizes_are_rounded_to_what_the_device_takes),
	KUNIT_CASE(the_shared_area_is_ready_for_activation),
	KUNIT_CASE(the_best_interrupt_type_that_is_allowed_is_used),
	KUNIT_CASE(an_interrupt_is_masked_unless_the_host_does_that),
	KUNIT_CASE(a_late_poll_cannot_unmask_a_disabled_interrupt),
	KUNIT_CASE(another_devices_interrupt_on_the_line_is_left_alone),
	KUNIT_CASE(events_are_acknowledged),
	KUNIT_CASE(the_vlan_table_admits_untagged_frames_and_the_ids_in_use),
	KUNIT_CASE(multicast_is_filtered_until_the_table_is_full),
	KUNIT_CASE(a_stopped_device_is_sent_no_update),
	KUNIT_CASE(rss_is_programmed_and_outlasts_a_change_of_features),
	KUNIT_CASE(device_counters_survive_whether_or_not_a_reset_clears_them),
	KUNIT_CASE(the_newest_known_revision_is_chosen_and_then_kept),
	KUNIT_CASE(revision_6_has_any_count_of_queues_up_to_the_hosts_limit),
	KUNIT_CASE(more_than_8_queues_use_the_extended_interrupt_block),
	KUNIT_CASE(the_hosts_transmit_slot_size_is_taken_only_if_it_is_legal),
	KUNIT_CASE(each_direction_has_as_many_queues_as_the_host_allows),
	{},
};

static struct kunit_suite suite = {
	.name = "pvrdma_net_nic",
	.init = nic_init,
	.exit = net_fixture_exit,
	.test_cases = cases,
};
kunit_test_suite(suite);
