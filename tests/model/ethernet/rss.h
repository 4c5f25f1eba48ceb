/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The Toeplitz hash, and the receive queue that it selects. */
#ifndef MODEL_ETHERNET_RSS_H
#define MODEL_ETHERNET_RSS_H

#include "common/fields.h"
#include "packet.h"

#define RSS_TCP_FIELDS (VMXNET3_RSS_FIELDS_TCPIP4 | VMXNET3_RSS_FIELDS_TCPIP6)
#define RSS_ALL_FIELDS (2 * VMXNET3_RSS_FIELDS_ESPIP6 - 1)

struct rss {
	struct UPT1_RSSConf conf;
	uint32_t fields;
};

struct rss_verdict {
	enum vmxnet3_rss_type type;
	uint32_t hash;
	uint32_t queue;
};

int rss_load(struct nic *nic);
uint32_t rss_load_table(struct nic *nic);
uint32_t rss_set_fields(struct nic *nic);
uint32_t rss_get_fields(struct nic *nic);

/* What is not hashed goes to queue 0. */
struct rss_verdict rss_classify(const struct nic *nic, const struct packet *packet);

void rss_describe_fields(json_object *object, struct nic *nic);
void rss_describe(json_object *object, struct nic *nic);

#endif
