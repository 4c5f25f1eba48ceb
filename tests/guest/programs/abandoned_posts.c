// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A child posts a burst of writes to its parent, and leaves their doorbell waiting in some way. */

#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "lib/loopback.h"
#include "lib/notes.h"
#include "lib/stopped_clock.h"

#define BURST 40

static struct endpoint self;

static void write_burst(void)
{
	stop_clock();
	for (int i = 0; i < BURST; i++) {
		struct ibv_sge sge = endpoint_sge(&self, i, 1);
		struct ibv_send_wr *bad_wr, wr = {
			.sg_list = &sge,
			.num_sge = 1,
			.opcode = IBV_WR_RDMA_WRITE,
			.wr.rdma = { self.remote.buffer + i, self.remote.rkey },
		};

		self.buffer[i] = i + 1;
		CHECK_EQ(ibv_post_send(self.qp, &wr, &bad_wr), 0);
	}
}

/* These leave it to the timer. */

static void stop(void)
{
	write_burst();
	raise(SIGSTOP);
}

static void spin_in_real_time(void)
{
	CHECK(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 99 }));
	write_burst();
	await_notes(map_notes(self.context));
	raise(SIGSTOP);
}

/* With the timer kept out of it, these leave it to the context's next command. */

static void write_unwatched_burst(void)
{
	struct pvrdma_backstop_page *page = map_notes(self.context);

	page->is_ticking = true;
	write_burst();
	CHECK_EQ(count_notes(page), 1);
	/* The mapping would keep the context open. */
	CHECK(!munmap(page, sizeof(*page)));
}

static void die(void)
{
	write_unwatched_burst();
	raise(SIGKILL);
}

static void execute(void)
{
	write_unwatched_burst();
	execlp("true", "true", NULL);
}

static void close_device(void)
{
	write_unwatched_burst();
	CHECK_EQ(ibv_close_device(self.context), 0);
	raise(SIGSTOP);
}

static void deregister(void)
{
	write_unwatched_burst();
	CHECK_EQ(ibv_dereg_mr(self.mr), 0);
	raise(SIGSTOP);
}

static void fail_qp(void)
{
	struct ibv_qp_attr attr = { .qp_state = IBV_QPS_ERR };

	write_unwatched_burst();
	CHECK_EQ(ibv_modify_qp(self.qp, &attr, IBV_QP_STATE), 0);
	raise(SIGSTOP);
}

static void allocate(void)
{
	write_unwatched_burst();
	MUST(ibv_alloc_pd(self.context));
	raise(SIGSTOP);
}

static void await_burst(void)
{
	time_t deadline = time(NULL) + NOTES_TIMEOUT_S;

	for (int i = 0; i < BURST; i++) {
		while (__atomic_load_n(&self.buffer[i], __ATOMIC_ACQUIRE) != i + 1) {
			CHECK(time(NULL) < deadline);
			usleep(1000);
		}
	}
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "stop", stop },
		{ "spin_in_real_time", spin_in_real_time },
		{ "die", die },
		{ "execute", execute },
		{ "close_device", close_device },
		{ "deregister", deregister },
		{ "fail_qp", fail_qp },
		{ "allocate", allocate },
		{},
	};
	int sockets[2], status;
	pid_t child;

	CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, sockets));
	child = fork();
	CHECK(child >= 0);
	self = endpoint_open(IBV_QPT_RC, 2 * BURST, 1, BURST);
	endpoint_connect_peer(&self, &(struct peer){ .socket = sockets[!child] });
	if (!child) {
		CHECK(!prctl(PR_SET_PDEATHSIG, SIGKILL));
		run_case(argc, argv, cases);
		return 1;
	}

	CHECK_EQ(waitpid(child, &status, WUNTRACED), child);
	CHECK(!WIFEXITED(status) || !WEXITSTATUS(status));
	await_burst();
	if (WIFSTOPPED(status))
		CHECK(!kill(child, SIGKILL) && wait(NULL) == child);
	endpoint_close(&self);
	return 0;
}
