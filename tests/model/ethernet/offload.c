// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/log.h"
#include "nic.h"
#include "offload.h"
#include "rx.h"

bool offload_segments(const struct tx_packet *packet)
{
	return packet->om == VMXNET3_OM_TSO || (packet->om == VMXNET3_OM_ENCAP && packet->msscof);
}

static int check_seed(struct nic *nic, const struct packet *summed, uint32_t l4_length)
{
	uint16_t seed = get_be16(summed->frame + summed->checksum);
	uint16_t due = packet_pseudo_sum(summed, l4_length);

	if (seed != due)
		return nic_complain(nic, "the checksum is seeded with %#x, not %#x", seed, due);
	return 0;
}

static int check_prepared_for_checksum(struct nic *nic, const struct packet *summed)
{
	if (!packet_ip_is_good(summed))
		return nic_complain(nic, "a packet to be summed has a bad IPv4 header checksum");
	return check_seed(nic, summed, packet_stated_end(summed) - summed->l4);
}

/* The device sums whatever it is told to, but for TCP and UDP only one request is right. */
static int check_checksum(struct nic *nic, const struct tx_packet *packet,
			  const struct packet *outer)
{
	bool is_inside_udp = outer->protocol == IPPROTO_UDP && packet->hlen >= outer->payload;

	if (packet->msscof < packet->hlen || packet->msscof > VMXNET3_MAX_CSUM_OFFSET ||
	    packet->msscof + sizeof(uint16_t) > packet->length)
		return nic_complain(nic, "a checksum from %u into %u, in a frame of %u bytes",
				    packet->hlen, packet->msscof, packet->length);
	if (!outer->payload || is_inside_udp)
		return 0;
	if (packet->hlen != outer->l4 || packet->msscof != outer->checksum)
		return nic_complain(nic, "a checksum from %u into %u, not from %u into %u",
				    packet->hlen, packet->msscof, outer->l4, outer->checksum);
	return check_prepared_for_checksum(nic, outer);
}

static int check_headers(struct nic *nic, const struct tx_packet *packet, const struct packet *last)
{
	if (packet->hlen != last->payload)
		return nic_complain(nic, "hlen is %u, and the headers end at %u", packet->hlen,
				    last->payload);
	if (packet->first_length < packet->hlen)
		return nic_complain(nic, "the first descriptor has %u of the headers' %u bytes",
				    packet->first_length, packet->hlen);
	return 0;
}

static int check_tso(struct nic *nic, const struct tx_packet *packet, const struct packet *tcp)
{
	bool in_tunnel = packet->om == VMXNET3_OM_ENCAP;

	if (!packet_is_tcp(tcp) || !packet->msscof)
		return nic_complain(nic, "TSO needs TCP and an MSS");
	if (tcp->version == 4 && (packet_ip_checksum(tcp) || packet_stated_end(tcp) != tcp->length))
		return nic_complain(nic, "TSO needs an IPv4 checksum of 0 and the whole length");
	if (tcp->version == 6 && !in_tunnel &&
	    packet_stated_end(tcp) != tcp->addresses + tcp->addresses_size)
		return nic_complain(nic, "TSO needs an IPv6 payload length of 0");
	return check_headers(nic, packet, tcp) ?: check_seed(nic, tcp, 0);
}

static int check_tunnel(struct nic *nic, const struct tx_packet *packet, const struct packet *inner)
{
	if (nic->revision < 4)
		return nic_complain(nic, "tunnel offload at revision %u", nic->revision);
	if (!inner->payload)
		return nic_complain(nic,
				    "tunnel offload needs TCP or UDP in a tunnel on a known port");
	if (packet->msscof)
		return check_tso(nic, packet, inner);
	return check_headers(nic, packet, inner) ?: check_prepared_for_checksum(nic, inner);
}

static int check(struct nic *nic, const struct tx_packet *packet, const struct packet *outer,
		 const struct packet *inner)
{
	if (packet->length < ETH_HLEN)
		return nic_complain(nic, "a frame of %u bytes", packet->length);
	if (packet->oco && !(packet->om == VMXNET3_OM_ENCAP && packet->msscof))
		return nic_complain(nic, "oco without tunnel TSO");
	switch (packet->om) {
	case VMXNET3_OM_ENCAP:
		return check_tunnel(nic, packet, inner);
	case VMXNET3_OM_CSUM:
		return check_checksum(nic, packet, outer);
	case VMXNET3_OM_TSO:
		return check_tso(nic, packet, outer);
	default:
		return packet->hlen || packet->msscof ?
			       nic_complain(nic, "hlen or msscof without an offload") :
			       0;
	}
}

static struct frame frame_of(const struct tx_packet *packet, uint8_t *data, uint32_t length)
{
	return (struct frame){ .data = data,
			       .length = length,
			       .tagged = packet->ti,
			       .tci = packet->tci,
			       .segments = 1 };
}

