// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Translates between "ethtool -C" and the device's coalescing modes, as stock vmxnet3 does. */

#include <linux/time64.h>

#include "compat/net.h"
#include "net/net.h"

/* Used for a frame count that the user leaves at 0, and for tx_depth, which ethtool cannot set. */
#define PVRDMA_COALESCE_DEFAULT_DEPTH 64

int pvrdma_eth_get_coalesce(struct net_device *netdev, struct ethtool_coalesce *settings,
			    struct kernel_ethtool_coalesce *kernel_settings,
			    struct netlink_ext_ack *extack)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	const struct Vmxnet3_CoalesceScheme *scheme = &eth->nic.tuning.coalescing;
	const struct Vmxnet3_CoalesceStatic *depths = &scheme->coalPara.coalStatic;
	u32 rate = le32_to_cpu(scheme->coalPara.coalRbc.rbc_rate);

	if (!pvrdma_nic_has(&eth->nic, PVRDMA_REV_COALESCING))
		return -EOPNOTSUPP;

	/*
	 * An unknown mode is reported as no coalescing. Returning an error would also stop the user
	 * from replacing the mode, because ethtool reads the settings before it writes them.
	 */
	switch (le32_to_cpu(scheme->coalMode)) {
	case VMXNET3_COALESCE_ADAPT:
		settings->use_adaptive_rx_coalesce = true;
		break;
	case VMXNET3_COALESCE_STATIC:
		settings->tx_max_coalesced_frames = le32_to_cpu(depths->tx_comp_depth);
		settings->rx_max_coalesced_frames = le32_to_cpu(depths->rx_depth);
		break;
	case VMXNET3_COALESCE_RBC:
		settings->rx_coalesce_usecs = rate ? USEC_PER_SEC / rate : 0;
		break;
	}
	return 0;
}

static int pvrdma_coalesce_by_rate(struct Vmxnet3_CoalesceScheme *scheme, u32 usecs,
				   struct netlink_ext_ack *extack)
{
	u32 rate = USEC_PER_SEC / usecs;

	if (rate < VMXNET3_COAL_RBC_MIN_RATE || rate > VMXNET3_COAL_RBC_MAX_RATE) {
		NL_SET_ERR_MSG_MOD(extack, "rx-usecs must be 0, or from 10 to 10000");
		return -EINVAL;
	}

	scheme->coalMode = cpu_to_le32(VMXNET3_COALESCE_RBC);
	scheme->coalPara.coalRbc.rbc_rate = cpu_to_le32(rate);
	return 0;
}

static int pvrdma_coalesce_by_count(struct Vmxnet3_CoalesceScheme *scheme, u32 tx_frames,
				    u32 rx_frames, struct netlink_ext_ack *extack)
{
	if (max(tx_frames, rx_frames) > VMXNET3_COAL_STATIC_MAX_DEPTH) {
		NL_SET_ERR_MSG_MOD(extack, "rx-frames and tx-frames go up to 128");
		return -EINVAL;
	}

	scheme->coalMode = cpu_to_le32(VMXNET3_COALESCE_STATIC);
	scheme->coalPara.coalStatic = (struct Vmxnet3_CoalesceStatic){
		.tx_depth = cpu_to_le32(PVRDMA_COALESCE_DEFAULT_DEPTH),
		.tx_comp_depth = cpu_to_le32(tx_frames ?: PVRDMA_COALESCE_DEFAULT_DEPTH),
		.rx_depth = cpu_to_le32(rx_frames ?: PVRDMA_COALESCE_DEFAULT_DEPTH),
	};
	return 0;
}

static int pvrdma_coalesce_encode(struct Vmxnet3_CoalesceScheme *scheme,
				  const struct ethtool_coalesce *settings,
				  struct netlink_ext_ack *extack)
{
	bool by_count = settings->tx_max_coalesced_frames || settings->rx_max_coalesced_frames;
	bool adaptive = settings->use_adaptive_rx_coalesce;
	bool by_rate = settings->rx_coalesce_usecs;

	if (by_count + adaptive + by_rate > 1) {
		NL_SET_ERR_MSG_MOD(extack,
				   "rx-usecs, adaptive-rx and frame counts exclude each other");
		return -EINVAL;
	}

	memset(scheme, 0, sizeof(*scheme));
	if (by_rate)
		return pvrdma_coalesce_by_rate(scheme, settings->rx_coalesce_usecs, extack);
	if (by_count)
		return pvrdma_coalesce_by_count(scheme, settings->tx_max_coalesced_frames,
						settings->rx_max_coalesced_frames, extack);

	scheme->coalMode = cpu_to_le32(adaptive ? VMXNET3_COALESCE_ADAPT :
						  VMXNET3_COALESCE_DISABLED);
	return 0;
}

int pvrdma_eth_set_coalesce(struct net_device *netdev, struct ethtool_coalesce *settings,
			    struct kernel_ethtool_coalesce *kernel_settings,
			    struct netlink_ext_ack *extack)
{
	struct pvrdma_eth *eth = netdev_priv(netdev);
	struct Vmxnet3_CoalesceScheme scheme;
	int err;

	if (!pvrdma_nic_has(&eth->nic, PVRDMA_REV_COALESCING))
		return -EOPNOTSUPP;

	err = pvrdma_coalesce_encode(&scheme, settings, extack);
	if (err)
		return err;

	eth->nic.tuning.coalescing = scheme;
	eth->nic.tuning.coalescing_chosen = true;
	pvrdma_nic_sync_coalescing(&eth->nic);
	return 0;
}
