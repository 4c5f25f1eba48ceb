// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The stand-in device's registers, commands and rings. */

#include "host.h"

#define pointer_to(dma) ((void *)(uintptr_t)le64toh(dma))

struct host host;
const u8 host_perm_mac[ETH_ALEN] = { 0x00, 0x50, 0x56, 0x01, 0x02, 0x03 };

static struct host_ring open_ring(__le64 base, __le32 size, u32 max_size)
{
	struct host_ring ring = { pointer_to(base), le32toh(size), 0, VMXNET3_INIT_GEN };

	assert_int_equal(le64toh(base) % VMXNET3_RING_BA_ALIGN, 0);
	assert_in_range(ring.size, 1, max_size);
	assert_int_equal(ring.size % VMXNET3_RING_SIZE_ALIGN, 0);
	return ring;
}

static void advance(struct host_ring *ring)
{
	ring->next = (ring->next + 1) % ring->size;
	ring->gen ^= !ring->next;
}

static void open_queue(struct host_queue *queue, u32 nintrs)
{
	const struct Vmxnet3_TxQueueConf *tx = &queue->tx_desc->conf;
	const struct Vmxnet3_RxQueueConf *rx = &queue->rx_desc->conf;

	queue->tx = open_ring(tx->txRingBasePA, tx->txRingSize, VMXNET3_TX_RING_MAX_SIZE);
	queue->tx_comp = open_ring(tx->compRingBasePA, tx->compRingSize, VMXNET3_TC_RING_MAX_SIZE);
	assert_int_equal(queue->tx_comp.size, queue->tx.size);
	assert_int_equal(open_ring(tx->dataRingBasePA, tx->dataRingSize, U16_MAX).size,
			 queue->tx.size);
	assert_int_equal(le16toh(tx->txDataRingDescSize), VMXNET3_HDR_COPY_SIZE);
	queue->tx_desc->ctrl.txThreshold = htole32(1);

	for (int i = 0; i < 2; i++)
		queue->rx[i] = open_ring(rx->rxRingBasePA[i], rx->rxRingSize[i],
					 VMXNET3_RX_RING_MAX_SIZE);
	queue->rx_comp = open_ring(rx->compRingBasePA, rx->compRingSize, VMXNET3_RC_RING_MAX_SIZE);
	assert_int_equal(queue->rx_comp.size, queue->rx[0].size + queue->rx[1].size);

	assert_true(tx->intrIdx < nintrs && rx->intrIdx < nintrs);
}

static void open_queues(const struct Vmxnet3_MiscConf *misc, u32 nintrs)
{
	struct Vmxnet3_TxQueueDesc *tx = pointer_to(misc->queueDescPA);
	struct Vmxnet3_RxQueueDesc *rx = (void *)(tx + misc->numTxQueues);

	host.nqueues = misc->numTxQueues;
	assert_int_equal(misc->numRxQueues, host.nqueues);
	assert_int_equal(__builtin_popcount(host.nqueues), 1);
	assert_in_range(host.nqueues, 1, VMXNET3_MAX_TX_QUEUES);
	assert_int_equal(le64toh(misc->queueDescPA) % VMXNET3_QUEUE_DESC_ALIGN, 0);
	assert_int_equal(le32toh(misc->queueDescLen), 256 * 2 * host.nqueues);

	for (u32 i = 0; i < host.nqueues; i++) {
		host.queues[i] = (struct host_queue){ .tx_desc = &tx[i], .rx_desc = &rx[i] };
		open_queue(&host.queues[i], nintrs);
	}
}

static void load_rss(void)
{
	const struct Vmxnet3_VariableLenConfDesc *desc = &host.area->devRead.rssConfDesc;

	assert_int_equal(host.pdev.irq_type, PCI_IRQ_MSIX);
	assert_int_equal(le32toh(desc->confVer), 1);
	assert_int_equal(le32toh(desc->confLen), sizeof(host.rss));
	memcpy(&host.rss, pointer_to(desc->confPA), sizeof(host.rss));
	for (u32 i = 0; i < le16toh(host.rss.indTableSize); i++)
		assert_in_range(host.rss.indTable[i], 0, host.nqueues - 1);
}

