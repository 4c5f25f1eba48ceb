// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <net/page_pool/types.h>

void probe(struct page_pool_params *params, struct napi_struct *napi, struct net_device *netdev)
{
	params->napi = napi;
	params->netdev = netdev;
}
