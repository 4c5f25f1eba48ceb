// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints, as JSON, how long an abandoned batch waits, and what the backstop costs when idle. */

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/timing.h"

#define SAMPLES 500
#define IDLE_S 2
#define TID_OFFSET strlen("/proc/self/task/")

/* On a new QP, since one that has been late stops batching. */
static double abandon_a_batch(const struct endpoint *self)
{
	struct ibv_qp *qp = timing_qp(self, self->cq);
	double delay_us;

	timing_connect(self, qp, qp);
	for (int word = 0; word < TIMING_BURST; word++)
		timing_post(self, qp, IBV_WR_RDMA_WRITE, word, false);
	delay_us = -now_us();
	timing_spin(self, TIMING_BURST - 1);
	delay_us += now_us();
	CHECK_EQ(ibv_destroy_qp(qp), 0);
	return delay_us;
}

/* The first field of a thread's schedstat is the nanoseconds for which it has run. */
static double backstop_cpu_us(void)
{
	unsigned long long ns;
	glob_t threads;
	FILE *file;

	CHECK(!glob("/proc/self/task/*/schedstat", 0, NULL, &threads));
	CHECK_EQ(threads.gl_pathc, 2);
	file = MUST(
		fopen(threads.gl_pathv[atoi(threads.gl_pathv[0] + TID_OFFSET) == getpid()], "r"));
	CHECK_EQ(fscanf(file, "%llu", &ns), 1);
	fclose(file);
	globfree(&threads);
	return ns / 1e3;
}

static int compare(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(void)
{
	struct endpoint self = endpoint_open(IBV_QPT_RC, TIMING_DEPTH, 1, 4096);
	double delays_us[SAMPLES], idle_us;

	endpoint_connect(&self, endpoint_address(&self));
	for (int i = 0; i < SAMPLES; i++)
		delays_us[i] = abandon_a_batch(&self);
	qsort(delays_us, SAMPLES, sizeof(delays_us[0]), compare);

	usleep(100000);
	idle_us = -backstop_cpu_us();
	sleep(IDLE_S);
	idle_us += backstop_cpu_us();

	printf("{\"median_delay_us\": %.0f, \"99th_percentile_delay_us\": %.0f, ",
	       delays_us[SAMPLES / 2], delays_us[SAMPLES * 99 / 100]);
	printf("\"worst_delay_us\": %.0f, \"idle_cpu_us_per_s\": %.0f}\n", delays_us[SAMPLES - 1],
	       idle_us / IDLE_S);
	return 0;
}
