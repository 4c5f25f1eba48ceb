// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Channels: each joins a transmit and a receive queue to one interrupt and one NAPI poll. */

#include <linux/interrupt.h>

#include "compat/net.h"
#include "net/net.h"

static void pvrdma_channels_unplug(struct pvrdma_channels *channels)
{
	unsigned long waiting = pvrdma_tx_unplug();
	unsigned int i;

	for_each_set_bit(i, &waiting, BITS_PER_LONG)
		pvrdma_txq_lock_and_end_batch(&channels->channel[i].txq);
}

static int pvrdma_channel_poll(struct napi_struct *napi, int budget)
{
	struct pvrdma_channel *channel = container_of(napi, struct pvrdma_channel, napi);
	struct pvrdma_eth *eth = channel->eth;
	int work = 0;
	bool done;

	WRITE_ONCE(channel->polls, channel->polls + 1);
	if (channel->has_txq)
		pvrdma_txq_poll(&channel->txq, budget);
	/*
	 * A budget of 0 means netpoll, which may have interrupted another poll on this CPU. It must
	 * return before the code below, which would end that poll's plug.
	 */
	if (unlikely(!budget))
		return 0;

	/*
	 * The plug also covers napi_complete_done(), which passes the packets that GRO has
	 * collected to the stack. The stack may send replies to those packets too.
	 */
	pvrdma_tx_plug(&eth->nic);
	if (channel->has_rxq)
		work = pvrdma_rxq_poll(&channel->rxq, budget);
	done = work < budget && napi_complete_done(napi, work);
	pvrdma_channels_unplug(eth->channels);

	if (done)
		pvrdma_nic_unmask_intr(&eth->nic, channel->intr);
	return work;
}

static void pvrdma_eth_check_events(struct pvrdma_eth *eth)
{
	u32 events = pvrdma_nic_take_events(&eth->nic);

	if (events)
		pvrdma_eth_schedule_events(eth, events);
}

static irqreturn_t pvrdma_channel_irq(int irq, void *data)
{
	struct pvrdma_channel *channel = data;

	if (!pvrdma_nic_claim_intr(&channel->eth->nic, channel->intr))
		return IRQ_NONE;

	if (channel->intr == PVRDMA_NIC_EVENT_INTR)
		pvrdma_eth_check_events(channel->eth);
	napi_schedule_irqoff(&channel->napi);
	return IRQ_HANDLED;
}

static irqreturn_t pvrdma_event_irq(int irq, void *data)
{
	struct pvrdma_eth *eth = data;

	if (!pvrdma_nic_claim_intr(&eth->nic, PVRDMA_NIC_EVENT_INTR))
		return IRQ_NONE;

	pvrdma_eth_check_events(eth);
	pvrdma_nic_unmask_intr(&eth->nic, PVRDMA_NIC_EVENT_INTR);
	return IRQ_HANDLED;
}

static int pvrdma_event_request_irq(struct pvrdma_eth *eth)
{
	if (!pvrdma_nic_has_event_vector(&eth->nic))
		return 0;

	snprintf(eth->event_irq_name, sizeof(eth->event_irq_name), "%s-event", eth->netdev->name);
	return request_irq(pci_irq_vector(eth->nic.pdev, PVRDMA_NIC_EVENT_INTR), pvrdma_event_irq,
			   0, eth->event_irq_name, eth);
}

static void pvrdma_event_free_irq(struct pvrdma_eth *eth)
{
	if (pvrdma_nic_has_event_vector(&eth->nic))
		free_irq(pci_irq_vector(eth->nic.pdev, PVRDMA_NIC_EVENT_INTR), eth);
}

static int pvrdma_channel_start(struct pvrdma_channel *channel)
{
	struct pvrdma_eth *eth = channel->eth;

	channel->unserved_checks = 0;
	if (channel->has_txq)
		pvrdma_txq_start(&channel->txq);
	if (channel->has_rxq)
		pvrdma_rxq_start(&channel->rxq);

	snprintf(channel->irq_name, sizeof(channel->irq_name), "%s-rxtx-%u", eth->netdev->name,
		 channel->rxq.index);
	return request_irq(pci_irq_vector(eth->nic.pdev, channel->intr), pvrdma_channel_irq,
			   eth->nic.msi ? 0 : IRQF_SHARED, channel->irq_name, channel);
}

static void pvrdma_channel_stop(struct pvrdma_channel *channel)
{
	free_irq(pci_irq_vector(channel->eth->nic.pdev, channel->intr), channel);
	if (channel->has_rxq)
		pvrdma_rxq_stop(&channel->rxq);
	if (channel->has_txq)
		pvrdma_txq_stop(&channel->txq);
}

/* Resets the rings and requests the interrupts, for a device that is about to be activated. */
int pvrdma_channels_start(struct pvrdma_eth *eth)
{
	struct pvrdma_channels *channels = eth->channels;
	int err;
	u32 i;

	err = pvrdma_event_request_irq(eth);
	if (err)
		return err;

	for (i = 0; i < channels->count; i++) {
		err = pvrdma_channel_start(&channels->channel[i]);
		if (err)
			goto stop_channels;
	}
	return 0;

stop_channels:
	while (i--)
		pvrdma_channel_stop(&channels->channel[i]);
	pvrdma_event_free_irq(eth);
	return err;
}

void pvrdma_channels_stop(struct pvrdma_eth *eth)
{
	for (u32 i = 0; i < eth->channels->count; i++)
		pvrdma_channel_stop(&eth->channels->channel[i]);
	pvrdma_event_free_irq(eth);
}

