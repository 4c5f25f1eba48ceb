// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "orders.h"

struct standing_order {
	struct terms *order;
	size_t size;
	bool has_struck;

	TAILQ_ENTRY(standing_order) link;
};

void orders_init(struct orders *orders)
{
	TAILQ_INIT(&orders->list);
}

void orders_add(struct orders *orders, const struct terms *order, size_t size)
{
	struct standing_order *standing = zalloc(1, sizeof(*standing));

	standing->order = memcpy(zalloc(1, size), order, size);
	standing->size = size;
	TAILQ_INSERT_TAIL(&orders->list, standing, link);
}

static void withdraw(struct orders *orders, struct standing_order *standing)
{
	TAILQ_REMOVE(&orders->list, standing, link);
	free(standing->order);
	free(standing);
}

bool orders_strike(struct orders *orders, uint32_t kind, order_test *applies, const void *occasion,
		   struct terms *struck)
{
	struct standing_order *standing;

	TAILQ_FOREACH(standing, &orders->list, link) {
		struct terms *order = standing->order;

		if (order->kind != kind || !applies(order, occasion))
			continue;
		if (order->skip) {
			order->skip--;
			continue;
		}

		memcpy(struck, order, standing->size);
		standing->has_struck = true;
		if (order->count && !--order->count)
			withdraw(orders, standing);
		orders->strikes++;
		return true;
	}
	return false;
}

void orders_list_unspent(const struct orders *orders, const char *const *kind_names,
			 json_object *names)
{
	const struct standing_order *standing;

	/* An order with a count is withdrawn by its last strike. */
	TAILQ_FOREACH(standing, &orders->list, link)
		if (standing->order->count || !standing->has_struck)
			append_string(names, kind_names[standing->order->kind]);
}

void orders_withdraw(struct orders *orders)
{
	while (!TAILQ_EMPTY(&orders->list))
		withdraw(orders, TAILQ_FIRST(&orders->list));
}
