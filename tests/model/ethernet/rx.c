// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fault.h"
#include "nic.h"
#include "rx.h"
#include "rx_ring.h"
#include "wake.h"

static bool describes_merging(const struct nic *nic)
{
	return nic->revision >= 2 && nic->settings.lro != LRO_PLAIN;
}

bool rx_can_merge(const struct nic *nic, uint32_t segments, bool in_tunnel)
{
	if (!nic_is_running(nic) || !nic_has_feature(nic, UPT1_F_LRO) ||
	    nic->settings.lro == LRO_OFF || segments < 2 || segments > VMXNET3_RCD_SEGCNT)
		return false;
	/* A driver cannot work out the MSS of a tunnel's packet. */
	return !in_tunnel ||
	       (nic_has_feature(nic, UPT1_F_RXINNEROFLD) && nic->settings.lro == LRO_TYPE4);
}

/* Copies the frame as it was on the wire, and returns its length. */
static uint32_t copy_with_tag(uint8_t *copy, const struct frame *frame)
{
	uint32_t tag_size = frame->tagged ? VLAN_TAG_SIZE : 0;

	memcpy(copy, frame->data, TYPE_OFFSET);
	put_be16(copy + TYPE_OFFSET, ETHERTYPE_VLAN);
	put_be16(copy + ETH_HLEN, frame->tci);
	memcpy(copy + TYPE_OFFSET + tag_size, frame->data + TYPE_OFFSET,
	       frame->length - TYPE_OFFSET);
	return frame->length + tag_size;
}

static bool has_tag(const struct packet *packet)
{
	return packet->length >= ETH_HLEN + VLAN_TAG_SIZE &&
	       get_be16(packet->frame + TYPE_OFFSET) == ETHERTYPE_VLAN;
}

static uint16_t tci_of(const struct packet *packet)
{
	return has_tag(packet) ? get_be16(packet->frame + ETH_HLEN) : 0;
}

static bool admits(const struct nic *nic, const struct frame *frame, const struct packet *packet)
{
	uint32_t longest = frame->wire_length + packet->length - frame->length;

	return longest <= packet->l3 + nic->misc.mtu &&
	       filter_admits(nic, packet->frame, tci_of(packet) & VLAN_ID);
}

static void remove_tag(struct packet *packet, struct completion *last)
{
	last->words[2] |= VMXNET3_RCD_TS | BITS_PUT(VMXNET3_RCD_TCI, tci_of(packet));
	memmove(packet->frame + VLAN_TAG_SIZE, packet->frame, TYPE_OFFSET);
	*packet = packet_parse(packet->frame + VLAN_TAG_SIZE, packet->length - VLAN_TAG_SIZE);
}

static uint32_t checksum_flags(const struct packet *packet)
{
	uint32_t flags = packet->version == 4 ? VMXNET3_RCD_V4 : VMXNET3_RCD_V6;

	if (packet->version == 4 && packet_ip_is_good(packet))
		flags |= VMXNET3_RCD_IPC;
	if (packet->fragment)
		flags |= VMXNET3_RCD_FRG;
	if (packet->payload)
		flags |= packet_is_tcp(packet) ? VMXNET3_RCD_TCP : VMXNET3_RCD_UDP;
	if (packet_l4_is_good(packet))
		flags |= VMXNET3_RCD_TUC;
	return flags;
}

/* Flags for the inner packet vouch for the outer one too. */
static bool looks_inside(const struct nic *nic, const struct packet *outer,
			 const struct packet *inner)
{
	return nic_has_feature(nic, UPT1_F_RXINNEROFLD) && inner->payload &&
	       packet_ip_is_good(outer) &&
	       (!get_be16(outer->frame + outer->checksum) || packet_l4_is_good(outer));
}

