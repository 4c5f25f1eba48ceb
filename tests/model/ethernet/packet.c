// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include "packet.h"

#define ETHERTYPE_SERVICE_VLAN 0x88a8
#define VXLAN_PORT 4789
#define OLD_VXLAN_PORT 8472
#define GENEVE_PORT 6081
#define TUNNEL_HEADER_SIZE 8
#define GENEVE_OPTION_WORDS 0x3f
#define TCP_DATA_OFFSET 12
#define TCP_CWR 0x80

#define IP4(packet, member) ((packet)->frame + (packet)->l3 + offsetof(struct iphdr, member))
#define IP6(packet, member) ((packet)->frame + (packet)->l3 + offsetof(struct ip6_hdr, member))
#define TCP(packet, member) ((packet)->frame + (packet)->l4 + offsetof(struct tcphdr, member))
#define UDP(packet, member) ((packet)->frame + (packet)->l4 + offsetof(struct udphdr, member))

uint16_t get_be16(const uint8_t *bytes)
{
	return bytes[0] << CHAR_BIT | bytes[1];
}

uint32_t get_be32(const uint8_t *bytes)
{
	return (uint32_t)get_be16(bytes) << 16 | get_be16(bytes + 2);
}

void put_be16(uint8_t *bytes, uint16_t value)
{
	bytes[0] = value >> CHAR_BIT;
	bytes[1] = value;
}

static void put_be32(uint8_t *bytes, uint32_t value)
{
	put_be16(bytes, value >> 16);
	put_be16(bytes + 2, value);
}

enum cast cast_of(const uint8_t *destination)
{
	if (!(destination[0] & 1))
		return CAST_UNICAST;
	return memcmp(destination, "\xff\xff\xff\xff\xff\xff", MAC_SIZE) ? CAST_MULTICAST :
									   CAST_BROADCAST;
}

static bool holds(const struct packet *packet, uint32_t offset, uint32_t size)
{
	return offset + size <= packet->length;
}

static void parse_ipv4(struct packet *packet)
{
	uint32_t size = (packet->frame[packet->l3] & 0xf) * sizeof(uint32_t);

	if (size < sizeof(struct iphdr) || !holds(packet, packet->l3, size))
		return;
	packet->version = 4;
	packet->protocol = *IP4(packet, protocol);
	packet->fragment = get_be16(IP4(packet, frag_off)) & (IP_MF | IP_OFFMASK);
	packet->addresses = IP4(packet, saddr) - packet->frame;
	packet->addresses_size = 2 * sizeof(struct in_addr);
	packet->l4 = packet->l3 + size;
}

/* It stops at a routing header, which would change the pseudo-header. */
static void parse_ipv6(struct packet *packet)
{
	const uint32_t unit = 8;

	packet->version = 6;
	packet->protocol = *IP6(packet, ip6_nxt);
	packet->addresses = IP6(packet, ip6_src) - packet->frame;
	packet->addresses_size = 2 * sizeof(struct in6_addr);
	packet->l4 = packet->l3 + sizeof(struct ip6_hdr);
	while ((packet->protocol == IPPROTO_HOPOPTS || packet->protocol == IPPROTO_DSTOPTS) &&
	       holds(packet, packet->l4, unit)) {
		packet->protocol = packet->frame[packet->l4];
		packet->l4 += (packet->frame[packet->l4 + 1] + 1) * unit;
	}
	packet->fragment = packet->protocol == IPPROTO_FRAGMENT;
}

static void parse_l4(struct packet *packet)
{
	uint32_t size;

	if (packet->protocol == IPPROTO_UDP && holds(packet, packet->l4, sizeof(struct udphdr))) {
		packet->checksum = UDP(packet, check) - packet->frame;
		packet->payload = packet->l4 + sizeof(struct udphdr);
	}
	if (packet->protocol != IPPROTO_TCP || !holds(packet, packet->l4, sizeof(struct tcphdr)))
		return;
	size = (packet->frame[packet->l4 + TCP_DATA_OFFSET] >> 4) * sizeof(uint32_t);
	if (size >= sizeof(struct tcphdr) && holds(packet, packet->l4, size)) {
		packet->checksum = TCP(packet, check) - packet->frame;
		packet->payload = packet->l4 + size;
	}
}

static struct packet parse_from(uint8_t *frame, uint32_t length, uint32_t start)
{
	struct packet packet = { .frame = frame, .length = length, .l3 = start + ETH_HLEN };
	uint16_t type = 0;

	for (; packet.l3 <= length; packet.l3 += VLAN_TAG_SIZE) {
		type = get_be16(frame + packet.l3 - sizeof(type));
		if (type != ETHERTYPE_VLAN && type != ETHERTYPE_SERVICE_VLAN)
			break;
	}
	if (type == ETHERTYPE_IP && holds(&packet, packet.l3, sizeof(struct iphdr)))
		parse_ipv4(&packet);
	else if (type == ETHERTYPE_IPV6 && holds(&packet, packet.l3, sizeof(struct ip6_hdr)))
		parse_ipv6(&packet);
	if (!packet.fragment)
		parse_l4(&packet);
	return packet;
}

