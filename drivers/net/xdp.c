// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The netdev's XDP operations: attaching a program, and sending redirected frames. */

#include <linux/bpf.h>

#include "compat/net.h"
#include "net/net.h"

/* Restarts the function, if its buffers have to change. */
static int pvrdma_eth_use_xdp_buffers(struct pvrdma_eth *eth, bool wanted)
{
	struct pvrdma_nic_config config = eth->config;

	config.xdp_buffers = wanted;
	return pvrdma_eth_reconfigure(eth, &config);
}

/* Records the program, and has pvrdma_eth_fix_features() keep LRO off while there is one. */
static void pvrdma_eth_record_xdp_prog(struct pvrdma_eth *eth, struct bpf_prog *prog)
{
	eth->xdp_prog = prog;
	if (eth->netdev->reg_state == NETREG_REGISTERED)
		netdev_update_features(eth->netdev);
}

static int pvrdma_eth_attach_xdp(struct pvrdma_eth *eth, struct bpf_prog *prog,
				 struct netlink_ext_ack *extack)
{
	struct bpf_prog *old_prog = eth->xdp_prog;
	int err;

	if (eth->config.mtu > PVRDMA_XDP_MAX_MTU) {
		NL_SET_ERR_MSG_MOD(extack, "the MTU is too large for native XDP");
		return -EOPNOTSUPP;
	}

	pvrdma_eth_record_xdp_prog(eth, prog);
	err = pvrdma_eth_use_xdp_buffers(eth, true);
	if (err) {
		pvrdma_eth_record_xdp_prog(eth, old_prog);
		return err;
	}

	pvrdma_channels_set_xdp(eth, prog);
	return 0;
}

/*
 * Detaching must not fail, so an error from the restart is ignored. The queues then keep their XDP
 * buffers, which also work without a program.
 */
static void pvrdma_eth_detach_xdp(struct pvrdma_eth *eth)
{
	pvrdma_channels_set_xdp(eth, NULL);
	pvrdma_eth_record_xdp_prog(eth, NULL);
	pvrdma_eth_use_xdp_buffers(eth, false);
}

int pvrdma_eth_bpf(struct net_device *netdev, struct netdev_bpf *request)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct bpf_prog *old_prog = eth->xdp_prog;
	int err = 0;

	if (request->command != XDP_SETUP_PROG)
		return -EINVAL;

	if (request->prog)
		err = pvrdma_eth_attach_xdp(eth, request->prog, request->extack);
	else
		pvrdma_eth_detach_xdp(eth);

	/* A poll may still be running the old program, which is freed after an RCU grace period. */
	if (!err && old_prog)
		bpf_prog_put(old_prog);
	return err;
}

int pvrdma_eth_xdp_xmit(struct net_device *netdev, int count, struct xdp_frame **frames, u32 flags)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct pvrdma_txq *txq;

	if (flags & ~XDP_XMIT_FLAGS_MASK)
		return -EINVAL;
	/* Pairs with pvrdma_eth_start(). */
	if (smp_load_acquire(&eth->state) != PVRDMA_ETH_RUNNING)
		return -ENETDOWN;

	txq = &eth->channels->channel[smp_processor_id() % eth->channels->ntxqs].txq;
	return pvrdma_txq_xmit_frames(txq, frames, count);
}
