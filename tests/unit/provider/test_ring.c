// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ring.h against counters that never wrap. */

#include "index.h"
#include "support.h"

#define MAX_SLOTS 32
#define STEPS 2000

struct producer_model {
	struct pvrdma_ring shared;
	struct pvrdma_producer ring;
	uint32_t nslots, staged, published, consumed;
};

static void producer_stage(struct producer_model *model)
{
	int slot = pvrdma_producer_peek(&model->ring);

	if (model->staged - model->consumed == model->nslots) {
		assert_int_equal(slot, PVRDMA_RING_NO_SLOT);
		return;
	}
	assert_int_equal(slot, model->staged++ % model->nslots);
	pvrdma_producer_stage(&model->ring);
}

static void producer_step(struct producer_model *model)
{
	uint32_t unpublished = model->staged - model->published, count;

	switch (random_below(8)) {
	case 0:
		assert_int_equal(pvrdma_producer_publish(&model->ring), unpublished);
		model->published = model->staged;
		break;
	case 1:
		count = random_below(unpublished + 1);
		pvrdma_producer_unstage(&model->ring, count);
		model->staged -= count;
		break;
	case 2:
		model->consumed += random_below(model->published - model->consumed + 1);
		model->shared.cons_head = htole32(model->consumed % (2 * model->nslots));
		break;
	default:
		producer_stage(model);
	}
	assert_int_equal(le32toh(model->shared.prod_tail), model->published % (2 * model->nslots));
}

static void producer_property(void)
{
	struct producer_model model = { .nslots = 1 << random_below(6) };

	pvrdma_producer_init(&model.ring, &model.shared, model.nslots);
	for (int step = 0; step < STEPS; step++)
		producer_step(&model);
}

static void test_producer_matches_counters(void **state)
{
	run_seeded(200, producer_property);
}

struct consumer_model {
	struct pvrdma_ring shared;
	struct pvrdma_consumer ring;
	struct pvrdma_cqe slots[MAX_SLOTS];
	uint32_t nslots, produced;
	uint32_t queued[MAX_SLOTS], nqueued; /* oldest first */
	uint32_t divisor; /* a purge drops its multiples */
};

static struct pvrdma_cqe *cqe_at(void *model, __u32 slot)
{
	return &((struct consumer_model *)model)->slots[slot];
}

static int drops(void *model, const struct pvrdma_cqe *cqe)
{
	return le64toh(cqe->wr_id) % ((struct consumer_model *)model)->divisor == 0;
}

static void consumer_purge(struct consumer_model *model)
{
	uint32_t nkept = 0;

	model->divisor = 1 + random_below(4);
	pvrdma_consumer_purge(&model->ring, cqe_at, drops, model);
	for (uint32_t i = 0; i < model->nqueued; i++) {
		if (model->queued[i] % model->divisor)
			model->queued[nkept++] = model->queued[i];
	}
	model->nqueued = nkept;
}

static void consumer_take(struct consumer_model *model)
{
	int slot = pvrdma_consumer_peek(&model->ring);

	if (!model->nqueued) {
		assert_int_equal(slot, PVRDMA_RING_NO_SLOT);
		return;
	}
	assert_in_range(slot, 0, model->nslots - 1);
	assert_int_equal(le64toh(model->slots[slot].wr_id), model->queued[0]);
	memmove(model->queued, model->queued + 1, --model->nqueued * sizeof(*model->queued));
	pvrdma_consumer_advance(&model->ring);
	pvrdma_consumer_publish(&model->ring);
}

static void consumer_feed(struct consumer_model *model)
{
	model->slots[model->produced % model->nslots].wr_id = htole64(model->produced);
	model->queued[model->nqueued++] = model->produced++;
	model->shared.prod_tail = htole32(model->produced % (2 * model->nslots));
}

static void consumer_property(void)
{
	struct consumer_model model = { .nslots = 1 << random_below(6) };

	pvrdma_consumer_init(&model.ring, &model.shared, model.nslots);
	for (int step = 0; step < STEPS; step++) {
		unsigned int choice = random_below(32);

		if (!choice)
			consumer_purge(&model);
		else if (choice < 20 && model.nqueued < model.nslots)
			consumer_feed(&model);
		else
			consumer_take(&model);
		assert_int_equal(le32toh(model.shared.cons_head),
				 (model.produced - model.nqueued) % (2 * model.nslots));
	}
}

static void test_consumer_matches_a_list(void **state)
{
	run_seeded(200, consumer_property);
}

static void test_impossible_indices_are_corrupt(void **state)
{
	const uint32_t nslots = 8;

	for (uint32_t index = 0; index < 4 * nslots; index++) {
		struct pvrdma_producer producer;
		struct pvrdma_consumer consumer;
		struct pvrdma_ring shared;

		pvrdma_producer_init(&producer, &shared, nslots);
		for (uint32_t i = 0; i < nslots; i++)
			pvrdma_producer_stage(&producer);
		assert_int_equal(shared.prod_tail, 0);
		pvrdma_producer_publish(&producer);
		shared.cons_head = htole32(index);
		assert_int_equal(pvrdma_producer_peek(&producer) == PVRDMA_RING_CORRUPT,
				 index > nslots);

		pvrdma_consumer_init(&consumer, &shared, nslots);
		shared.prod_tail = htole32(index);
		assert_int_equal(pvrdma_consumer_peek(&consumer) == PVRDMA_RING_CORRUPT,
				 index > nslots);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_producer_matches_counters),
		cmocka_unit_test(test_consumer_matches_a_list),
		cmocka_unit_test(test_impossible_indices_are_corrupt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
