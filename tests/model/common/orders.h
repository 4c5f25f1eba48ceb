/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Orders to misbehave that stand until they have struck often enough. */
#ifndef MODEL_ORDERS_H
#define MODEL_ORDERS_H

#include "fields.h"

/* The start of each kind of function's own order. */
struct terms {
	uint32_t kind;
	uint32_t skip; /* occasions to let pass first */
	uint32_t count; /* 0 for no limit */
};

struct orders {
	TAILQ_HEAD(, standing_order) list;
	uint64_t strikes;
};

typedef bool order_test(const struct terms *order, const void *occasion);

void orders_init(struct orders *orders);
/* Copies the order, which is @size bytes long. */
void orders_add(struct orders *orders, const struct terms *order, size_t size);
/* Whether an order of this kind strikes now. If so, the oldest such is copied to @struck. */
bool orders_strike(struct orders *orders, uint32_t kind, order_test *applies, const void *occasion,
		   struct terms *struck);
/* Adds to @names each order that has yet to do what was ordered. */
void orders_list_unspent(const struct orders *orders, const char *const *kind_names,
			 json_object *names);
void orders_withdraw(struct orders *orders);

#endif
