// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What any single-threaded process may do, between two spells of batched traffic. */

#include <fcntl.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/loopback.h"
#include "lib/notes.h"
#include "lib/stopped_clock.h"

#define NOBODY 65534

static struct endpoint self;
static struct pvrdma_backstop_page *page;

static void burst(void)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_RDMA_WRITE };

	post_burst(self.qp);
	CHECK_EQ(perform(self.qp, wr, endpoint_sge(&self, 0, 0)), IBV_WC_SUCCESS);
}

static void await_idle_timer(void)
{
	while (__atomic_load_n(&page->is_ticking, __ATOMIC_SEQ_CST))
		usleep(1000);
	/* One more tick is due, and a note would keep it going. A later timer expires after it. */
	usleep(10000);
}

static void count_threads(void)
{
	glob_t threads;

	CHECK(!glob("/proc/self/task/*", 0, NULL, &threads));
	CHECK_EQ(threads.gl_pathc, 1);
}

static void exit_last_thread(void)
{
	pthread_exit(NULL);
}

/* The kernel refuses each of these to a process with a second thread. */
static void change_namespaces(void)
{
	int mounts = open("/proc/self/ns/mnt", O_RDONLY);

	CHECK(!unshare(CLONE_THREAD));
	CHECK(mounts >= 0 && !setns(mounts, CLONE_NEWNS));
}

static void drop_root(void)
{
	CHECK(!setgid(NOBODY) && !setuid(NOBODY));
}

static void filter_system_call(int number, uint32_t action)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){ ARRAY_SIZE(filter), filter }));
}

static void refuse_ioctl(void)
{
	filter_system_call(SYS_ioctl, SECCOMP_RET_ERRNO | EPERM);
	post_burst(self.qp);
	CHECK_EQ(count_notes(page), 0);
}

int main(int argc, char **argv)
{
	static const struct test_case cases[] = {
		{ "count_threads", count_threads },
		{ "exit_last_thread", exit_last_thread },
		{ "change_namespaces", change_namespaces },
		{ "drop_root", drop_root },
		{ "refuse_ioctl", refuse_ioctl },
		{},
	};

	self = loopback_open(IBV_QPT_RC, 1);
	page = map_notes(self.context);
	filter_system_call(SYS_clone, SECCOMP_RET_KILL_PROCESS);
	filter_system_call(SYS_clone3, SECCOMP_RET_KILL_PROCESS);
	stop_clock();
	burst();
	await_idle_timer();
	run_case(argc, argv, cases);
	burst();
	return 0;
}
