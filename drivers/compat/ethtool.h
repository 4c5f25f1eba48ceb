/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Supplies the newest kernel's ethtool interfaces on older kernels.
 *
 * Where an op's signature has changed, a COMPAT_DEFINE_*() macro defines wrappers with the older
 * signature, and the matching COMPAT_*_OPS() or COMPAT_*_OP() macro fills in struct ethtool_ops.
 */
#ifndef PVRDMA_COMPAT_ETHTOOL_H
#define PVRDMA_COMPAT_ETHTOOL_H

#include <linux/ethtool.h>
#include <linux/netdevice.h>

#include "compat/probed.h"

#ifndef HAVE_NET_ETHTOOL_PUTS
static inline void ethtool_puts(u8 **data, const char *string)
{
	strscpy(*data, string, ETH_GSTRING_LEN);
	*data += ETH_GSTRING_LEN;
}
#endif

#ifdef HAVE_NET_RXFH_PARAM
#define COMPAT_DEFINE_RXFH(get, set)
#define COMPAT_RXFH_OPS(get, set) .get_rxfh = (get), .set_rxfh = (set)
#else
struct ethtool_rxfh_param {
	u8 hfunc;
	u32 *indir;
	u8 *key;
};

static inline int compat_get_rxfh(struct net_device *dev, u32 *indir, u8 *key, u8 *hfunc,
				  int (*get)(struct net_device *, struct ethtool_rxfh_param *))
{
	struct ethtool_rxfh_param rxfh = { .indir = indir, .key = key };
	int err = get(dev, &rxfh);

	if (hfunc)
		*hfunc = rxfh.hfunc;
	return err;
}

#define COMPAT_DEFINE_RXFH(get, set)                                                               \
	static int get##_compat(struct net_device *dev, u32 *indir, u8 *key, u8 *hfunc)            \
	{                                                                                          \
		return compat_get_rxfh(dev, indir, key, hfunc, get);                               \
	}                                                                                          \
	static int set##_compat(struct net_device *dev, const u32 *indir, const u8 *key, u8 hfunc) \
	{                                                                                          \
		return set(dev, &(struct ethtool_rxfh_param){ hfunc, (u32 *)indir, (u8 *)key },    \
			   NULL);                                                                  \
	}
#define COMPAT_RXFH_OPS(get, set) .get_rxfh = get##_compat, .set_rxfh = set##_compat
#endif

/*
 * Older kernels handle the RSS hash fields and the number of receive rings through get_rxnfc and
 * set_rxnfc. The hash fields got ops of their own first, and the number of rings later. So a kernel
 * that lacks the former also lacks the latter, and compat_rxnfc() answers both queries.
 */
#ifdef HAVE_NET_RXFH_FIELDS
#define COMPAT_DEFINE_RXFH_FIELDS(set)
#define COMPAT_RXFH_FIELDS_OPS(get, set) .get_rxfh_fields = (get), .set_rxfh_fields = (set)
#else
struct ethtool_rxfh_fields {
	u32 data;
	u32 flow_type;
};

static inline int compat_set_rxnfc(struct net_device *dev, struct ethtool_rxnfc *info,
				   int (*set)(struct net_device *,
					      const struct ethtool_rxfh_fields *,
					      struct netlink_ext_ack *))
{
	struct ethtool_rxfh_fields fields = { .data = info->data, .flow_type = info->flow_type };

	if (info->cmd != ETHTOOL_SRXFH)
		return -EOPNOTSUPP;
	return info->data == fields.data ? set(dev, &fields, NULL) : -EINVAL;
}

#define COMPAT_DEFINE_RXFH_FIELDS(set)                                              \
	static int set##_compat(struct net_device *dev, struct ethtool_rxnfc *info) \
	{                                                                           \
		return compat_set_rxnfc(dev, info, set);                            \
	}
#define COMPAT_RXFH_FIELDS_OPS(get, set) .set_rxnfc = set##_compat
#endif

#ifdef HAVE_NET_RX_RING_COUNT
#define COMPAT_DEFINE_RX_RING_COUNT(get_count, get_fields)
#define COMPAT_RX_RING_COUNT_OP(get_count) .get_rx_ring_count = (get_count)
#else
static inline int compat_rxnfc(struct net_device *dev, struct ethtool_rxnfc *info, u32 nrings,
			       int (*get_fields)(struct net_device *, struct ethtool_rxfh_fields *))
{
	struct ethtool_rxfh_fields fields = { .flow_type = info->flow_type };
	int err;

	switch (info->cmd) {
	case ETHTOOL_GRXRINGS:
		info->data = nrings;
		return 0;
	case ETHTOOL_GRXFH:
		err = get_fields(dev, &fields);
		info->data = fields.data;
		return err;
	default:
		return -EOPNOTSUPP;
	}
}

#define COMPAT_DEFINE_RX_RING_COUNT(get_count, get_fields)                                \
	static int get_count##_compat(struct net_device *dev, struct ethtool_rxnfc *info, \
				      u32 *rules)                                         \
	{                                                                                 \
		return compat_rxnfc(dev, info, get_count(dev), get_fields);               \
	}
#define COMPAT_RX_RING_COUNT_OP(get_count) .get_rxnfc = get_count##_compat
#endif

#endif