static void load_features(void)
{
	host.features = le64toh(host.area->devRead.misc.uptFeatures);
	assert_int_equal(!!(host.features & UPT1_F_RSS), host.nqueues > 1);
}

static u32 activate(void)
{
	const struct Vmxnet3_DSDevRead *conf = &host.area->devRead;

	assert_true(host.selected[0] && host.selected[1] && !host.active);
	if (host.refusals && host.refusals--)
		return 1;

	assert_int_equal(le32toh(host.area->magic), VMXNET3_REV1_MAGIC);
	assert_int_equal(le16toh(conf->misc.maxNumRxSG), 18);
	assert_int_equal(conf->rxFilterConf.rxMode, 0);
	assert_int_equal(le32toh(conf->intrConf.intrCtrl), VMXNET3_IC_DISABLE_ALL);
	assert_in_range(conf->intrConf.numIntrs, conf->intrConf.eventIntrIdx + 1,
			host.pdev.irq_type == PCI_IRQ_MSIX ? kernel.msix_vectors : 1);
	assert_int_equal(conf->intrConf.autoMask, host.conf_intr >> 2 == VMXNET3_IMM_AUTO);

	open_queues(&conf->misc, conf->intrConf.numIntrs);
	load_features();
	if (host.features & UPT1_F_RSS)
		load_rss();
	memset(host.masked, true, sizeof(host.masked));
	memcpy(host.mac, host_perm_mac, ETH_ALEN);
	host.mtu = le32toh(conf->misc.mtu);
	host.rx_mode = 0;
	host.activations++;
	host.active = true;
	return 0;
}

static void write_status(struct Vmxnet3_QueueStatus *status, u32 error)
{
	*status = (struct Vmxnet3_QueueStatus){ .stopped = !!error, .error = htole32(error) };
}

static void run_active_command(u32 command)
{
	const struct Vmxnet3_RxFilterConf *filter = &host.area->devRead.rxFilterConf;

	switch (command) {
	case VMXNET3_CMD_UPDATE_RX_MODE:
		host.rx_mode = le32toh(filter->rxMode);
		break;
	case VMXNET3_CMD_UPDATE_MAC_FILTERS:
		host.ngroups = le16toh(filter->mfTableLen) / ETH_ALEN;
		assert_in_range(host.ngroups, !!filter->mfTablePA, 32);
		if (host.ngroups)
			memcpy(host.groups, pointer_to(filter->mfTablePA), host.ngroups * ETH_ALEN);
		break;
	case VMXNET3_CMD_UPDATE_VLAN_FILTERS:
		memcpy(host.vlans, filter->vfTable, sizeof(host.vlans));
		break;
	case VMXNET3_CMD_UPDATE_RSSIDT:
		load_rss();
		break;
	case VMXNET3_CMD_UPDATE_FEATURE:
		load_features();
		break;
	case VMXNET3_CMD_GET_QUEUE_STATUS:
		for (struct host_queue *q = host.queues; q < host.queues + host.nqueues; q++) {
			write_status(&q->tx_desc->status, q->tx_error);
			write_status(&q->rx_desc->status, q->rx_error);
		}
		break;
	case VMXNET3_CMD_GET_STATS:
		host.queues[host.nqueues - 1].rx_desc->stats.pktsRxOutOfBuf =
			htole64(host.rx_out_of_buffers);
		break;
	default:
		fail_msg("unexpected command %#x", command);
	}
}

static void quiesce(void)
{
	for (u32 i = 0; host.active && i < host.area->devRead.intrConf.numIntrs; i++)
		assert_true(host.masked[i] && host.area->devRead.intrConf.intrCtrl);
	host.active = false;
}