static void verify(const struct nic *nic, const struct packet *packet, struct completion *last)
{
	struct packet inner = packet_inner(packet);

	if (!packet->version || !nic_has_feature(nic, UPT1_F_RXCSUM)) {
		last->words[0] |= VMXNET3_RCD_CNC;
	} else if (looks_inside(nic, packet, &inner)) {
		last->words[0] |= VMXNET3_RCD_HDR_INNER;
		last->words[3] |= checksum_flags(&inner);
	} else {
		last->words[3] |= checksum_flags(packet);
	}
}

static void count(struct rx_queue *queue, const struct frame *frame,
		  const struct delivery *delivery)
{
	struct nic_counters *counters = &queue->nic->counters;
	const uint32_t *words = delivery->last.words;

	queue->packets++;
	counters->rx_packets++;
	counters->rx_merged += delivery->merged;
	counters->rx_type4 += delivery->segments != 0;
	counters->rx_inner += BITS_GET(VMXNET3_RCD_HDR_INNER, words[0]);
	counters->rx_hashed += BITS_GET(VMXNET3_RCD_RSSTYPE, words[0]) != 0;
	counters->rx_untagged += BITS_GET(VMXNET3_RCD_TS, words[2]);
	counters->rx_verified += BITS_GET(VMXNET3_RCD_TUC, words[3]);
	if (words[2] & VMXNET3_RCD_ERR) {
		queue->stats.pktsRxError++;
		return;
	}
	stats_count(&queue->stats.ucastPktsRxOK, cast_of(frame->data), frame->segments,
		    frame->wire_bytes);
	queue->stats.LROPktsRxOK += delivery->merged;
	queue->stats.LROBytesRxOK += delivery->merged ? delivery->length : 0;
}

static struct delivery prepare(struct rx_queue *queue, const struct frame *frame,
			       struct packet *packet, const struct rss_verdict *verdict)
{
	struct delivery delivery = { .merged = frame->segments > 1 };
	struct completion *last = &delivery.last;
	struct nic *nic = queue->nic;

	if (has_tag(packet) && nic_has_feature(nic, UPT1_F_RXVLAN))
		remove_tag(packet, last);
	if (nic_fault_strikes_frame(queue, NIC_FAULT_CORRUPT_FRAME, packet->length))
		packet->frame[packet->length - 1] ^= UINT8_MAX;
	if (nic_fault_strikes_frame(queue, NIC_FAULT_BAD_FRAME, packet->length))
		last->words[2] |= VMXNET3_RCD_ERR;
	else
		last->words[3] |= VMXNET3_RCD_FCS;
	verify(nic, packet, last);
	last->words[0] |= BITS_PUT(VMXNET3_RCD_RSSTYPE, verdict->type);
	last->words[1] = verdict->hash;

	if (delivery.merged && describes_merging(nic)) {
		delivery.segments = frame->segments;
		delivery.mss = nic->settings.lro == LRO_NO_MSS ? 0 : frame->mss;
	}
	delivery.data = packet->frame;
	delivery.length = packet->length;
	return delivery;
}

static bool deliver(struct nic *nic, const struct frame *frame, struct packet *packet)
{
	struct rss_verdict verdict = rss_classify(nic, packet);
	struct rx_queue *queue = &nic->rx[verdict.queue];
	struct delivery delivery;

	if (queue->status.stopped)
		return true;
	delivery = prepare(queue, frame, packet, &verdict);
	if (rx_ring_fill(queue, &delivery)) {
		count(queue, frame, &delivery);
		return true;
	}
	queue->stats.pktsRxOutOfBuf += !delivery.merged;
	nic->counters.rx_no_buffer += !delivery.merged;
	return false;
}

bool rx_receive(struct nic *nic, const struct frame *frame)
{
	static uint8_t copy[MAX_FRAME + VLAN_TAG_SIZE];
	struct packet packet;

	if (!nic->active || !nic->settings.link_up)
		return true;
	packet = packet_parse(copy, copy_with_tag(copy, frame));
	if (!admits(nic, frame, &packet)) {
		nic->counters.rx_filtered++;
		return true;
	}
	wake_watch(nic, packet.frame, packet.length);
	return !nic_is_running(nic) || deliver(nic, frame, &packet);
}