struct packet packet_parse(uint8_t *frame, uint32_t length)
{
	return parse_from(frame, length, 0);
}

struct packet packet_inner(const struct packet *outer)
{
	uint32_t start = outer->payload + TUNNEL_HEADER_SIZE;
	uint16_t port;

	if (outer->protocol != IPPROTO_UDP || !outer->payload || start > outer->length)
		return (struct packet){};
	port = get_be16(UDP(outer, dest));
	if (port == GENEVE_PORT)
		start += (outer->frame[outer->payload] & GENEVE_OPTION_WORDS) * sizeof(uint32_t);
	else if (port != VXLAN_PORT && port != OLD_VXLAN_PORT)
		return (struct packet){};
	return parse_from(outer->frame, outer->length, start);
}

bool packet_is_tcp(const struct packet *packet)
{
	return packet->protocol == IPPROTO_TCP && packet->payload;
}

uint32_t packet_stated_end(const struct packet *packet)
{
	if (packet->version == 4)
		return packet->l3 + get_be16(IP4(packet, tot_len));
	return packet->l3 + sizeof(struct ip6_hdr) + get_be16(IP6(packet, ip6_plen));
}

/* The one's complement sum of @initial and the bytes, taken as big-endian words. */
static uint16_t sum(const uint8_t *bytes, uint32_t size, uint32_t initial)
{
	uint64_t total = initial;

	for (; size >= sizeof(uint32_t); size -= sizeof(uint32_t), bytes += sizeof(uint32_t))
		total += get_be32(bytes);
	for (uint32_t i = 0; i < size; i++)
		total += i % 2 ? bytes[i] : bytes[i] << CHAR_BIT;
	while (total > UINT16_MAX)
		total = (total & UINT16_MAX) + (total >> 16);
	return total;
}

uint16_t packet_ip_checksum(const struct packet *packet)
{
	return get_be16(IP4(packet, check));
}

uint16_t packet_pseudo_sum(const struct packet *packet, uint32_t l4_length)
{
	return sum(packet->frame + packet->addresses, packet->addresses_size,
		   packet->protocol + l4_length);
}

static uint16_t ip_header_sum(const struct packet *packet)
{
	return sum(packet->frame + packet->l3, packet->l4 - packet->l3, 0);
}

bool packet_ip_is_good(const struct packet *packet)
{
	return packet->version != 4 || ip_header_sum(packet) == UINT16_MAX;
}

bool packet_l4_is_good(const struct packet *packet)
{
	uint32_t end = packet_stated_end(packet), size = end - packet->l4;

	if (!packet->payload || end < packet->payload || end > packet->length)
		return false;
	return sum(packet->frame + packet->l4, size, packet_pseudo_sum(packet, size)) == UINT16_MAX;
}

/* To UDP a checksum of 0 means none, and all ones is the same number. */
void packet_sum_into(const struct packet *packet, uint32_t start, uint32_t field)
{
	uint16_t checksum = ~sum(packet->frame + start, packet->length - start, 0);

	put_be16(packet->frame + field, checksum ?: UINT16_MAX);
}

void packet_advance(const struct packet *packet, uint32_t number, uint32_t offset, bool last)
{
	if (packet->version == 4)
		put_be16(IP4(packet, id), get_be16(IP4(packet, id)) + number);
	if (packet->protocol != IPPROTO_TCP)
		return;
	put_be32(TCP(packet, seq), get_be32(TCP(packet, seq)) + offset);
	if (number)
		*TCP(packet, th_flags) &= ~TCP_CWR;
	if (!last)
		*TCP(packet, th_flags) &= ~(TH_FIN | TH_PUSH);
}

void packet_finish(const struct packet *packet, bool l4_checksum)
{
	uint32_t l4_length = packet->length - packet->l4;

	if (packet->version == 4) {
		put_be16(IP4(packet, tot_len), packet->length - packet->l3);
		put_be16(IP4(packet, check), 0);
		put_be16(IP4(packet, check), ~ip_header_sum(packet));
	} else {
		put_be16(IP6(packet, ip6_plen),
			 packet->length - packet->l3 - sizeof(struct ip6_hdr));
	}
	if (packet->protocol == IPPROTO_UDP)
		put_be16(UDP(packet, len), l4_length);

	put_be16(packet->frame + packet->checksum,
		 l4_checksum ? packet_pseudo_sum(packet, l4_length) : 0);
	if (l4_checksum)
		packet_sum_into(packet, packet->l4, packet->checksum);
}
