// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Address handles. Neither the kernel nor the device knows of them: each datagram's WQE carries its
 * own address vector (docs/abi/pvrdma-device.md, 15.3).
 */

#include <netinet/in.h>

#include "provider.h"

static bool pvrdma_gid_is_unicast(const union ibv_gid *gid)
{
	struct in6_addr address;

	memcpy(&address, gid, sizeof(address));
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return !IN_MULTICAST(be32toh((__force __be32)address.s6_addr32[3]));
	return !IN6_IS_ADDR_MULTICAST(&address) && !IN6_IS_ADDR_UNSPECIFIED(&address);
}

static int pvrdma_ah_check(struct ibv_context *context, const struct ibv_ah_attr *attr)
{
	struct ibv_gid_entry source;
	int err;

	if (!attr->is_global || attr->port_num != PVRDMA_PORT)
		return EINVAL;
	if (!pvrdma_gid_is_unicast(&attr->grh.dgid))
		return EINVAL;
	err = ibv_query_gid_ex(context, attr->port_num, attr->grh.sgid_index, &source, 0);
	return err == ENODATA ? EINVAL : err;
}

/*
 * A port's default GID contains its MAC address. Extracting it needs no neighbour lookup, and so
 * works even where IPv6 is turned off.
 */
static bool pvrdma_mac_from_gid(const union ibv_gid *gid, uint8_t *mac)
{
	const uint8_t *eui64 = &gid->raw[8];

	if (!IN6_IS_ADDR_LINKLOCAL(gid->raw) || eui64[3] != 0xff || eui64[4] != 0xfe)
		return false;
	memcpy(mac, eui64, 3);
	memcpy(mac + 3, eui64 + 5, 3);
	mac[0] ^= 0x02; /* EUI-64 inverts the bit for a local address */
	return true;
}

static int pvrdma_ah_resolve(struct ibv_context *context, struct ibv_ah_attr *attr, uint8_t *mac)
{
	int err;

	if (pvrdma_mac_from_gid(&attr->grh.dgid, mac))
		return 0;
	err = ibv_resolve_eth_l2_from_gid(context, attr, mac, NULL);
	/* Apart from -EINVAL, the lookup fails with -1 or with one of libnl's own error codes. */
	return !err ? 0 : err == -EINVAL ? EINVAL : EHOSTUNREACH;
}

static struct pvrdma_av pvrdma_av_encode(const struct ibv_ah_attr *attr)
{
	const struct ibv_global_route *grh = &attr->grh;
	struct pvrdma_av av = {
		.port_pd = htole32(attr->port_num << PVRDMA_AV_PORT_SHIFT),
		.sl_tclass_flowlabel = htole32(grh->traffic_class << PVRDMA_AV_TCLASS_SHIFT |
					       (grh->flow_label & PVRDMA_AV_FLOW_LABEL_MASK)),
		.src_path_bits = attr->src_path_bits | PVRDMA_AV_PATH_BITS_GRH,
		.gid_index = grh->sgid_index,
		.hop_limit = grh->hop_limit,
	};

	memcpy(av.dgid, grh->dgid.raw, sizeof(av.dgid));
	return av;
}

struct ibv_ah *pvrdma_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	int err = pvrdma_ah_check(pd->context, attr);
	struct pvrdma_ah *ah;

	if (err)
		return pvrdma_fail(NULL, err);
	ah = calloc(1, sizeof(*ah));
	if (!ah)
		return NULL;

	ah->av = pvrdma_av_encode(attr);
	err = pvrdma_ah_resolve(pd->context, attr, ah->av.dmac);
	if (err)
		return pvrdma_fail(ah, err);
	pvrdma_pd_get(pd);
	return &ah->ibv;
}

int pvrdma_destroy_ah(struct ibv_ah *ibah)
{
	pvrdma_pd_put(ibah->pd);
	free(to_ah(ibah));
	return 0;
}
