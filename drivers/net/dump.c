// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "ethtool -d", in vmxnet3's format: docs/abi/vmxnet3-device.md, section 24. */

#include "compat/net.h"
#include "net/net.h"

#define PVRDMA_DUMP_FORMAT 2

/*
 * The sizes of the dump's parts, in 32-bit words. The control registers come first. Then come the
 * interrupt masks, the transmit queues and the receive queues, each preceded by a word that gives
 * their number.
 */
#define PVRDMA_DUMP_CONTROL_WORDS 9
#define PVRDMA_DUMP_COUNT_WORDS 3
#define PVRDMA_DUMP_TXQ_WORDS 17
#define PVRDMA_DUMP_RXQ_WORDS 23

static u32 pvrdma_dump_nintrs(const struct pvrdma_eth *eth)
{
	return pvrdma_nic_queue_intr(&eth->nic, eth->config.nqueues - 1) + 1;
}

int pvrdma_eth_get_regs_len(struct net_device *netdev)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	u32 words = PVRDMA_DUMP_CONTROL_WORDS + PVRDMA_DUMP_COUNT_WORDS + pvrdma_dump_nintrs(eth) +
		    pvrdma_nic_txqs_of(&eth->nic, eth->config.nqueues) * PVRDMA_DUMP_TXQ_WORDS +
		    pvrdma_nic_rxqs_of(&eth->nic, eth->config.nqueues) * PVRDMA_DUMP_RXQ_WORDS;

	return words * sizeof(u32);
}

static u32 pvrdma_dump_read_pt(struct pvrdma_nic *nic, enum vmxnet3_pt_reg array, u32 index)
{
	return readl(nic->pt_regs + array + index * VMXNET3_REG_ALIGN);
}

/* This helper and the next three write at @word, and return the position after their output. */
static u32 *pvrdma_dump_control(u32 *word, struct pvrdma_nic *nic)
{
	for (u32 reg = VMXNET3_REG_VRRS; reg < VMXNET3_REG_ICR; reg += VMXNET3_REG_ALIGN)
		*word++ = readl(nic->vd_regs + reg);
	/* Reading ICR acknowledges an interrupt, which its handler would then never see. */
	*word++ = 0;
	*word++ = le32_to_cpu(READ_ONCE(nic->shared->area.ecr));
	return word;
}

static u32 *pvrdma_dump_ring(u32 *word, const struct pvrdma_desc_ring *ring)
{
	*word++ = lower_32_bits(ring->dma);
	*word++ = upper_32_bits(ring->dma);
	*word++ = ring->size;
	return word;
}

static u32 *pvrdma_dump_request_ring(u32 *word, const struct pvrdma_desc_ring *ring, u32 oldest)
{
	word = pvrdma_dump_ring(word, ring);
	*word++ = READ_ONCE(ring->next);
	*word++ = oldest;
	*word++ = READ_ONCE(ring->gen);
	return word;
}

static u32 *pvrdma_dump_data_and_completions(u32 *word, const struct pvrdma_desc_ring *data,
					     const struct pvrdma_desc_ring *comp)
{
	word = pvrdma_dump_ring(word, data);
	*word++ = data->stride;
	word = pvrdma_dump_ring(word, comp);
	*word++ = READ_ONCE(comp->next);
	*word++ = READ_ONCE(comp->gen);
	return word;
}

static void pvrdma_dump_txq(u32 *word, const struct pvrdma_txq *txq)
{
	*word++ = pvrdma_dump_read_pt(txq->nic, VMXNET3_REG_TXPROD, txq->index);
	word = pvrdma_dump_request_ring(word, &txq->ring, READ_ONCE(txq->next_to_clean));
	word = pvrdma_dump_data_and_completions(word, &txq->data, &txq->comp);
	*word = netif_tx_queue_stopped(txq->stack_queue);
}

static void pvrdma_dump_rxq(u32 *word, const struct pvrdma_rxq *rxq)
{
	*word++ = pvrdma_dump_read_pt(rxq->nic, VMXNET3_REG_RXPROD, rxq->index);
	*word++ = pvrdma_dump_read_pt(rxq->nic, VMXNET3_REG_RXPROD2, rxq->index);
	for (int id = 0; id < PVRDMA_RX_RINGS; id++) {
		const struct pvrdma_desc_ring *ring = &rxq->rings[id].descs;

		word = pvrdma_dump_request_ring(
			word, ring, pvrdma_desc_ring_add(ring, READ_ONCE(ring->next), 1));
	}
	pvrdma_dump_data_and_completions(word, &rxq->data, &rxq->comp);
}

/* If the netdev is down, the queues' words stay 0: the ethtool core has zeroed the buffer. */
void pvrdma_eth_get_regs(struct net_device *netdev, struct ethtool_regs *regs, void *words)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	u32 *word = pvrdma_dump_control(words, &eth->nic);
	u32 ntxqs = pvrdma_nic_txqs_of(&eth->nic, eth->config.nqueues);
	u32 nrxqs = pvrdma_nic_rxqs_of(&eth->nic, eth->config.nqueues);

	regs->version = PVRDMA_DUMP_FORMAT;

	*word++ = pvrdma_dump_nintrs(eth);
	for (u32 intr = 0; intr < pvrdma_dump_nintrs(eth); intr++)
		*word++ = pvrdma_dump_read_pt(&eth->nic, VMXNET3_REG_IMR, intr);

	*word++ = ntxqs;
	for (u32 i = 0; eth->channels && i < ntxqs; i++)
		pvrdma_dump_txq(word + i * PVRDMA_DUMP_TXQ_WORDS, &eth->channels->channel[i].txq);
	word += ntxqs * PVRDMA_DUMP_TXQ_WORDS;

	*word++ = nrxqs;
	for (u32 i = 0; eth->channels && i < nrxqs; i++)
		pvrdma_dump_rxq(word + i * PVRDMA_DUMP_RXQ_WORDS, &eth->channels->channel[i].rxq);
}
