// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The list of trials, and running it on two sides. In loopback a child process is the target. */

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "diagnose.h"
#include "trial.h"

/* No trial starts after this, so that even one whose waits all expire ends within the minute. */
#define LAST_START_SECONDS 45
#define ANSWER_SECONDS (3 * WAIT_SECONDS)

struct entry {
	const char *name;
	bool (*run)(struct trial *trial);
	int argument;
	bool alone; /* it needs no other side */
};

static const struct entry entries[] = {
	{ "send", try_opcode, .argument = IBV_WR_SEND },
	{ "send_imm", try_opcode, .argument = IBV_WR_SEND_WITH_IMM },
	{ "write", try_opcode, .argument = IBV_WR_RDMA_WRITE },
	{ "write_imm", try_opcode, .argument = IBV_WR_RDMA_WRITE_WITH_IMM },
	{ "read", try_opcode, .argument = IBV_WR_RDMA_READ },
	{ "compare_swap", try_atomic, .argument = IBV_WR_ATOMIC_CMP_AND_SWP },
	{ "fetch_add", try_atomic, .argument = IBV_WR_ATOMIC_FETCH_AND_ADD },
	{ "inline_send", .run = try_inline },
	{ "ud_send", try_datagram, .argument = IBV_WR_SEND },
	{ "ud_send_imm", try_datagram, .argument = IBV_WR_SEND_WITH_IMM },
	{ "completion_event", .run = try_completion_event },
	{ "solicited_event", try_completion_event, .argument = IBV_SEND_SOLICITED },
	{ "srq", .run = try_srq },
	{ "srq_limit_event", .run = try_srq_limit_event },
	{ "flush", .run = try_flush },
	{ "max_qp_wr", try_depth, .argument = false },
	{ "max_srq_wr", try_depth, .argument = true },
	{ "max_sge", try_sges, .argument = false },
	{ "max_srq_sge", try_sges, .argument = true },
	{ "max_sge_rd", .run = try_read_sges },
	{ "max_qp_rd_atom", .run = try_read_depth },
	{ "max_cqe", try_cq_size, .alone = true },
	{ "max_mr_size", try_region_size, .alone = true },
	{ "max_pd", try_count, OBJECT_PD, .alone = true },
	{ "max_mr", try_count, OBJECT_MR, .alone = true },
	{ "max_cq", try_count, OBJECT_CQ, .alone = true },
	{ "max_qp", try_count, OBJECT_QP, .alone = true },
	{ "max_srq", try_count, OBJECT_SRQ, .alone = true },
	{ "max_ah", try_count, OBJECT_AH, .alone = true },
	{ "rate_unbatched", try_rate, .argument = false },
	{ "rate_batched", try_rate, .argument = true },
	{ "latency_unbatched", try_latency, .argument = false },
	{ "latency_batched", try_latency, .argument = true },
};

static void add_result(struct results *results, const char *name, enum outcome outcome,
		       const char *detail)
{
	*APPEND(results->all) = (struct result){ name, outcome, text("%s", detail) };
}

static struct verdict run_trial(struct side *side, const struct entry *entry, double last_start)
{
	struct trial trial = {
		.side = side,
		.limits = &side->adapter->limits,
		.initiator = side->initiator,
		.argument = entry->argument,
	};

	if (seconds_now() > last_start)
		trial_fail(&trial, "earlier trials left it no time");
	else if (!entry->alone || side->initiator || !side->loopback)
		entry->run(&trial);

	/* The first shows that the other side is done with our QP; the second, how closing went. */
	trial_agree_verdict(&trial);
	endpoint_close(&trial);
	trial_agree_verdict(&trial);
	return trial.ours;
}

static void run_trials(struct side *side, struct results *results)
{
	double last_start = seconds_now() + LAST_START_SECONDS;
	struct timeval patience = { .tv_sec = ANSWER_SECONDS };

	setsockopt(side->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	for (size_t i = 0; i < ARRAY_SIZE(entries) && !side->cut_off; i++) {
		struct verdict verdict = run_trial(side, &entries[i], last_start);

		add_result(results, entries[i].name, verdict.outcome, verdict.detail);
	}
}

static bool may_test(const struct adapter *adapter, const struct selftest_plan *plan)
{
	return adapter_is_ready(adapter) && (!plan->device || equal(adapter->device, plan->device));
}

/* Without a GID, takes the first adapter that will do. */
static bool choose_adapter(struct side *side, const struct machine *machine,
			   const struct selftest_plan *plan, const union ibv_gid *gid)
{
	for (size_t i = 0; i < machine->adapters.count; i++) {
		const struct adapter *adapter = &machine->adapters.at[i];

		if (!may_test(adapter, plan))
			continue;
		side->adapter = adapter;
		side->gid_index = gid ? adapter_gid_index(adapter, gid) : adapter->gid.index;
		if (side->gid_index >= 0)
			return true;
	}
	return false;
}

static void run_in_loopback(struct side *side, struct results *results)
{
	int sockets[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets))
		err(EXIT_TROUBLE, "socketpair");
	child = fork();
	if (child < 0)
		err(EXIT_TROUBLE, "fork");

	side->loopback = true;
	side->initiator = child;
	side->socket = sockets[side->initiator];
	close(sockets[!side->initiator]);
	run_trials(side, results);
	close(side->socket);
	if (!child)
		_exit(EXIT_READY);

	if (side->cut_off)
		kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static void run_with_peer(struct side *side, const struct machine *machine,
			  const struct selftest_plan *plan, struct results *results)
{
	union ibv_gid gid;

	side->initiator = !plan->listen;
	side->socket = peer_connect(plan, &gid);
	if (side->socket < 0) {
		add_result(results, "start", OUTCOME_FAILED, "no TCP connection to the peer");
		return;
	}

	if (choose_adapter(side, machine, plan, &gid))
		run_trials(side, results);
	else
		add_result(results, "start", OUTCOME_FAILED,
			   "the connection to the peer is not over the adapter");
	close(side->socket);
}

struct results *selftest_run(const struct machine *machine, const struct selftest_plan *plan)
{
	struct results *results = must_have(calloc(1, sizeof(*results)));
	struct side side = { .memlock = &machine->memlock };

	results->mode = !plan->address ? "loopback" : plan->listen ? "target" : "initiator";
	if (!choose_adapter(&side, machine, plan, NULL))
		add_result(results, "start", OUTCOME_FAILED,
			   plan->device ? "no ready device has that name" : "no device is ready");
	else if (plan->address)
		run_with_peer(&side, machine, plan, results);
	else
		run_in_loopback(&side, results);
	return results;
}

size_t results_count(const struct results *results, enum outcome outcome)
{
	size_t count = 0;

	for (size_t i = 0; i < results->all.count; i++)
		count += results->all.at[i].outcome == outcome;
	return count;
}

/* A self-test that could try nothing has shown nothing. */
bool results_passed(const struct results *results)
{
	return results_count(results, OUTCOME_PASSED) && !results_count(results, OUTCOME_FAILED);
}

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = {
		[OUTCOME_PASSED] = "passed",
		[OUTCOME_NOT_TRIED] = "not tried",
		[OUTCOME_FAILED] = "FAILED",
	};

	return names[outcome];
}
