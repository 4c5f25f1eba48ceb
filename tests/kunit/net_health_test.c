// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* When restarts count as futile, and when that leads to a hand-over. */

#include <kunit/test.h>

#include "net/health.h"

static struct pvrdma_health health;

static int health_init(struct kunit *test)
{
	/* The clock wraps within each case. */
	health = (struct pvrdma_health){ .started_at = -2UL * HZ };
	return 0;
}

/*
 * Simulates one run: it lasts for the given time, completes the given number of packets, and ends
 * in a recovery.
 */
static bool gives_up_after(u32 seconds, u32 completed)
{
	unsigned long now = health.started_at + seconds * HZ;
	bool gives_up = pvrdma_health_record_recovery(&health, completed, now);

	health.started_at = now;
	return gives_up;
}

static void expect_patience(struct kunit *test, u32 nruns, u32 seconds, u32 completed)
{
	for (u32 i = 0; i < nruns; i++)
		KUNIT_ASSERT_FALSE(test, gives_up_after(seconds, completed));
}

/* On a system without vmxnet3 our driver stays bound, and the count starts again. */
static void every_third_futile_recovery_gives_up(struct kunit *test)
{
	for (int round = 0; round < 2; round++) {
		expect_patience(test, 2, 1, 0);
		KUNIT_EXPECT_TRUE(test, gives_up_after(1, 0));
	}
}

static void progress_clears_the_count(struct kunit *test)
{
	for (int round = 0; round < 10; round++) {
		expect_patience(test, 2, 1, 0);
		expect_patience(test, 1, 1, 64);
	}
}

static void a_few_packets_are_progress_only_in_a_long_run(struct kunit *test)
{
	expect_patience(test, 10, 30, 1);
	expect_patience(test, 1, 29, 63);
	expect_patience(test, 1, 1000, 0);
	KUNIT_EXPECT_TRUE(test, gives_up_after(29, 63));
}

static void a_function_that_has_worked_outwaits_a_stall_of_a_minute(struct kunit *test)
{
	health.has_worked = true;
	expect_patience(test, 60, 1, 0);
	expect_patience(test, 1, 1, 64);

	expect_patience(test, 60, 1, 0);
	KUNIT_EXPECT_TRUE(test, gives_up_after(1, 0));
}

static struct kunit_case cases[] = {
	KUNIT_CASE(every_third_futile_recovery_gives_up),
	KUNIT_CASE(progress_clears_the_count),
	KUNIT_CASE(a_few_packets_are_progress_only_in_a_long_run),
	KUNIT_CASE(a_function_that_has_worked_outwaits_a_stall_of_a_minute),
	{},
};

static struct kunit_suite suite = {
	.name = "pvrdma_net_health",
	.init = health_init,
	.test_cases = cases,
};
kunit_test_suite(suite);
