// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"

#define QUEUE_DESCRIPTOR_SIZE sizeof(struct Vmxnet3_TxQueueDesc)

void queues_init(struct nic *nic)
{
	for (uint32_t number = 0; number < MAX_QUEUES; number++) {
		nic->tx[number] =
			(struct tx_queue){ .nic = nic, .number = number, .completions.nic = nic };
		nic->rx[number] =
			(struct rx_queue){ .nic = nic, .number = number, .completions.nic = nic };
	}
}

static struct Vmxnet3_TxQueueDesc *tx_descriptor(const struct tx_queue *queue)
{
	return nic_at(queue->nic, queue->descriptor, QUEUE_DESCRIPTOR_SIZE);
}

static struct Vmxnet3_RxQueueDesc *rx_descriptor(const struct rx_queue *queue)
{
	return nic_at(queue->nic, queue->descriptor, QUEUE_DESCRIPTOR_SIZE);
}

struct Vmxnet3_TxQueueCtrl *tx_queue_control(const struct tx_queue *queue)
{
	return &tx_descriptor(queue)->ctrl;
}

uint64_t tx_queue_slot(const struct tx_queue *queue, uint32_t index)
{
	return queue->conf.dataRingBasePA + index * queue->conf.txDataRingDescSize;
}

static bool is_tx_slot_size(const struct nic *nic, uint32_t size)
{
	return size == VMXNET3_HDR_COPY_SIZE ||
	       (nic->revision >= 3 && size == nic->offer.tx_slot_size &&
		size >= VMXNET3_TXDATA_DESC_MIN_SIZE && size <= VMXNET3_TXDATA_DESC_MAX_SIZE &&
		size % VMXNET3_TXDATA_DESC_SIZE_ALIGN == 0);
}

static int check_tx_data_ring(struct nic *nic, const struct Vmxnet3_TxQueueConf *conf)
{
	uint32_t slot_size = conf->txDataRingDescSize;

	if (!conf->dataRingBasePA && !conf->dataRingSize && !slot_size)
		return 0;
	if (conf->dataRingSize != conf->txRingSize || !is_tx_slot_size(nic, slot_size))
		return nic_complain(nic,
				    "a TX data ring has %u slots of %u bytes for %u descriptors",
				    conf->dataRingSize, slot_size, conf->txRingSize);
	return nic_find(nic, "a TX data ring", conf->dataRingBasePA, conf->dataRingSize * slot_size,
			VMXNET3_RING_BA_ALIGN) ?
		       0 :
		       EINVAL;
}

static int open_tx(struct tx_queue *queue, uint64_t descriptor)
{
	const struct Vmxnet3_TxQueueConf *conf = &queue->conf;
	const uint32_t generation_word = 2;
	struct nic *nic = queue->nic;

	queue->descriptor = descriptor;
	queue->conf = tx_descriptor(queue)->conf;
	if (nic_ring_open(nic, &queue->ring, "a TX ring", conf->txRingBasePA, conf->txRingSize,
			  VMXNET3_TX_RING_MAX_SIZE) ||
	    nic_ring_check_empty(nic, &queue->ring, "a TX ring", generation_word,
				 VMXNET3_TXD_GEN) ||
	    check_tx_data_ring(nic, conf) ||
	    completions_open(&queue->completions, conf->compRingBasePA, conf->compRingSize,
			     conf->txRingSize, conf->intrIdx))
		return EINVAL;

	queue->shadows = zalloc(conf->txRingSize, sizeof(*queue->shadows));
	queue->status = (struct Vmxnet3_QueueStatus){};
	*tx_queue_control(queue) = (struct Vmxnet3_TxQueueCtrl){ .txThreshold = 1 };
	if (nic->settings.activation_clears_stats)
		queue->stats = (struct UPT1_TxStats){};
	return 0;
}

static int check_rx_data_ring(struct nic *nic, const struct Vmxnet3_RxQueueConf *conf)
{
	uint32_t slot_size = conf->rxDataRingDescSize;

	if (!slot_size)
		return 0;
	if (nic->revision < 3 || slot_size > VMXNET3_RXDATA_DESC_MAX_SIZE ||
	    slot_size % VMXNET3_RXDATA_DESC_SIZE_ALIGN)
		return nic_complain(nic, "an RX data ring has slots of %u bytes at revision %u",
				    slot_size, nic->revision);
	return nic_find(nic, "an RX data ring", conf->rxDataRingBasePA,
			conf->rxRingSize[0] * slot_size, VMXNET3_RING_BA_ALIGN) ?
		       0 :
		       EINVAL;
}

