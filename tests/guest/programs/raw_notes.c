// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Writes the backstop's page by itself, with notes that no provider would. */

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/loopback.h"
#include "lib/notes.h"

#define MAX_WATCHED 128

static struct endpoint self;
static struct pvrdma_backstop_page *page;

/* The default device's QP numbers are its handles. */
static uint64_t note_for(const struct ibv_qp *qp)
{
	return pvrdma_note_for(PVRDMA_NOTE_SQ, qp->qp_num);
}

static void fill(struct pvrdma_backstop_page *target, uint64_t note)
{
	for (int slot = 0; slot < PVRDMA_BACKSTOP_SLOTS; slot++)
		__atomic_store_n(&target->slots[slot].note, note, __ATOMIC_SEQ_CST);
}

static void run_timer_until_it_stops(void)
{
	CHECK_EQ(start_backstop(self.context), 0);
	while (__atomic_load_n(&page->is_ticking, __ATOMIC_SEQ_CST))
		usleep(1000);
	CHECK_EQ(count_notes(page), 0);
}

/* Only the timer rings, since no command comes until the page is clear. */
static void own_queue(void)
{
	fill(page, note_for(self.qp));
	run_timer_until_it_stops();
}

/* Another context's QP, the kernel's GSI QP, and queues that do not exist. */
static void other_queues(void)
{
	struct endpoint victim = loopback_open(IBV_QPT_RC, 1);
	const uint64_t notes[] = {
		note_for(victim.qp),
		pvrdma_note_for(PVRDMA_NOTE_RQ, victim.qp->qp_num),
		pvrdma_note_for(PVRDMA_NOTE_SQ, 1),
		pvrdma_note_for(PVRDMA_NOTE_SRQ, self.qp->qp_num),
		note_for(self.qp) | 0x800000,
		UINT64_MAX,
	};

	for (size_t i = 0; i < ARRAY_SIZE(notes); i++) {
		fill(page, notes[i]);
		qp_state(self.qp);
		CHECK_EQ(count_notes(page), 0);
		fill(page, notes[i]);
		CHECK_EQ(start_backstop(self.context), 0);
		await_notes(page);
	}
	endpoint_close(&victim);
}

/* A context drops out once its page is clear, so a slow guest may need several passes. */
static void many_contexts(void)
{
	static struct pvrdma_backstop_page *pages[MAX_WATCHED + 1];
	static struct ibv_context *contexts[MAX_WATCHED + 1];
	time_t deadline;
	int err = 0;

	for (int i = 0; i <= MAX_WATCHED; i++) {
		contexts[i] = MUST(ibv_open_device(self.context->device));
		pages[i] = map_notes(contexts[i]);
	}
	deadline = time(NULL) + NOTES_TIMEOUT_S;
	while (!err) {
		CHECK(time(NULL) < deadline);
		for (int i = 0; i < MAX_WATCHED; i++) {
			fill(pages[i], UINT64_MAX);
			err = err ?: start_backstop(contexts[i]);
		}
		err = err ?: start_backstop(contexts[MAX_WATCHED]);
	}
	CHECK_EQ(err, EBUSY);
}

/* Keeps the timer ringing while the file "ticking" exists, and says how that ended. */
static void keep_ticking(void)
{
	int err = 0;

	CHECK(creat("ticking", 0600) >= 0);
	while (!err && !access("ticking", F_OK)) {
		page->slots[0].note = note_for(self.qp);
		err = start_backstop(self.context);
		while (count_notes(page) && __atomic_load_n(&page->is_ticking, __ATOMIC_SEQ_CST))
			usleep(100);
	}
	puts(err ? strerrorname_np(err) : "rang to the end");

	/* The provider must get by without the timer, and the driver must not ring again. */
	post_burst(self.qp);
	ibv_close_device(self.context);
	exit(0);
}

static void idle(void)
{
	page->slots[0].note = note_for(self.qp);
	run_timer_until_it_stops();
	CHECK(creat("idle", 0600) >= 0);
	pause();
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "own_queue", own_queue },
		{ "other_queues", other_queues },
		{ "many_contexts", many_contexts },
		{ "keep_ticking", keep_ticking },
		{ "idle", idle },
		{},
	};

	self = loopback_open(IBV_QPT_RC, 1);
	page = map_notes(self.context);
	run_case(argc, argv, cases);
	endpoint_close(&self);
	return 0;
}
