// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Kernel address handles. They exist only in the guest: each datagram carries its whole route. */

#include <rdma/ib_addr.h>

#include "rdma/ah.h"

int pvrdma_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct pvrdma_adapter *adapter = to_adapter(ibah->device);
	const struct rdma_ah_attr *attr = init->ah_attr;
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);
	struct pvrdma_av *av = &to_ah(ibah)->av;

	if (!(rdma_ah_get_ah_flags(attr) & IB_AH_GRH) ||
	    rdma_is_multicast_addr((struct in6_addr *)grh->dgid.raw))
		return -EINVAL;

	if (!atomic_add_unless(&adapter->nahs, 1, adapter->dev.caps.max_ah)) {
		pvrdma_limit_report(&adapter->dev, PVRDMA_LIMIT_AH_COUNT,
				    "the device's limit is %u, and all are in use",
				    adapter->dev.caps.max_ah);
		return pvrdma_ulp_errno(-ENOMEM);
	}

	/*
	 * The connection manager creates an address handle for each MAD that it sends. Remember
	 * which GID sends to itself, so that ulp/vlan.c can tell the MAD's VLAN when it arrives.
	 */
	if (!memcmp(&grh->dgid, &grh->sgid_attr->gid, sizeof(grh->dgid)))
		WRITE_ONCE(adapter->port.gids.loopback_index, grh->sgid_index);

	*av = (struct pvrdma_av){
		.port_pd = cpu_to_le32(PVRDMA_PORT_NUM << PVRDMA_AV_PORT_SHIFT),
		.sl_tclass_flowlabel = cpu_to_le32(grh->traffic_class << PVRDMA_AV_TCLASS_SHIFT |
						   (grh->flow_label & PVRDMA_AV_FLOW_LABEL_MASK)),
		.src_path_bits = PVRDMA_AV_PATH_BITS_GRH,
		.gid_index = grh->sgid_index,
		.hop_limit = grh->hop_limit,
	};
	memcpy(av->dgid, grh->dgid.raw, sizeof(av->dgid));
	memcpy(av->dmac, attr->roce.dmac, sizeof(av->dmac));
	return 0;
}

int pvrdma_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	struct pvrdma_av *av = &to_ah(ibah)->av;
	u32 tclass_flow = le32_to_cpu(av->sl_tclass_flowlabel);

	*attr = (struct rdma_ah_attr){ .type = ibah->type, .port_num = PVRDMA_PORT_NUM };
	rdma_ah_set_grh(attr, NULL, tclass_flow & PVRDMA_AV_FLOW_LABEL_MASK, av->gid_index,
			av->hop_limit, tclass_flow >> PVRDMA_AV_TCLASS_SHIFT);
	rdma_ah_set_dgid_raw(attr, av->dgid);
	memcpy(attr->roce.dmac, av->dmac, sizeof(av->dmac));
	return 0;
}

int pvrdma_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	atomic_dec(&to_adapter(ibah->device)->nahs);
	return 0;
}