static int open_rx_ring(struct rx_queue *queue, uint32_t number)
{
	struct nic_ring *ring = &queue->rings[number];
	const struct Vmxnet3_RxDesc *last;
	struct nic *nic = queue->nic;

	if (nic_ring_open(nic, ring, "an RX ring", queue->conf.rxRingBasePA[number],
			  queue->conf.rxRingSize[number], VMXNET3_RX_RING_MAX_SIZE))
		return EINVAL;
	last = nic_ring_entry(nic, ring, ring->size - 1);
	if (last->word2 & VMXNET3_RXD_GEN)
		return nic_complain(nic, "every entry of an RX ring is armed");
	queue->rung[number] = false;
	queue->doorbells[number] = 0;
	return 0;
}

static int open_rx(struct rx_queue *queue, uint64_t descriptor)
{
	const struct Vmxnet3_RxQueueConf *conf = &queue->conf;
	struct nic *nic = queue->nic;

	queue->descriptor = descriptor;
	queue->conf = rx_descriptor(queue)->conf;
	if (open_rx_ring(queue, 0) || open_rx_ring(queue, 1) || check_rx_data_ring(nic, conf) ||
	    completions_open(&queue->completions, conf->compRingBasePA, conf->compRingSize,
			     conf->rxRingSize[0] + conf->rxRingSize[1], conf->intrIdx))
		return EINVAL;

	queue->status = (struct Vmxnet3_QueueStatus){};
	queue->wants_doorbells = nic->settings.update_rx_prod;
	rx_descriptor(queue)->ctrl.updateRxProd = queue->wants_doorbells;
	if (nic->settings.activation_clears_stats)
		queue->stats = (struct UPT1_RxStats){};
	return 0;
}

int queues_open(struct nic *nic)
{
	const struct Vmxnet3_MiscConf *misc = &nic->misc;
	uint64_t descriptor = misc->queueDescPA;

	if (misc->queueDescLen != (misc->numTxQueues + misc->numRxQueues) * QUEUE_DESCRIPTOR_SIZE)
		return nic_complain(nic, "queueDescLen is %u for %u + %u queues",
				    misc->queueDescLen, misc->numTxQueues, misc->numRxQueues);
	if (!nic_find(nic, "the queue table", descriptor, misc->queueDescLen,
		      VMXNET3_QUEUE_DESC_ALIGN))
		return EINVAL;

	for (int i = 0; i < misc->numTxQueues; i++, descriptor += QUEUE_DESCRIPTOR_SIZE)
		if (open_tx(&nic->tx[i], descriptor))
			return EINVAL;
	for (int i = 0; i < misc->numRxQueues; i++, descriptor += QUEUE_DESCRIPTOR_SIZE)
		if (open_rx(&nic->rx[i], descriptor))
			return EINVAL;
	return 0;
}

static void close_tx(struct tx_queue *queue)
{
	completions_close(&queue->completions);
	timer_stop(&queue->poll_timer);
	free(queue->shadows);
	queue->shadows = NULL;
	queue->uncompleted = 0;
	queue->hung = false;
	queue->polling = false;
}

void queues_close(struct nic *nic)
{
	for (int i = 0; i < MAX_QUEUES; i++) {
		close_tx(&nic->tx[i]);
		completions_close(&nic->rx[i].completions);
	}
}

uint32_t queues_write_status(struct nic *nic)
{
	for (int i = 0; i < nic->misc.numTxQueues; i++)
		tx_descriptor(&nic->tx[i])->status = nic->tx[i].status;
	for (int i = 0; i < nic->misc.numRxQueues; i++)
		rx_descriptor(&nic->rx[i])->status = nic->rx[i].status;
	return 0;
}

uint32_t queues_write_stats(struct nic *nic)
{
	for (int i = 0; i < nic->misc.numTxQueues; i++)
		tx_descriptor(&nic->tx[i])->stats = nic->tx[i].stats;
	for (int i = 0; i < nic->misc.numRxQueues; i++)
		rx_descriptor(&nic->rx[i])->stats = nic->rx[i].stats;
	return 0;
}

void tx_queue_stop(struct tx_queue *queue, enum vmxnet3_queue_error error)
{
	queue->status = (struct Vmxnet3_QueueStatus){ .stopped = true, .error = error };
	intr_post_events(queue->nic, VMXNET3_ECR_TQERR);
}

void rx_queue_stop(struct rx_queue *queue, enum vmxnet3_queue_error error)
{
	queue->status = (struct Vmxnet3_QueueStatus){ .stopped = true, .error = error };
	intr_post_events(queue->nic, VMXNET3_ECR_RQERR);
}

void stats_count(__le64 *unicast, enum cast cast, uint32_t packets, uint32_t bytes)
{
	unicast[2 * cast] += packets;
	unicast[2 * cast + 1] += bytes;
}