/* Rings the first receive doorbells, which the device needs once after each activation. */
void pvrdma_channels_offer_buffers(struct pvrdma_eth *eth)
{
	for (u32 i = 0; i < eth->nic.nrxqs; i++)
		pvrdma_rxq_ring_doorbells(&eth->channels->channel[i].rxq);
}

/* Lets traffic flow through an active device. */
void pvrdma_channels_enable(struct pvrdma_eth *eth)
{
	for (u32 i = 0; i < eth->channels->count; i++)
		napi_enable(&eth->channels->channel[i].napi);
	pvrdma_nic_enable_intrs(&eth->nic);
	netif_tx_wake_all_queues(eth->netdev);
}

void pvrdma_channels_disable(struct pvrdma_eth *eth)
{
	/* Stop the polls first, since a poll can wake its transmit queue. */
	for (u32 i = 0; i < eth->channels->count; i++)
		napi_disable(&eth->channels->channel[i].napi);

	/*
	 * The carrier stays on during a restart, so the stack's watchdog keeps running. It would
	 * report a timeout for a stopped queue that has sent nothing recently, unless the time of
	 * the last transmission is refreshed.
	 */
	for (u32 i = 0; i < eth->netdev->num_tx_queues; i++)
		txq_trans_cond_update(netdev_get_tx_queue(eth->netdev, i));
	netif_tx_disable(eth->netdev);
	pvrdma_nic_disable_intrs(&eth->nic);
}

/* Unless @prog is NULL, the channels must have been allocated with config->xdp_buffers. */
void pvrdma_channels_set_xdp(struct pvrdma_eth *eth, struct bpf_prog *prog)
{
	for (u32 i = 0; eth->channels && i < eth->channels->count; i++)
		WRITE_ONCE(eth->channels->channel[i].rxq.xdp_prog, prog);
}

static int pvrdma_channel_alloc(struct pvrdma_channels *channels, struct pvrdma_eth *eth, u32 index,
				const struct pvrdma_nic_config *config)
{
	struct pvrdma_channel *channel = &channels->channel[index];
	int err;

	channel->eth = eth;
	channel->has_txq = index < channels->ntxqs;
	channel->has_rxq = index < pvrdma_nic_rxqs_of(&eth->nic, config->nqueues);
	channel->intr = pvrdma_nic_queue_intr(&eth->nic, index);
	channel->txq = (struct pvrdma_txq){
		.nic = &eth->nic,
		.index = index,
		.stack_queue = netdev_get_tx_queue(eth->netdev, index),
		.xmit_counters = &eth->xmit_counters[index],
		.poll_counters = &eth->poll_counters[index],
	};
	channel->rxq = (struct pvrdma_rxq){
		.nic = &eth->nic,
		.index = index,
		.napi = &channel->napi,
		.counters = &eth->poll_counters[index],
		.txq = &channels->channel[index % channels->ntxqs].txq,
		.xdp_prog = config->xdp_buffers ? eth->xdp_prog : NULL,
	};
	netif_napi_add(eth->netdev, &channel->napi, pvrdma_channel_poll);

	err = channel->has_txq ? pvrdma_txq_alloc(&channel->txq, config) : 0;
	if (err)
		goto delete_napi;

	err = channel->has_rxq ? pvrdma_rxq_alloc(&channel->rxq, config) : 0;
	if (err)
		goto free_txq;
	return 0;

free_txq:
	if (channel->has_txq)
		pvrdma_txq_free(&channel->txq);
delete_napi:
	netif_napi_del(&channel->napi);
	return err;
}

static void pvrdma_channel_free(struct pvrdma_channel *channel)
{
	if (channel->has_rxq)
		pvrdma_rxq_free(&channel->rxq);
	if (channel->has_txq)
		pvrdma_txq_free(&channel->txq);
	netif_napi_del(&channel->napi);
}

static struct pvrdma_channels *pvrdma_channels_try_alloc(struct pvrdma_eth *eth,
							 const struct pvrdma_nic_config *config)
{
	struct pvrdma_channels *channels;

	channels = kvzalloc(struct_size(channels, channel, config->nqueues), GFP_KERNEL);
	if (!channels)
		return ERR_PTR(-ENOMEM);

	channels->ntxqs = pvrdma_nic_txqs_of(&eth->nic, config->nqueues);
	for (u32 i = 0; i < config->nqueues; i++) {
		int err = pvrdma_channel_alloc(channels, eth, i, config);

		if (err) {
			pvrdma_channels_free(channels);
			return ERR_PTR(err);
		}
		channels->count++;
	}
	return channels;
}

/* Allocates a set of channels for @config, without touching the device or the channels in use. */
struct pvrdma_channels *pvrdma_channels_alloc(struct pvrdma_eth *eth,
					      const struct pvrdma_nic_config *config)
{
	struct pvrdma_channels *channels = pvrdma_channels_try_alloc(eth, config);
	struct pvrdma_nic_config frugal = *config;

	/*
	 * A data ring can need 8 MiB of contiguous memory, and only makes short packets cheaper. So
	 * if memory is short, try again with the smallest transmit slots and no receive data ring.
	 */
	frugal.tx_slot_size = VMXNET3_TXDATA_DESC_MIN_SIZE;
	frugal.rx_slot_size = 0;
	if (channels != ERR_PTR(-ENOMEM) || !memcmp(&frugal, config, sizeof(frugal)))
		return channels;

	dev_notice(&eth->nic.pdev->dev, "memory is short; trying without a receive data ring\n");
	return pvrdma_channels_try_alloc(eth, &frugal);
}

void pvrdma_channels_free(struct pvrdma_channels *channels)
{
	for (u32 i = 0; i < channels->count; i++)
		pvrdma_channel_free(&channels->channel[i]);
	kvfree(channels);
}
