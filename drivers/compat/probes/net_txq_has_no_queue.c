// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <net/sch_generic.h>

bool probe(const struct netdev_queue *txq)
{
	return qdisc_txq_has_no_queue(txq);
}
