// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints, as JSON, how long an abandoned batch waits while its process spins or is stopped. */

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

/* A stopped process shares this with its parent, which watches the writes land. */
static struct trial {
	uint64_t words[2 * TIMING_BURST];
	double abandoned_us;
} *trial;

static double delays_us[SAMPLES];

static double await_last_write(void)
{
	timing_spin(&(struct endpoint){ .buffer = (uint8_t *)trial->words }, TIMING_BURST - 1);
	return now_us() - trial->abandoned_us;
}

static void spin(int sample)
{
	delays_us[sample] = await_last_write();
}

static void stop(int sample __attribute__((unused)))
{
	raise(SIGSTOP);
}

/* Each in a new context, since one that has been late stops batching. */
static void abandon_bursts(void (*abandon)(int sample))
{
	for (int sample = 0; sample < SAMPLES;) {
		struct endpoint self = loopback_open(IBV_QPT_RC, 1), shared = self;
		struct pvrdma_backstop_page *page = map_notes(self.context);

		shared.buffer = (uint8_t *)trial->words;
		shared.mr = MUST(
			ibv_reg_mr(self.pd, trial->words, sizeof(trial->words), ENDPOINT_ACCESS));
		usleep(SETTLE_US);
		for (int word = 0; word < TIMING_BURST; word++)
			timing_post(&shared, self.qp, IBV_WR_RDMA_WRITE, word, false);

		/* Posts that were too slow to form a burst have all rung. */
		if (count_notes(page)) {
			trial->abandoned_us = now_us();
			abandon(sample++);
		}
		CHECK(!munmap(page, sizeof(*page)) && !ibv_dereg_mr(shared.mr));
		endpoint_close(&self);
	}
}

static void watch_stopped_child(void)
{
	pid_t child = fork();
	int status;

	CHECK(child >= 0);
	if (!child) {
		abandon_bursts(stop);
		_exit(0);
	}
	for (int sample = 0; sample < SAMPLES; sample++) {
		CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
		delays_us[sample] = await_last_write();
		CHECK(!kill(child, SIGCONT));
	}
	CHECK(waitpid(child, &status, 0) == child && !status);
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void print_delays(const char *name)
{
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
	abandon_bursts(spin);
	print_delays("spinning");
	printf(", ");
	watch_stopped_child();
	print_delays("stopped");
	printf("}\n");
	return 0;
}
