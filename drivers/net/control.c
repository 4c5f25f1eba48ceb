// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Starts and stops function 0.
 *
 * Open, close, a change of settings, suspend, resume and recovery from a fault all go through
 * pvrdma_eth_start() and pvrdma_eth_stop(), under the RTNL. Starting function 0 quiesces the RDMA
 * function, so each restart is reported with pvrdma_pair_report_restart().
 */

#include <linux/rtnetlink.h>

#include "compat/net.h"
#include "net/handover.h"
#include "net/net.h"
#include "pair/pair.h"

#define PVRDMA_ETH_DOES_NOT_START "the device does not start"

static void pvrdma_eth_update_link(struct pvrdma_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	bool up = pvrdma_nic_get_link(&eth->nic, &eth->speed_mbps);

	if (up == netif_carrier_ok(netdev))
		return;

	if (up) {
		netdev_info(netdev, "link up, %u Mbit/s\n", eth->speed_mbps);
		netif_carrier_on(netdev);
	} else {
		netdev_info(netdev, "link down\n");
		netif_carrier_off(netdev);
	}
}

/* Activates the device with eth->channels. It receives nothing and raises no interrupt yet. */
static int pvrdma_eth_activate(struct pvrdma_eth *eth)
{
	struct net_device *netdev = eth->netdev;
	int err;

	pvrdma_nic_write_config(&eth->nic, &eth->config,
				pvrdma_eth_device_features(netdev->features));
	err = pvrdma_channels_start(eth);
	if (err)
		return err;

	err = pvrdma_nic_activate(&eth->nic, netdev->dev_addr);
	if (err)
		pvrdma_channels_stop(eth);
	return err;
}

static void pvrdma_eth_deactivate(struct pvrdma_eth *eth)
{
	pvrdma_nic_deactivate(&eth->nic);
	pvrdma_channels_stop(eth);
	atomic_set(&eth->events, 0);
	eth->stalled = (struct pvrdma_queue_set){};
}

/*
 * Activates the device once during probe, with the smallest rings, and stops it again. If the
 * device refuses this driver, the probe then fails before anything depends on our netdev.
 */
int pvrdma_eth_try_activation(struct pvrdma_eth *eth)
{
	struct pvrdma_nic_config small = eth->config;
	struct pvrdma_channels *channels;
	int err;

	small.tx_size = VMXNET3_RING_SIZE_ALIGN;
	for (int id = 0; id < PVRDMA_RX_RINGS; id++)
		small.rx_size[id] = VMXNET3_RING_SIZE_ALIGN;

	channels = pvrdma_channels_alloc(eth, &small);
	if (IS_ERR(channels))
		return PTR_ERR(channels);

	eth->channels = channels;
	err = pvrdma_eth_activate(eth);
	if (!err)
		pvrdma_eth_deactivate(eth);
	cancel_work_sync(&eth->event_work);

	eth->channels = NULL;
	pvrdma_channels_free(channels);
	return err;
}

static int pvrdma_eth_start(struct pvrdma_eth *eth)
{
	int err;

	ASSERT_RTNL();

	err = pvrdma_eth_set_queue_counts(eth, eth->config.nqueues);
	if (err)
		return err;

	err = pvrdma_eth_activate(eth);
	if (err)
		return err;

	pvrdma_channels_offer_buffers(eth);
	WRITE_ONCE(eth->state, PVRDMA_ETH_ACTIVE);

	pvrdma_nic_sync_coalescing(&eth->nic);
	pvrdma_nic_sync_rss_fields(&eth->nic);
	pvrdma_eth_load_filter(eth);
	pvrdma_channels_enable(eth);
	pvrdma_eth_update_link(eth);
	pvrdma_eth_start_health_checks(eth);
	/* Pairs with pvrdma_eth_xdp_xmit(), which goes on to use the channels. */
	smp_store_release(&eth->state, PVRDMA_ETH_RUNNING);
	return 0;
}

