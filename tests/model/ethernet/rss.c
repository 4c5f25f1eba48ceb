// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"

#define KNOWN_HASH_TYPES (2 * UPT1_RSS_HASH_TYPE_TCP_IPV6 - 1)
/* The two ports, or ESP's SPI. */
#define FLOW_ID_SIZE 4

static const struct flow_kind {
	uint8_t version;
	uint8_t protocol;
	enum vmxnet3_rss_field field;
	enum vmxnet3_rss_hash_type also_needs;
	enum vmxnet3_rss_type type;
} flow_kinds[] = {
	{ 4, IPPROTO_TCP, VMXNET3_RSS_FIELDS_TCPIP4, UPT1_RSS_HASH_TYPE_TCP_IPV4,
	  VMXNET3_RCD_RSS_TYPE_TCPIPV4 },
	{ 6, IPPROTO_TCP, VMXNET3_RSS_FIELDS_TCPIP6, UPT1_RSS_HASH_TYPE_TCP_IPV6,
	  VMXNET3_RCD_RSS_TYPE_TCPIPV6 },
	{ 4, IPPROTO_UDP, VMXNET3_RSS_FIELDS_UDPIP4, 0, VMXNET3_RCD_RSS_TYPE_UDPIPV4 },
	{ 6, IPPROTO_UDP, VMXNET3_RSS_FIELDS_UDPIP6, 0, VMXNET3_RCD_RSS_TYPE_UDPIPV6 },
	{ 4, IPPROTO_ESP, VMXNET3_RSS_FIELDS_ESPIP4, 0, VMXNET3_RCD_RSS_TYPE_ESPIPV4 },
	{ 6, IPPROTO_ESP, VMXNET3_RSS_FIELDS_ESPIP6, 0, VMXNET3_RCD_RSS_TYPE_ESPIPV6 },
};

static int check(struct nic *nic, const struct UPT1_RSSConf *conf)
{
	if (!conf->hashType || (conf->hashType & ~KNOWN_HASH_TYPES) ||
	    conf->hashFunc != UPT1_RSS_HASH_FUNC_TOEPLITZ)
		return nic_complain(nic, "RSS with hashType %#x and hashFunc %u", conf->hashType,
				    conf->hashFunc);
	if (conf->hashKeySize != sizeof(conf->hashKey) || !is_power_of_two(conf->indTableSize) ||
	    conf->indTableSize > sizeof(conf->indTable))
		return nic_complain(nic, "RSS with a key of %u bytes and a table of %u",
				    conf->hashKeySize, conf->indTableSize);
	for (int i = 0; i < conf->indTableSize; i++)
		if (conf->indTable[i] >= nic->misc.numRxQueues)
			return nic_complain(nic, "the RSS table names queue %u of %u",
					    conf->indTable[i], nic->misc.numRxQueues);
	return 0;
}

static int fetch(struct nic *nic, struct UPT1_RSSConf *conf)
{
	const void *block = nic_block(nic, "the RSS block", nic_area(nic)->devRead.rssConfDesc,
				      sizeof(*conf));

	return block ? check(nic, memcpy(conf, block, sizeof(*conf))) : EINVAL;
}

int rss_load(struct nic *nic)
{
	struct UPT1_RSSConf conf = {};

	if (nic_has_feature(nic, UPT1_F_RSS) && fetch(nic, &conf))
		return EINVAL;
	nic->rss = (struct rss){ conf, RSS_TCP_FIELDS };
	return 0;
}

uint32_t rss_load_table(struct nic *nic)
{
	struct UPT1_RSSConf conf;

	if (!nic_has_feature(nic, UPT1_F_RSS)) {
		nic_quibble(nic, "UPDATE_RSSIDT without RSS");
		return EINVAL;
	}
	if (fetch(nic, &conf))
		return EINVAL;
	if (memcmp(&conf, &nic->rss.conf, offsetof(struct UPT1_RSSConf, indTable)))
		return nic_complain(nic, "UPDATE_RSSIDT changes more than the table");
	nic->rss.conf = conf;
	return 0;
}