/* The packet's headers, made right for @size bytes of its payload from segment @number on. */
static struct frame cut(const struct tx_packet *packet, uint32_t number, uint32_t size)
{
	static uint8_t data[MAX_FRAME];
	uint32_t offset = number * packet->msscof, length = packet->hlen + size;
	bool last = offset + length == packet->length;
	struct packet outer, inner;

	memcpy(data, packet->frame, packet->hlen);
	memcpy(data + packet->hlen, packet->frame + packet->hlen + offset, size);
	outer = packet_parse(data, length);
	inner = packet_inner(&outer);
	if (inner.version) {
		packet_advance(&inner, number, offset, last);
		packet_finish(&inner, true);
	}
	packet_advance(&outer, number, offset, last);
	packet_finish(&outer, !inner.version || packet->oco);
	return frame_of(packet, data, length);
}

/* A receiver that merges gets the packet whole, as if the segments had arrived together. */
static bool send_merged(struct nic *peer, const struct tx_packet *packet, uint32_t segments)
{
	struct frame frame;

	if (!rx_can_merge(peer, segments, packet->om == VMXNET3_OM_ENCAP))
		return false;
	frame = cut(packet, 0, packet->length - packet->hlen);
	frame.segments = segments;
	frame.mss = packet->msscof;
	frame.wire_length = packet->hlen + packet->msscof;
	frame.wire_bytes = packet->length + (segments - 1) * packet->hlen;
	return rx_receive(peer, &frame);
}

static void send_single(struct nic *peer, struct frame frame)
{
	frame.wire_length = frame.length;
	frame.wire_bytes = frame.length;
	rx_receive(peer, &frame);
}

static void send_segments(struct nic *peer, const struct tx_packet *packet, uint32_t segments)
{
	uint32_t payload = packet->length - packet->hlen, mss = packet->msscof;

	if (send_merged(peer, packet, segments))
		return;
	for (uint32_t number = 0; number < segments; number++)
		send_single(peer, cut(packet, number, MIN(mss, payload - number * mss)));
}

static uint32_t count_segments(const struct tx_packet *packet)
{
	if (!offload_segments(packet))
		return 1;
	return MAX(howmany(packet->length - packet->hlen, packet->msscof), 1);
}

static void count(struct tx_queue *queue, const struct tx_packet *packet)
{
	struct nic_counters *counters = &queue->nic->counters;
	bool tso = offload_segments(packet), tunnel = packet->om == VMXNET3_OM_ENCAP;
	uint32_t segments = count_segments(packet);
	uint32_t bytes = packet->length + (segments - 1) * packet->hlen;

	stats_count(&queue->stats.ucastPktsTxOK, cast_of(packet->frame), segments, bytes);
	queue->stats.TSOPktsTxOK += tso ? segments : 0;
	queue->stats.TSOBytesTxOK += tso ? bytes : 0;
	counters->tx_packets++;
	counters->tx_checksum += packet->om == VMXNET3_OM_CSUM;
	counters->tx_tso += tso && !tunnel;
	counters->tx_tunnel_checksum += tunnel && !tso;
	counters->tx_tunnel_tso += tunnel && tso;
	counters->tx_tagged += packet->ti;
	counters->tx_from_slot += packet->from_slot;
}

/* This is not the driver's fault: the stack may have queued the packet under a larger MTU. */
static bool discard_if_too_long(struct tx_queue *queue, const struct tx_packet *packet, uint32_t l3)
{
	uint32_t longest = packet->length;
	struct nic *nic = queue->nic;

	if (offload_segments(packet))
		longest = MIN(longest, packet->hlen + packet->msscof);
	if (longest <= l3 + nic->misc.mtu)
		return false;
	log_note(&nic->function, "a frame of %u bytes is over the MTU of %u", longest,
		 nic->misc.mtu);
	nic->counters.tx_too_long++;
	queue->stats.pktsTxDiscard++;
	return true;
}

int offload_send(struct tx_queue *queue, struct tx_packet *packet)
{
	struct packet outer = packet_parse(packet->frame, packet->length),
		      inner = packet_inner(&outer);
	struct nic *nic = queue->nic, *peer = nic_peer(nic);

	if (check(nic, packet, &outer, &inner)) {
		queue->stats.pktsTxError++;
		return EINVAL;
	}
	if (discard_if_too_long(queue, packet, outer.l3))
		return 0;
	count(queue, packet);
	if (!peer || !nic->settings.link_up)
		return 0;

	if (offload_segments(packet)) {
		send_segments(peer, packet, count_segments(packet));
		return 0;
	}
	if (packet->om == VMXNET3_OM_CSUM)
		packet_sum_into(&outer, packet->hlen, packet->msscof);
	else if (packet->om == VMXNET3_OM_ENCAP)
		packet_sum_into(&inner, inner.l4, inner.checksum);
	send_single(peer, frame_of(packet, packet->frame, packet->length));
	return 0;
}
