// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Polls CQs: docs/abi/pvrdma-device.md, 17.1.
 *
 * A short poll promises that the CQ is empty. So when the ring has too few CQEs, a poll first rings
 * the waiting doorbells that the application may be waiting for. It then rings POLL for the
 * completions that the host may hold, unless no WR is outstanding or the watch (watch.h) lets it
 * skip that. If the CQ is lost, it flushes WRs instead (flush.c).
 */

#include "cq_ring.h"
#include "flush.h"
#include "refill.h"

/**
 * struct pvrdma_poll - one call of ibv_poll_cq(), on one part of a CQ
 * @cq: the part, whose lock the call holds except while it rings POLL or a waiting doorbell
 * @wc: the work completions to fill
 * @nentries: the length of @wc
 * @count: how many entries of @wc have been filled
 */
struct pvrdma_poll {
	struct pvrdma_cq *cq;
	struct ibv_wc *wc;
	int nentries;
	int count;
};

/* Fills the entries from the ring. Returns ENOENT if it has too few, and EIO if it is corrupt. */
static int pvrdma_poll_ring(struct pvrdma_poll *poll)
{
	int count = poll->count, err;

	if (count == poll->nentries - 1 && pvrdma_cq_take_plain(poll->cq, &poll->wc[count])) {
		poll->count++;
		return 0;
	}
	if (pvrdma_consumer_peek(&poll->cq->ring) == PVRDMA_RING_NO_SLOT)
		return ENOENT;
	err = pvrdma_cq_take(poll->cq, poll->wc, &count, poll->nentries);
	poll->count = count;
	return err;
}

/* Whether a CQE has come since the last POLL, with no POLL under way. The ring must be empty. */
static bool pvrdma_cq_had_unasked_cqe(struct pvrdma_cq *cq)
{
	return cq->ring.head != atomic_load_explicit(&cq->fetched_tail, memory_order_relaxed) &&
	       !cq->watch.nfetching;
}

/* Starts or stops the watch as need be, and returns whether it is on. The ring must be empty. */
static bool pvrdma_cq_update_watch(struct pvrdma_cq *cq)
{
	struct pvrdma_watch *watch = &cq->watch;
	uint32_t nchanges;

	if (!watch->is_on && !pvrdma_cq_had_unasked_cqe(cq))
		return false;
	if (watch->backoff_fetches || !atomic_load(&cq->growth.base->may_watch)) {
		pvrdma_watch_stop(watch);
		return false;
	}

	nchanges = atomic_load(&pvrdma_cq_context(cq)->nchanges);
	if (!watch->is_on)
		pvrdma_watch_start(watch);
	else if (nchanges != cq->nchanges)
		pvrdma_watch_forget(watch);
	cq->nchanges = nchanges;
	return true;
}

/*
 * If the ring is still empty, reports that to the watch. Returns whether POLL may be skipped. The
 * caller has already read the clock, so a ring that is empty now was also empty at @now_ns.
 */
static bool pvrdma_cq_report_empty_poll(struct pvrdma_cq *cq, uint64_t now_ns)
{
	return pvrdma_consumer_peek(&cq->ring) == PVRDMA_RING_NO_SLOT &&
	       pvrdma_watch_on_empty_poll(&cq->watch, &cq->outstanding, now_ns);
}

static void pvrdma_cq_ring_poll_unlocked(struct pvrdma_cq *cq)
{
	cq->watch.nfetching++;
	pvrdma_unlock(&cq->lock);
	pvrdma_cq_ring(cq, PVRDMA_UAR_CQ_POLL);
	pvrdma_lock(&cq->lock);
	cq->watch.nfetching--;
	pvrdma_cq_save_fetched_tail(cq);
}

enum pvrdma_fetch {
	PVRDMA_FETCH_RUNG,
	PVRDMA_FETCH_SKIPPED,
	PVRDMA_FETCH_PUT_OFF, /* until the CQEs that have just come are taken */
};

static noinline enum pvrdma_fetch pvrdma_cq_fetch_watched(struct pvrdma_cq *cq)
{
	uint32_t tail = cq->ring.tail, fetch;
	uint64_t now_ns = pvrdma_now_ns();

	if (pvrdma_cq_report_empty_poll(cq, now_ns)) {
		cq->watch.has_skipped = true;
		return PVRDMA_FETCH_SKIPPED;
	}
	if (cq->ring.tail != tail)
		return PVRDMA_FETCH_PUT_OFF;

	fetch = pvrdma_watch_begin_fetch(&cq->watch);
	pvrdma_cq_ring_poll_unlocked(cq);
	if (pvrdma_index_load(&cq->ring.shared->prod_tail) == tail)
		pvrdma_watch_on_empty_fetch(&cq->watch, fetch, now_ns);
	return PVRDMA_FETCH_RUNG;
}