static u32 run_command(u32 command)
{
	switch (command) {
	case VMXNET3_CMD_ACTIVATE_DEV:
		return activate();
	case VMXNET3_CMD_QUIESCE_DEV:
		quiesce();
		return 0;
	case VMXNET3_CMD_RESET_DEV:
		assert_false(host.active || host.line_asserted || host.area);
		/* Whether the selection survives is unknown. */
		memset(host.selected, false, sizeof(host.selected));
		return 0;
	case VMXNET3_CMD_GET_LINK:
		return host.link;
	case VMXNET3_CMD_GET_CONF_INTR:
		return host.conf_intr;
	default:
		assert_true(host.active);
		run_active_command(command);
		return 0;
	}
}

static void write_control(u32 reg, u32 value)
{
	switch (reg) {
	case VMXNET3_REG_VRRS:
	case VMXNET3_REG_UVRS:
		assert_int_equal(value, 1);
		host.selected[reg == VMXNET3_REG_UVRS] = true;
		break;
	case VMXNET3_REG_DSAL:
		host.area_dma = value;
		break;
	case VMXNET3_REG_DSAH:
		host.area = (void *)(uintptr_t)((u64)value << 32 | host.area_dma);
		break;
	case VMXNET3_REG_CMD:
		host.result = run_command(value);
		break;
	case VMXNET3_REG_MACL:
		put_unaligned_le32(value, host.mac);
		break;
	case VMXNET3_REG_MACH:
		put_unaligned_le16(value, host.mac + 4);
		break;
	default:
		assert_int_equal(reg, VMXNET3_REG_ECR);
		host.area->ecr &= ~htole32(value);
	}
}

static void write_doorbell(u32 reg, u32 value)
{
	u32 index = reg % 0x200 / VMXNET3_REG_ALIGN;
	bool second = reg >= VMXNET3_REG_RXPROD2;

	assert_true(host.active);
	if (reg < VMXNET3_REG_TXPROD) {
		assert_false(host.line_asserted && !value);
		host.masked[index] = value;
	} else if (reg < VMXNET3_REG_RXPROD) {
		host.queues[index].tx_prod = value;
		host.queues[index].tx_doorbells++;
	} else {
		host.queues[index].rx_prod[second] = value;
		host.queues[index].rx_doorbells[second]++;
	}
}

void writel(u32 value, void *address)
{
	if ((u8 *)address < host.bars[1])
		write_doorbell((u8 *)address - host.bars[0], value);
	else
		write_control((u8 *)address - host.bars[1], value);
}

u32 readl(const void *address)
{
	u32 reg = (const u8 *)address - host.bars[1];
	bool asserted = host.line_asserted;

	if (reg == VMXNET3_REG_VRRS || reg == VMXNET3_REG_UVRS)
		return host.revisions;
	if (reg == VMXNET3_REG_CMD)
		return host.result;

	assert_int_equal(reg, VMXNET3_REG_ICR);
	assert_int_equal(host.pdev.irq_type, PCI_IRQ_INTX);
	host.line_asserted = false;
	return asserted;
}

void host_interrupt(u32 intr)
{
	const struct Vmxnet3_IntrConf *conf = &host.area->devRead.intrConf;

	assert_false(conf->intrCtrl || host.masked[intr]);
	host.masked[intr] = conf->autoMask;
	host.line_asserted = host.pdev.irq_type == PCI_IRQ_INTX;
	assert_int_equal(kernel_interrupt(intr), IRQ_HANDLED);
	assert_false(host.line_asserted);
}

static const struct Vmxnet3_TxDesc *next_tx_desc(const struct host_ring *ring)
{
	const struct Vmxnet3_TxDesc *desc = (struct Vmxnet3_TxDesc *)ring->entries + ring->next;

	return le32_get_bits(desc->word2, VMXNET3_TXD_GEN) == ring->gen ? desc : NULL;
}

bool host_has_packet(u32 queue)
{
	return next_tx_desc(&host.queues[queue].tx);
}