/* Stops the driver's and the stack's use of the queues. The device stays active. */
static void pvrdma_eth_stop_serving(struct pvrdma_eth *eth)
{
	WRITE_ONCE(eth->state, PVRDMA_ETH_ACTIVE);
	pvrdma_eth_stop_health_checks(eth);
	/* This waits for an RCU grace period, so no pvrdma_eth_xdp_xmit() is left running. */
	pvrdma_channels_disable(eth);
}

/* Leaves the carrier alone, so that a restart does not look like a lost link. */
static void pvrdma_eth_stop(struct pvrdma_eth *eth)
{
	ASSERT_RTNL();

	if (eth->state == PVRDMA_ETH_RUNNING)
		pvrdma_eth_stop_serving(eth);
	if (eth->state == PVRDMA_ETH_ACTIVE)
		pvrdma_eth_deactivate(eth);
	WRITE_ONCE(eth->state, PVRDMA_ETH_STOPPED);
}

/*
 * Requests a hand-over after a failed restart or resume. If the system has no vmxnet3, the netdev
 * remains ours, and has no carrier.
 */
static void pvrdma_eth_give_up(struct pvrdma_eth *eth, int err)
{
	netdev_err(eth->netdev, "cannot restart: %pe\n", ERR_PTR(err));
	netif_carrier_off(eth->netdev);
	pvrdma_handover_request(eth->nic.pdev, PVRDMA_ETH_DOES_NOT_START);
}

static int pvrdma_eth_start_again(struct pvrdma_eth *eth)
{
	int err = pvrdma_eth_start(eth);

	if (err)
		pvrdma_eth_give_up(eth, err);
	else
		pvrdma_pair_report_restart(eth->netdev);
	return err;
}

int pvrdma_eth_open(struct net_device *netdev)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_channels *channels;
	int err;

	channels = pvrdma_channels_alloc(eth, &eth->config);
	if (IS_ERR(channels))
		return PTR_ERR(channels);

	eth->channels = channels;
	eth->health = (struct pvrdma_health){};
	err = pvrdma_eth_start(eth);
	if (!err)
		return 0;

	eth->channels = NULL;
	pvrdma_channels_free(channels);
	/*
	 * -EIO and -ENODEV mean that the device refused, and would refuse again. Other errors are
	 * shortages in the guest, after which the user can try again.
	 */
	if (err == -EIO || err == -ENODEV)
		pvrdma_handover_request(eth->nic.pdev, PVRDMA_ETH_DOES_NOT_START);
	return err;
}

int pvrdma_eth_close(struct net_device *netdev)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);

	netif_carrier_off(netdev);
	pvrdma_eth_stop(eth);
	pvrdma_channels_free(eth->channels);
	eth->channels = NULL;
	return 0;
}

/* Restarts with @config and @channels. If that fails, restarts with the previous ones. */
static int pvrdma_eth_switch(struct pvrdma_eth *eth, const struct pvrdma_nic_config *config,
			     struct pvrdma_channels *channels)
{
	struct pvrdma_channels *old_channels = eth->channels;
	struct pvrdma_nic_config old_config = eth->config;
	int err;

	pvrdma_eth_stop(eth);
	eth->config = *config;
	eth->channels = channels;

	err = pvrdma_eth_start(eth);
	if (err) {
		eth->config = old_config;
		eth->channels = old_channels;
		pvrdma_eth_start_again(eth);
		return err;
	}

	pvrdma_pair_report_restart(eth->netdev);
	return 0;
}

static bool pvrdma_eth_same_rings(const struct pvrdma_nic_config *a,
				  const struct pvrdma_nic_config *b)
{
	return a->nqueues == b->nqueues && a->tx_size == b->tx_size &&
	       !memcmp(a->rx_size, b->rx_size, sizeof(a->rx_size)) &&
	       a->rx_slot_size == b->rx_slot_size && a->xdp_buffers == b->xdp_buffers;
}