/* Rings POLL unless the watch lets it be skipped. The ring is empty, and WRs are outstanding. */
static enum pvrdma_fetch pvrdma_cq_fetch_if_due(struct pvrdma_cq *cq)
{
	if (pvrdma_cq_update_watch(cq))
		return pvrdma_cq_fetch_watched(cq);
	pvrdma_watch_count_down_backoff(&cq->watch);
	pvrdma_cq_ring_poll_unlocked(cq);
	return PVRDMA_FETCH_RUNG;
}

/*
 * Rings the waiting doorbells of @slots. The watch is first told that the ring is empty, so that it
 * knows how recent the CQEs are that those doorbells bring. That may save a POLL after them.
 */
static noinline void pvrdma_cq_end_batches(struct pvrdma_cq *cq, uint64_t slots)
{
	if (pvrdma_cq_update_watch(cq))
		pvrdma_cq_report_empty_poll(cq, pvrdma_now_ns());
	pvrdma_unlock(&cq->lock);
	pvrdma_cq_ring_awaited(cq, slots);
	pvrdma_lock(&cq->lock);
}

/*
 * One POLL may bring only some of the completions that the host holds, so POLL is repeated until it
 * brings nothing. The repeat is skipped if only unsignalled sends are outstanding: it could bring
 * only an error, which the next poll will find. It is not skipped if a QP is known to have failed,
 * or if the CQ has a completion channel, since the application may then sleep instead of polling.
 */
static bool pvrdma_cq_must_fetch_again(struct pvrdma_cq *cq, const struct ibv_wc *last)
{
	return pvrdma_outstanding_signalled(&cq->outstanding) || last->status != IBV_WC_SUCCESS ||
	       atomic_load(&cq->had_failed_qp) || cq->verbs.cq.channel;
}

/*
 * Gets more CQEs from the host, once the ring has run out. Returns 0 if the entries are full, EIO
 * if the ring is corrupt, or ENOENT if the poll may come back short.
 */
static int pvrdma_poll_host(struct pvrdma_poll *poll)
{
	struct pvrdma_cq *cq = poll->cq;
	uint64_t awaited = pvrdma_backstop_awaited(&pvrdma_cq_context(cq)->backstop, &cq->batching);
	int err = ENOENT;

	if (unlikely(awaited)) {
		pvrdma_cq_end_batches(cq, awaited);
		err = pvrdma_poll_ring(poll);
	}

	while (err == ENOENT && pvrdma_outstanding_any(&cq->outstanding)) {
		enum pvrdma_fetch fetch = pvrdma_cq_fetch_if_due(cq);
		int count_before = poll->count;

		if (fetch == PVRDMA_FETCH_SKIPPED)
			break;
		err = pvrdma_poll_ring(poll);
		if (err != ENOENT)
			break;
		if (fetch == PVRDMA_FETCH_RUNG &&
		    (poll->count == count_before ||
		     !pvrdma_cq_must_fetch_again(cq, &poll->wc[poll->count - 1]))) {
			/* A marker fills no entry, but a POLL that brought one is repeated too. */
			if (likely(!cq->took_marker))
				break;
			cq->took_marker = false;
		}
	}
	return err;
}

/*
 * Fills the rest of @wc from a lost CQ, and returns the new count. A corrupt ring counts as empty,
 * since flushing does not use the ring.
 */
static __cold int pvrdma_cq_drain_lost(struct pvrdma_cq *cq, struct ibv_wc *wc, int count,
				       int nentries)
{
	/* The device may have written more CQEs between the last read of the ring and the reset. */
	if (pvrdma_cq_take(cq, wc, &count, nentries))
		count += pvrdma_flush_poll(cq, &wc[count], nentries - count);
	return count;
}

/*
 * Ends a poll for which pvrdma_poll_ring() gave @err. Unlocks the CQ, and returns the result of
 * ibv_poll_cq().
 */
static int pvrdma_poll_finish(struct pvrdma_poll *poll, int err)
{
	struct pvrdma_cq *cq = poll->cq;

	if (err == ENOENT)
		err = pvrdma_poll_host(poll);
	if (err && pvrdma_cq_is_lost(cq)) {
		poll->count = pvrdma_cq_drain_lost(cq, poll->wc, poll->count, poll->nentries);
		err = poll->count < poll->nentries ? ENOENT : 0;
	}
	pvrdma_unlock(&cq->lock);
	if (err == ENOENT && pvrdma_has_backlogs(pvrdma_cq_context(cq)))
		pvrdma_refill_unpolled(pvrdma_cq_context(cq));

	/* Return the completions first. A corrupt ring stays so, and the next call reports it. */
	return err == EIO && !poll->count ? -pvrdma_result(EIO) : poll->count;
}