/* Returns whether the descriptor was the packet's last. */
static bool take_tx_desc(struct host_queue *queue, struct host_packet *packet)
{
	const struct Vmxnet3_TxDesc *desc = next_tx_desc(&queue->tx);
	u32 word2, word3, len;
	u64 data_offset;

	assert_non_null(desc);
	word2 = le32toh(desc->word2);
	word3 = le32toh(desc->word3);
	len = FIELD_GET(VMXNET3_TXD_LEN, word2) ?: VMXNET3_MAX_TX_BUF_SIZE;

	data_offset = le64toh(desc->addr) - le64toh(queue->tx_desc->conf.dataRingBasePA);
	if (data_offset < queue->tx.size * VMXNET3_HDR_COPY_SIZE) {
		assert_int_equal(data_offset, queue->tx.next * VMXNET3_HDR_COPY_SIZE);
		assert_true(!packet->ndescs && len <= VMXNET3_HDR_COPY_SIZE);
		packet->from_data_ring = true;
	}

	if (packet->ndescs++) {
		assert_int_equal(word2 & ~(VMXNET3_TXD_LEN | VMXNET3_TXD_GEN), 0);
		assert_int_equal(word3 & ~(VMXNET3_TXD_EOP | VMXNET3_TXD_CQ), 0);
	} else {
		packet->word2 = word2;
		packet->word3 = word3;
		packet->first_len = len;
	}
	assert_int_equal(!(word3 & VMXNET3_TXD_CQ), !(word3 & VMXNET3_TXD_EOP));

	memcpy(packet->data + packet->len, pointer_to(desc->addr), len);
	packet->len += len;
	packet->last_index = queue->tx.next;
	advance(&queue->tx);
	return word3 & VMXNET3_TXD_EOP;
}

const struct host_packet *host_take_packet(u32 queue)
{
	static struct host_packet packet;
	bool ended = false;

	memset(&packet, 0, sizeof(packet));
	while (!ended)
		ended = take_tx_desc(&host.queues[queue], &packet);

	assert_true(packet.first_len >= FIELD_GET(VMXNET3_TXD_HLEN, packet.word3));
	if (FIELD_GET(VMXNET3_TXD_OM, packet.word3) == VMXNET3_OM_TSO)
		assert_in_range(packet.ndescs, 1, VMXNET3_MAX_TSO_TXD_PER_PKT);
	else
		assert_in_range(packet.ndescs, 1, VMXNET3_MAX_TXD_PER_PKT);
	return &packet;
}

void host_complete_tx(u32 queue, u32 index)
{
	struct host_ring *ring = &host.queues[queue].tx_comp;
	struct Vmxnet3_TxCompDesc *descs = ring->entries;

	descs[ring->next].word0 = htole32(index);
	descs[ring->next].word3 = htole32(FIELD_PREP(VMXNET3_TCD_GEN, ring->gen));
	advance(ring);
}

u32 host_take_buffer(u32 queue, u32 ring_number, u8 **buffer, u32 *capacity)
{
	struct host_ring *ring = &host.queues[queue].rx[ring_number];
	const struct Vmxnet3_RxDesc *desc = (struct Vmxnet3_RxDesc *)ring->entries + ring->next;
	u32 index = ring->next;

	assert_int_equal(le32_get_bits(desc->word2, VMXNET3_RXD_GEN), ring->gen);
	assert_int_equal(le32_get_bits(desc->word2, VMXNET3_RXD_BTYPE), ring_number);
	*buffer = pointer_to(desc->addr);
	*capacity = le32_get_bits(desc->word2, VMXNET3_RXD_LEN);
	assert_true(*capacity >= VMXNET3_MIN_T0_BUF_SIZE);
	advance(ring);
	return index;
}

void host_complete_rx(u32 queue, u32 word0, u32 hash, u32 word2, u32 word3)
{
	struct host_ring *ring = &host.queues[queue].rx_comp;
	struct Vmxnet3_RxCompDesc *descs = ring->entries;

	word3 |= FIELD_PREP(VMXNET3_RCD_GEN, ring->gen);
	descs[ring->next] = (struct Vmxnet3_RxCompDesc){ htole32(word0), htole32(hash),
							 htole32(word2), htole32(word3) };
	advance(ring);
}
