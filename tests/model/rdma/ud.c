// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Datagrams, of UD QPs and the GSI QP, with the network header that precedes each. */

#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>

#include "device.h"
#include "transfer.h"

#define NEXT_HEADER_BTH 0x1b
#define BTH_DETH_ICRC_BYTES 24
#define IPV4_IN_GID 12

/* RoCE v1 has a GRH, which is laid out as an IPv6 header is. IPv4 takes the last 20 bytes. */
union grh_area {
	struct ip6_hdr ipv6;
	struct {
		uint8_t undefined[sizeof(struct ip6_hdr) - sizeof(struct iphdr)];
		struct iphdr ipv4;
	};
	uint16_t words[sizeof(struct ip6_hdr) / 2];
};

static void write_ipv4(union grh_area *area, const struct pvrdma_global_route *route,
		       const uint8_t *sgid, uint32_t length)
{
	uint32_t sum = 0;

	area->ipv4 = (struct iphdr){
		.version = 4,
		.ihl = sizeof(struct iphdr) / 4,
		.tos = route->traffic_class,
		.tot_len = htons(sizeof(struct iphdr) + length),
		.frag_off = htons(IP_DF),
		.ttl = route->hop_limit,
		.protocol = IPPROTO_UDP,
	};
	memcpy(&area->ipv4.saddr, sgid + IPV4_IN_GID, sizeof(area->ipv4.saddr));
	memcpy(&area->ipv4.daddr, route->dgid + IPV4_IN_GID, sizeof(area->ipv4.daddr));

	for (size_t i = sizeof(area->undefined) / 2; i < ARRAY_SIZE(area->words); i++)
		sum += area->words[i];
	while (sum > UINT16_MAX)
		sum = (sum & UINT16_MAX) + (sum >> 16);
	area->ipv4.check = ~sum;
}

static void write_ipv6(union grh_area *area, const struct pvrdma_global_route *route,
		       const uint8_t *sgid, uint32_t length, uint8_t next_header)
{
	area->ipv6.ip6_flow = htonl(6 << 28 | route->traffic_class << 20 | route->flow_label);
	area->ipv6.ip6_plen = htons(length);
	area->ipv6.ip6_nxt = next_header;
	area->ipv6.ip6_hlim = route->hop_limit;
	memcpy(&area->ipv6.ip6_src, sgid, GID_SIZE);
	memcpy(&area->ipv6.ip6_dst, route->dgid, GID_SIZE);
}

static enum pvrdma_network_type write_header(union grh_area *area, const struct transfer *transfer,
					     const struct pvrdma_global_route *route)
{
	static const uint8_t ipv4_prefix[IPV4_IN_GID] = { [10] = 0xff, [11] = 0xff };
	const struct device *dev = transfer->qp->object.dev;
	const uint8_t *sgid = port_gid(dev, route->sgid_index);
	uint32_t length = BTH_DETH_ICRC_BYTES + roundup(transfer->local.length, 4);

	if (transfer->wqe.hdr.opcode == PVRDMA_WR_SEND_WITH_IMM)
		length += sizeof(transfer->wqe.hdr.ex.imm_data);
	if (dev->settings.roce == 1) {
		write_ipv6(area, route, sgid, length, NEXT_HEADER_BTH);
		return PVRDMA_NETWORK_ROCE_V1;
	}

	length += sizeof(struct udphdr);
	if (memcmp(route->dgid, ipv4_prefix, sizeof(ipv4_prefix))) {
		write_ipv6(area, route, sgid, length, IPPROTO_UDP);
		return PVRDMA_NETWORK_IPV6;
	}
	write_ipv4(area, route, sgid, length);
	return PVRDMA_NETWORK_IPV4;
}

static void deliver(struct transfer *transfer, struct qp *receiver,
		    const struct pvrdma_global_route *route)
{
	struct pvrdma_cqe cqe = { .opcode = PVRDMA_WC_RECV, .wc_flags = PVRDMA_WC_GRH };
	struct device *dev = receiver->object.dev;
	union grh_area area = {};
	enum pvrdma_network_type type = write_header(&area, transfer, route);

	if (!dev->settings.long_datagram_fails &&
	    receive_is_too_short(receiver, sizeof(area) + transfer->local.length)) {
		note(dev, "qp %u dropped a datagram too long for its receive",
		     receiver->object.handle);
		return;
	}
	if (!dev->settings.no_header_type) {
		cqe.wc_flags |= PVRDMA_WC_WITH_NETWORK_HDR_TYPE | PVRDMA_WC_WITH_SMAC;
		cqe.network_hdr_type = type;
		memcpy(cqe.smac, transfer->qp->object.dev->mac, MAC_SIZE);
	}
	receive(transfer, receiver, &cqe, &transfer->local, &area, sizeof(area));
}

static struct pvrdma_global_route route_of(const struct pvrdma_av *av)
{
	struct pvrdma_global_route route = {
		.flow_label = av->sl_tclass_flowlabel & PVRDMA_AV_FLOW_LABEL_MASK,
		.traffic_class = av->sl_tclass_flowlabel >> PVRDMA_AV_TCLASS_SHIFT,
		.sgid_index = av->gid_index,
		.hop_limit = av->hop_limit,
	};

	memcpy(route.dgid, av->dgid, GID_SIZE);
	return route;
}

/* The Q_Key is compared as it is, whatever its bit 31 (U30). */
enum pvrdma_wc_status ud_transfer(struct transfer *transfer)
{
	const typeof(transfer->wqe.hdr.wr.ud) *ud = &transfer->wqe.hdr.wr.ud;
	struct pvrdma_global_route route = route_of(&ud->av);
	struct qp *qp = transfer->qp, *receiver;
	struct device *dev = qp->object.dev, *peer;

	if (ud->av.port_pd != (PORT_NUMBER << PVRDMA_AV_PORT_SHIFT | qp->pd->object.handle))
		return PVRDMA_WC_LOC_QP_OP_ERR;
	if (transfer->local.length > PORT_MTU_BYTES)
		return PVRDMA_WC_LOC_LEN_ERR;
	if (!(ud->av.src_path_bits & PVRDMA_AV_PATH_BITS_GRH))
		complain_of(dev, qp->pd->context, "an address vector without the GRH bit on qp %u",
			    qp->object.handle);
	if (qp->type != PVRDMA_QPT_GSI)
		dev->counters.last_route = route;

	peer = port_route(dev, &route);
	receiver = peer ? qp_find_receiver(peer, ud->remote_qpn) : NULL;
	if (receiver && receiver->type != PVRDMA_QPT_RC && receiver->attr.qkey == ud->remote_qkey &&
	    wq_pending(qp_receive_queue(receiver)))
		deliver(transfer, receiver, &route);
	return PVRDMA_WC_SUCCESS;
}