uint32_t rss_set_fields(struct nic *nic)
{
	uint32_t fields = nic_area(nic)->cu.setRssFields;

	if ((fields & ~RSS_ALL_FIELDS) || (~fields & RSS_TCP_FIELDS))
		return nic_complain(nic, "the RSS fields are %#x", fields);
	if (!nic_has_feature(nic, UPT1_F_RSS)) {
		nic_quibble(nic, "SET_RSS_FIELDS with one RX queue");
		return EINVAL;
	}
	nic->rss.fields = fields & (nic->settings.rss_fields_allowed | RSS_TCP_FIELDS);
	return 0;
}

uint32_t rss_get_fields(struct nic *nic)
{
	return nic->rss.fields;
}

/* Each set bit of the input adds the 32 bits of the key that start at its own position. */
static uint32_t toeplitz(const uint8_t *key, const uint8_t *input, uint32_t size)
{
	uint64_t window = get_be32(key);
	uint32_t hash = 0;

	for (uint32_t i = 0; i < size; i++) {
		window = window << CHAR_BIT | key[i + sizeof(hash)];
		for (int bit = 0; bit < CHAR_BIT; bit++)
			if (input[i] >> bit & 1)
				hash ^= window >> (bit + 1);
	}
	return hash;
}

/* NONE unless the packet is hashed on more than its addresses. */
static enum vmxnet3_rss_type flow_type(const struct rss *rss, const struct packet *packet)
{
	if (packet->fragment || packet->l4 + FLOW_ID_SIZE > packet->length)
		return VMXNET3_RCD_RSS_TYPE_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(flow_kinds); i++) {
		const struct flow_kind *kind = &flow_kinds[i];

		if (kind->version == packet->version && kind->protocol == packet->protocol &&
		    (rss->fields & kind->field) && !(kind->also_needs & ~rss->conf.hashType))
			return kind->type;
	}
	return VMXNET3_RCD_RSS_TYPE_NONE;
}

static enum vmxnet3_rss_type address_type(const struct rss *rss, const struct packet *packet)
{
	if (packet->version == 4 && (rss->conf.hashType & UPT1_RSS_HASH_TYPE_IPV4))
		return VMXNET3_RCD_RSS_TYPE_IPV4;
	if (packet->version == 6 && (rss->conf.hashType & UPT1_RSS_HASH_TYPE_IPV6))
		return VMXNET3_RCD_RSS_TYPE_IPV6;
	return VMXNET3_RCD_RSS_TYPE_NONE;
}

struct rss_verdict rss_classify(const struct nic *nic, const struct packet *packet)
{
	const struct rss *rss = &nic->rss;
	enum vmxnet3_rss_type flow = flow_type(rss, packet);
	struct rss_verdict verdict = { .type = flow ?: address_type(rss, packet) };
	uint8_t input[2 * sizeof(struct in6_addr) + FLOW_ID_SIZE];
	uint32_t size = packet->addresses_size;

	if (!nic_has_feature(nic, UPT1_F_RSS) || !verdict.type)
		return (struct rss_verdict){};

	memcpy(input, packet->frame + packet->addresses, size);
	if (flow) {
		memcpy(input + size, packet->frame + packet->l4, FLOW_ID_SIZE);
		size += FLOW_ID_SIZE;
	}
	verdict.hash = toeplitz(rss->conf.hashKey, input, size);
	verdict.queue = rss->conf.indTable[verdict.hash % rss->conf.indTableSize];
	return verdict;
}

void rss_describe_fields(json_object *object, struct nic *nic)
{
	put_number(object, "fields", nic->rss.fields);
}

void rss_describe(json_object *object, struct nic *nic)
{
	const struct UPT1_RSSConf *conf = &nic->rss.conf;
	json_object *table = put_array(object, "table");

	for (int i = 0; i < conf->indTableSize; i++)
		append_number(table, conf->indTable[i]);
	put_number(object, "hashType", conf->hashType);
	put_bytes(object, "key", conf->hashKey, conf->hashKeySize);
	rss_describe_fields(object, nic);
}
