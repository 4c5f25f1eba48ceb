// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Ring arithmetic with the kernel's barriers, and queue sizes, against the datasheet's examples. */

#include <kunit/test.h>

#include "dev/ring.h"

#define NSLOTS 4

static void every_slot_is_usable_across_wraps(struct kunit *test)
{
	struct pvrdma_producer producer;
	struct pvrdma_consumer consumer;
	struct pvrdma_ring shared;

	pvrdma_producer_init(&producer, &shared, NSLOTS);
	pvrdma_consumer_init(&consumer, &shared, NSLOTS);
	for (int lap = 0; lap < 5; lap++) {
		for (int slot = 0; slot < NSLOTS; slot++) {
			KUNIT_ASSERT_EQ(test, pvrdma_producer_peek(&producer), slot);
			pvrdma_producer_stage(&producer);
		}
		KUNIT_ASSERT_EQ(test, pvrdma_producer_peek(&producer), PVRDMA_RING_NO_SLOT);
		KUNIT_ASSERT_EQ(test, pvrdma_consumer_peek(&consumer), PVRDMA_RING_NO_SLOT);
		KUNIT_ASSERT_EQ(test, pvrdma_producer_publish(&producer), NSLOTS);

		for (int slot = 0; slot < NSLOTS; slot++) {
			KUNIT_ASSERT_EQ(test, pvrdma_consumer_peek(&consumer), slot);
			pvrdma_consumer_advance(&consumer);
		}
		pvrdma_consumer_publish(&consumer);
	}
}

static void impossible_indices_are_errors(struct kunit *test)
{
	static const u32 bad[] = { 2 * NSLOTS, U32_MAX, NSLOTS + 1 };

	for (int i = 0; i < ARRAY_SIZE(bad); i++) {
		struct pvrdma_producer producer;
		struct pvrdma_consumer consumer;
		struct pvrdma_ring shared;

		pvrdma_producer_init(&producer, &shared, NSLOTS);
		for (int slot = 0; slot < NSLOTS; slot++)
			pvrdma_producer_stage(&producer);
		pvrdma_producer_publish(&producer);
		pvrdma_consumer_init(&consumer, &shared, NSLOTS);

		shared.cons_head = cpu_to_le32(bad[i]);
		shared.prod_tail = cpu_to_le32(bad[i]);
		KUNIT_EXPECT_EQ(test, pvrdma_producer_peek(&producer), PVRDMA_RING_CORRUPT);
		KUNIT_EXPECT_EQ(test, pvrdma_consumer_peek(&consumer), PVRDMA_RING_CORRUPT);
	}
}

static void sizes_follow_the_datasheet(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, pvrdma_sq_stride(3), 128);
	KUNIT_EXPECT_EQ(test, pvrdma_sq_stride(4), 256);
	KUNIT_EXPECT_EQ(test, pvrdma_rq_stride(1), 32);
	KUNIT_EXPECT_EQ(test, pvrdma_rq_stride(16), 512);
	KUNIT_EXPECT_EQ(test, pvrdma_ring_slots(0), 1);
	KUNIT_EXPECT_EQ(test, pvrdma_ring_slots(129), 256);
	KUNIT_EXPECT_EQ(test, pvrdma_ring_npages(128, pvrdma_sq_stride(2)), 4);
	KUNIT_EXPECT_EQ(test, pvrdma_cq_npages(1), 2);
	KUNIT_EXPECT_EQ(test, pvrdma_srq_npages(512, 1), 9);
}

static struct kunit_case cases[] = { KUNIT_CASE(every_slot_is_usable_across_wraps),
				     KUNIT_CASE(impossible_indices_are_errors),
				     KUNIT_CASE(sizes_follow_the_datasheet),
				     {} };

static struct kunit_suite suite = { .name = "pvrdma_ring", .test_cases = cases };
kunit_test_suite(suite);
