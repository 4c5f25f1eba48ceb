/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The headers of a frame, and their checksums. */
#ifndef MODEL_ETHERNET_PACKET_H
#define MODEL_ETHERNET_PACKET_H

#include <net/ethernet.h>
#include <netinet/in.h>

#include "base.h"

#define VLAN_TAG_SIZE 4
#define VLAN_ID 0xfff
#define TYPE_OFFSET (2 * MAC_SIZE)
/* The longest IP datagram, and room for the headers before it. */
#define MAX_FRAME (UINT16_MAX + 256)

/* In the order of the device's counters. */
enum cast {
	CAST_UNICAST,
	CAST_MULTICAST,
	CAST_BROADCAST,
};

/* Offsets count from the start of the frame, also for the packet inside a tunnel. */
struct packet {
	uint8_t *frame;
	uint32_t length;
	uint32_t l3;
	uint8_t version; /* of IP; with 0, what follows is 0 too */
	uint8_t protocol;
	bool fragment;
	uint32_t addresses; /* the source's, and then the destination's */
	uint32_t addresses_size;
	uint32_t l4;
	/* These two are 0 unless a whole TCP or UDP header is there. */
	uint32_t checksum;
	uint32_t payload;
};

uint16_t get_be16(const uint8_t *bytes);
uint32_t get_be32(const uint8_t *bytes);
void put_be16(uint8_t *bytes, uint16_t value);
enum cast cast_of(const uint8_t *destination);

/* Ignores the lengths in IP headers, which a driver may clear for TSO. */
struct packet packet_parse(uint8_t *frame, uint32_t length);
/* What it carries, if it is VXLAN or Geneve on a port that the host knows; otherwise no IP. */
struct packet packet_inner(const struct packet *outer);
bool packet_is_tcp(const struct packet *packet);

/* Where the IP header says that the datagram ends. */
uint32_t packet_stated_end(const struct packet *packet);
uint16_t packet_ip_checksum(const struct packet *packet);
/* Folded and not inverted. */
uint16_t packet_pseudo_sum(const struct packet *packet, uint32_t l4_length);
bool packet_ip_is_good(const struct packet *packet);
bool packet_l4_is_good(const struct packet *packet);

/* Sums from @start to the frame's end, and puts the checksum at @field. */
void packet_sum_into(const struct packet *packet, uint32_t start, uint32_t field);
/* Makes it segment @number of its TSO packet, @offset bytes into the payload. Sums nothing. */
void packet_advance(const struct packet *packet, uint32_t number, uint32_t offset, bool last);
/* Fills in the lengths and checksums, for a datagram that ends with the frame. */
void packet_finish(const struct packet *packet, bool l4_checksum);

#endif
