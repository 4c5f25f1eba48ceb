// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Works on a receive queue whose depth or content the script cannot know: the two stacks grant
 * different depths, and a race leaves an SRQ with any number of receives. So nothing that is
 * recorded here is a count. The messages are empty.
 */

#include <sys/param.h>

#include "actions.h"
#include "process.h"

#define RUN_LENGTH 32

/* Posts numbered receives to @qp until it has room for only @spare more. */
void play_fill(const struct step *step)
{
	int wanted = self.granted[step->arg.qp].max_recv_wr - step->arg.spare;
	int *nfilled = &board->qps[step->arg.qp].nfilled;
	struct ibv_recv_wr wrs[RUN_LENGTH], *bad_wr;

	while (*nfilled < wanted) {
		int count = MIN(RUN_LENGTH, wanted - *nfilled);

		for (int i = 0; i < count; i++)
			wrs[i] = (struct ibv_recv_wr){ .wr_id = (*nfilled)++, .next = &wrs[i + 1] };
		wrs[count - 1].next = NULL;
		CHECK_EQ(ibv_post_recv(self.qps[step->arg.qp], wrs, &bad_wr), 0);
	}
}

/* Posts to @srq until it is full, or has taken @count. */
void play_top_up(const struct step *step)
{
	struct ibv_recv_wr wr = { .wr_id = WR_ID_RECEIVE }, *bad_wr;
	int err = 0;

	for (int i = 0; i < step->arg.count && !err; i++)
		err = ibv_post_srq_recv(self.srqs[step->arg.srq], &wr, &bad_wr);
	CHECK(!err || err == ENOMEM);
}

/* Sends a message for each receive that @peer was filled with. Only the last is solicited. */
void play_stream(const struct step *step)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND }, *bad_wr;
	int count = board->qps[step->arg.peer].nfilled;
	struct ibv_qp *qp = self.qps[step->arg.qp];
	struct ibv_wc wc;

	for (int sent = 1; sent <= count; sent++) {
		bool ends_run = sent % RUN_LENGTH == 0 || sent == count;

		wr.send_flags = (ends_run ? IBV_SEND_SIGNALED : 0) |
				(sent == count ? IBV_SEND_SOLICITED : 0);
		CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
		if (ends_run) {
			poll_some(qp->send_cq, 1, &wc);
			CHECK_EQ(wc.status, IBV_WC_SUCCESS);
			board->progress[step->index] = sent;
		}
	}
}

/* Takes what the CQ has, which must be the next receives in order, and notes their statuses. */
static void take_receives(struct ibv_cq *cq, atomic_int *ntaken, uint32_t *statuses)
{
	struct ibv_wc wcs[RUN_LENGTH];
	int count;

	while ((count = ibv_poll_cq(cq, RUN_LENGTH, wcs))) {
		CHECK(count > 0);
		for (int i = 0; i < count; i++) {
			CHECK_EQ(wcs[i].wr_id, (*ntaken)++);
			*statuses |= 1U << wcs[i].status;
		}
	}
}

/*
 * Takes all the receives that @qp was filled with. With @asleep, it polls only after an event, as
 * a program that waits for a solicited message does. Such a program copes with an early event.
 */
void play_collect(const struct step *step)
{
	struct ibv_cq *cq = self.qps[step->arg.qp]->recv_cq;
	atomic_int *ntaken = &board->progress[step->index];
	int nfilled = board->qps[step->arg.qp].nfilled;
	uint32_t statuses = 0;

	while (*ntaken < nfilled) {
		if (step->arg.asleep) {
			CHECK(next_event() == cq);
			CHECK_EQ(ibv_req_notify_cq(cq, 1), 0);
		}
		take_receives(cq, ntaken, &statuses);
	}
	CHECK_EQ(*ntaken, nfilled);
	for (int status = 0; status <= IBV_WC_GENERAL_ERR; status++)
		if (statuses & 1U << status)
			record(step, "all in order, with %s", ibv_wc_status_str(status));
}
