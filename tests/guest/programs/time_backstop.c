// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints, as JSON, how long an abandoned batch waits while its process spins, and while it is
 * stopped. */

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/loopback.h"
#include "lib/notes.h"
#include "lib/timing.h"

#define SAMPLES 200
#define SETTLE_US 20000 /* for the timer to stop */

/* Shared with the parent, which watches the writes land. */
static struct trial {
	uint64_t words[2 * TIMING_BURST];
	_Atomic double abandoned_us; /* 0 until a burst has left a note */
} *trial;

/* In a new context, since one that has been late stops batching. Returns whether a note was left.
 */
static bool abandon_a_burst(bool stops)
{
	struct endpoint self = loopback_open(IBV_QPT_RC, 1), shared = self;
	struct pvrdma_backstop_page *page = map_notes(self.context);
	bool has_note;

	shared.buffer = (uint8_t *)trial->words;
	shared.mr = MUST(ibv_reg_mr(self.pd, trial->words, sizeof(trial->words), ENDPOINT_ACCESS));
	usleep(SETTLE_US);
	for (int word = 0; word < TIMING_BURST; word++)
		timing_post(&shared, self.qp, IBV_WR_RDMA_WRITE, word, false);
	has_note = count_notes(page);
	if (has_note) {
		trial->abandoned_us = now_us();
		if (stops)
			raise(SIGSTOP);
		while (trial->abandoned_us)
			;
	}

	CHECK(!munmap(page, sizeof(*page)) && !ibv_dereg_mr(shared.mr));
	endpoint_close(&self);
	return has_note;
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void measure(const char *name, bool stops)
{
	const struct endpoint watcher = { .buffer = (uint8_t *)trial->words };
	double delays_us[SAMPLES];
	pid_t child = fork();
	int status;

	CHECK(child >= 0);
	if (!child) {
		for (int nsamples = 0; nsamples < SAMPLES;)
			nsamples += abandon_a_burst(stops);
		_exit(0);
	}

	for (int i = 0; i < SAMPLES; i++) {
		while (!trial->abandoned_us)
			;
		timing_spin(&watcher, TIMING_BURST - 1);
		delays_us[i] = now_us() - trial->abandoned_us;
		trial->abandoned_us = 0;
		CHECK(!stops ||
		      (waitpid(child, NULL, WUNTRACED) == child && !kill(child, SIGCONT)));
	}
	CHECK(waitpid(child, &status, 0) == child && !status);

	qsort(delays_us, SAMPLES, sizeof(delays_us[0]), compare);
	printf("\"%s\": {\"median_us\": %.0f, \"99th_percentile_us\": %.0f}", name,
	       delays_us[SAMPLES / 2], delays_us[SAMPLES * 99 / 100]);
}

int main(void)
{
	trial = mmap(NULL, sizeof(*trial), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	CHECK(trial != MAP_FAILED);
	printf("{");
	measure("spinning", false);
	printf(", ");
	measure("stopped", true);
	printf("}\n");
	return 0;
}
