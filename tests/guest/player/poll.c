// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Polls CQs, and records the completions of each work queue. Verbs promises no order between
 * queues, so the transcript has none.
 */

#include <sys/param.h>
#include <unistd.h>

#include "actions.h"
#include "process.h"

#define MAX_GATHERED 2048
#define EAGER_POLLS 16
#define POLL_PAUSE_US 100

/* The stock provider also passes on flags that only the device defines. */
#define VERBS_WC_FLAGS (IBV_WC_GRH | IBV_WC_WITH_IMM | IBV_WC_WITH_INV)

/* What the completions on one line of the transcript have in common. Undefined fields are 0. */
struct kind {
	int qp, is_receive, status, opcode, length, flags, source_qp;
};

static struct ibv_wc gathered[MAX_GATHERED];
static atomic_int ngathered;

static struct kind kind_of(const struct ibv_wc *wc)
{
	struct kind kind = {
		.qp = board_find_qp(wc->qp_num),
		.is_receive = !!(wc->wr_id & WR_ID_RECEIVE),
		.status = wc->status,
	};

	if (wc->status != IBV_WC_SUCCESS)
		return kind;
	kind.opcode = wc->opcode;
	kind.length = wc->byte_len;
	kind.flags = wc->wc_flags & VERBS_WC_FLAGS;
	if (wc->wc_flags & IBV_WC_GRH)
		kind.source_qp = board_find_qp(wc->src_qp);
	return kind;
}

static uint32_t add_to_checksum(uint32_t sum, const struct ibv_wc *wc)
{
	uint32_t offset = wc->wr_id;

	sum = checksum(sum, &wc->wr_id, sizeof(wc->wr_id));
	if (wc->status != IBV_WC_SUCCESS)
		return sum;
	if (wc->wc_flags & IBV_WC_WITH_IMM)
		sum = checksum(sum, &wc->imm_data, sizeof(wc->imm_data));
	if (wc->opcode == IBV_WC_RECV_RDMA_WITH_IMM)
		return sum;
	CHECK((size_t)offset + wc->byte_len <= self.mr->length);
	return checksum(sum, self.memory + offset, wc->byte_len);
}

static int id_of(const struct ibv_wc *wc)
{
	return (wc->wr_id & ~WR_ID_RECEIVE) >> WR_ID_SHIFT;
}

struct entry {
	const struct ibv_wc *wc;
	struct kind kind;
	int rank; /* within its queue */
};

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->kind.qp - b->kind.qp			       ?:
		       a->kind.is_receive - b->kind.is_receive ?:
								 a->rank - b->rank;
}

/* Records the entries from @first on that are of its kind, and returns the one after them. */
static const struct entry *record_run(const struct step *step, const struct entry *first,
				      const struct entry *end)
{
	const struct kind *kind = &first->kind;
	const struct entry *entry;
	uint32_t sum = 0;

	for (entry = first; entry < end && !memcmp(&entry->kind, kind, sizeof(*kind)); entry++)
		sum = add_to_checksum(sum, entry->wc);
	record(step, "qp %d %s: %td, ids %d-%d, %s, opcode %d, %d bytes, flags %d, from %d, %08x",
	       kind->qp, kind->is_receive ? "receives" : "sends", entry - first, id_of(first->wc),
	       id_of(entry[-1].wc), ibv_wc_status_str(kind->status), kind->opcode, kind->length,
	       kind->flags, kind->source_qp, sum);
	return entry;
}

static void record_completions(const struct step *step, const struct ibv_wc *wcs, int count,
			       bool by_id)
{
	struct entry entries[count + 1];

	for (int i = 0; i < count; i++)
		entries[i] = (struct entry){ &wcs[i], kind_of(&wcs[i]),
					     by_id ? id_of(&wcs[i]) : i };
	qsort(entries, count, sizeof(*entries), compare_entries);
	for (const struct entry *entry = entries; entry < entries + count;)
		entry = record_run(step, entry, entries + count);
}

/* It soon starts to sleep between polls, since the guests share their cores with the device. */
int poll_some(struct ibv_cq *cq, int most, struct ibv_wc *wcs)
{
	int count;

	for (int polls = 1; !(count = ibv_poll_cq(cq, most, wcs)); polls++)
		if (polls > EAGER_POLLS)
			usleep(POLL_PAUSE_US);
	CHECK(count > 0 && count <= most);
	return count;
}

static void poll_exactly(const struct step *step, struct ibv_wc *wcs)
{
	const struct arguments *arg = &step->arg;

	for (int count = 0; count < arg->count; board->progress[step->index] = count)
		count += poll_some(self.cqs[arg->cq], MIN(arg->batch, arg->count - count),
				   wcs + count);
}

/* Takes @count completions, asking for at most @batch at a time. */
void play_poll(const struct step *step)
{
	struct ibv_wc wcs[step->arg.count];

	poll_exactly(step, wcs);
	record_completions(step, wcs, step->arg.count, false);
}

/* One call, for @batch. */
void play_poll_once(const struct step *step)
{
	struct ibv_wc wcs[step->arg.batch];
	int count = ibv_poll_cq(self.cqs[step->arg.cq], step->arg.batch, wcs);

	record(step, "returned %d", count);
	record_completions(step, wcs, MAX(count, 0), false);
}

/* Like "poll", for threads that race: which of them gets which completion is not recorded. */
void play_gather(const struct step *step)
{
	int start = atomic_fetch_add(&ngathered, step->arg.count);

	CHECK(start + step->arg.count <= MAX_GATHERED);
	poll_exactly(step, gathered + start);
}

/* Records all that was gathered, in the order of the WRs' numbers. */
void play_tally(const struct step *step)
{
	record_completions(step, gathered, atomic_exchange(&ngathered, 0), true);
}