/* No atomic addition is needed: writers hold the CQ's lock, and readers only test for a change. */
static void pvrdma_cq_count_poll(struct pvrdma_cq *cq)
{
	atomic_uint *polls = &cq->batching.polls;

	atomic_store_explicit(polls, atomic_load_explicit(polls, memory_order_relaxed) + 1,
			      memory_order_relaxed);
}

static int pvrdma_poll_part(struct pvrdma_cq *cq, int nentries, struct ibv_wc *wc)
{
	struct pvrdma_poll poll = { .cq = cq, .wc = wc, .nentries = nentries };

	pvrdma_lock(&cq->lock);
	pvrdma_cq_count_poll(cq);
	return pvrdma_poll_finish(&poll, nentries ? pvrdma_poll_ring(&poll) : 0);
}

/* Takes only what is in the ring, and rings no POLL. pvrdma_poll_part() reports a corrupt ring. */
static int pvrdma_poll_part_ring(struct pvrdma_cq *cq, int nentries, struct ibv_wc *wc)
{
	struct pvrdma_poll poll = { .cq = cq, .wc = wc, .nentries = nentries };

	pvrdma_lock(&cq->lock);
	pvrdma_cq_count_poll(cq);
	pvrdma_poll_ring(&poll);
	pvrdma_unlock(&cq->lock);
	return poll.count;
}

/*
 * Fills @wc from one part after another, until it is full or each part has had a turn. The next
 * call starts with the following part, so that a busy part cannot starve the others.
 */
static int pvrdma_poll_in_turn(struct pvrdma_cq *base, int nentries, struct ibv_wc *wc,
			       int (*poll_part)(struct pvrdma_cq *, int, struct ibv_wc *))
{
	struct pvrdma_cq *first = __atomic_load_n(&base->growth.next_to_poll, __ATOMIC_ACQUIRE);
	struct pvrdma_cq *newest = pvrdma_cq_newest_part(base), *part;
	int count = 0, err = 0;

	first = first ?: newest;
	part = first;
	do {
		int result = poll_part(part, nentries - count, &wc[count]);

		if (result < 0)
			err = result;
		else
			count += result;
		part = part->growth.older ?: newest;
	} while (count < nentries && part != first);
	__atomic_store_n(&base->growth.next_to_poll, part, __ATOMIC_RELEASE);
	return count ?: err;
}

/* Reads the rings of all parts first, so that none rings POLL while another has a CQE to give. */
static noinline int pvrdma_poll_grown(struct pvrdma_cq *base, int nentries, struct ibv_wc *wc)
{
	int count, more;

	if (!nentries)
		return 0;
	count = pvrdma_poll_in_turn(base, nentries, wc, pvrdma_poll_part_ring);
	if (count == nentries)
		return count;
	more = pvrdma_poll_in_turn(base, nentries - count, &wc[count], pvrdma_poll_part);
	return count ? count + max(more, 0) : more;
}

static noinline __flatten int pvrdma_poll_many(struct pvrdma_cq *cq, int nentries,
					       struct ibv_wc *wc)
{
	if (unlikely(nentries < 0))
		return -pvrdma_result(EINVAL);
	if (pvrdma_cq_is_grown(cq))
		return pvrdma_poll_grown(cq, nentries, wc);
	return pvrdma_poll_part(cq, nentries, wc);
}

static noinline __flatten int pvrdma_poll_one_slowly(struct pvrdma_cq *cq, struct ibv_wc *wc)
{
	struct pvrdma_poll poll = { .cq = cq, .wc = wc, .nentries = 1 };
	bool is_empty = pvrdma_index_load(&cq->ring.shared->prod_tail) == cq->ring.head;

	return pvrdma_poll_finish(&poll, is_empty ? ENOENT : pvrdma_poll_ring(&poll));
}

/*
 * A poll for a single completion matters most for latency, so it has a fast path that makes no
 * function call.
 */
__flatten int pvrdma_poll_cq(struct ibv_cq *ibcq, int nentries, struct ibv_wc *wc)
{
	struct pvrdma_cq *cq = to_cq(ibcq);

	if (nentries != 1 || pvrdma_cq_is_grown(cq) || unlikely(!pvrdma_trylock(&cq->lock)))
		return pvrdma_poll_many(cq, nentries, wc);
	pvrdma_cq_count_poll(cq);
	if (!pvrdma_cq_take_plain(cq, wc))
		return pvrdma_poll_one_slowly(cq, wc);
	pvrdma_unlock(&cq->lock);
	return 1;
}