/* Applies new settings. On failure the old ones remain in force. */
int pvrdma_eth_reconfigure(struct pvrdma_eth *eth, const struct pvrdma_nic_config *config)
{
	struct pvrdma_channels *old_channels = eth->channels;
	struct pvrdma_channels *channels;
	int err;

	ASSERT_RTNL();

	/* A restart may disturb RDMA traffic, so avoid it when nothing has changed. */
	if (!memcmp(config, &eth->config, sizeof(*config)))
		return 0;

	if (!old_channels) {
		err = pvrdma_eth_set_queue_counts(eth, config->nqueues);
		if (!err)
			eth->config = *config;
		return err;
	}

	if (!netif_device_present(eth->netdev))
		return -ENODEV;

	if (pvrdma_eth_same_rings(config, &eth->config))
		return pvrdma_eth_switch(eth, config, old_channels);

	channels = pvrdma_channels_alloc(eth, config);
	if (IS_ERR(channels))
		return PTR_ERR(channels);

	err = pvrdma_eth_switch(eth, config, channels);
	pvrdma_channels_free(err ? channels : old_channels);
	return err;
}

/*
 * Stops the function and detaches the netdev until pvrdma_eth_resume(). Interrupts always stop. DMA
 * stops too, unless @may_wake is true and the user has enabled wake-on-LAN: the device then stays
 * active in order to match wake-up packets.
 */
void pvrdma_eth_suspend(struct pvrdma_eth *eth, bool may_wake)
{
	rtnl_lock();
	if (may_wake && eth->wake_on && eth->state == PVRDMA_ETH_RUNNING) {
		pvrdma_eth_stop_serving(eth);
		pvrdma_eth_arm_wake(eth);
	} else {
		pvrdma_eth_stop(eth);
	}
	netif_device_detach(eth->netdev);
	rtnl_unlock();
}

int pvrdma_eth_resume(struct pvrdma_eth *eth)
{
	int err = 0;

	rtnl_lock();
	if (!netif_device_present(eth->netdev)) {
		pvrdma_eth_stop(eth);
		/* The kernel that loaded a hibernation image may have left the device active. */
		err = pvrdma_nic_reset(&eth->nic);
		if (err)
			pvrdma_eth_give_up(eth, err);
		else if (eth->channels)
			err = pvrdma_eth_start_again(eth);
		/* Attaching wakes the transmit queues, so a device that failed stays detached. */
		if (!err)
			netif_device_attach(eth->netdev);
	}
	rtnl_unlock();
	return err;
}

/* Restarts the whole function after a queue has failed: the device cannot restart one queue. */
static void pvrdma_eth_recover(struct pvrdma_eth *eth)
{
	bool hopeless;
	u32 progress;

	if (net_ratelimit())
		netdev_warn(eth->netdev, "a queue has stopped; restarting\n");
	pvrdma_nic_find_stopped_queues(&eth->nic, &eth->stalled);
	progress = pvrdma_eth_progress(eth, &eth->stalled);

	eth->recoveries++;
	pvrdma_eth_stop(eth);
	hopeless = pvrdma_health_record_recovery(&eth->health, progress, jiffies);

	/* Restart even if a hand-over follows, since the system may have no vmxnet3. */
	pvrdma_eth_start_again(eth);
	if (hopeless)
		pvrdma_handover_request(eth->nic.pdev, "restarts do not get its queues moving");
}

void pvrdma_eth_event_work(struct work_struct *work)
{
	struct pvrdma_eth *eth = container_of(work, struct pvrdma_eth, event_work);
	u32 events;

	rtnl_lock();
	events = atomic_xchg(&eth->events, 0);
	if (eth->state == PVRDMA_ETH_RUNNING) {
		if (events & (VMXNET3_ECR_TQERR | VMXNET3_ECR_RQERR))
			pvrdma_eth_recover(eth);
		else if (events & VMXNET3_ECR_LINK)
			pvrdma_eth_update_link(eth);
	}
	rtnl_unlock();
}
