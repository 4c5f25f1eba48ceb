// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The advertised numbers of objects. To reach them would starve other programs, so we sample. */

#include <errno.h>
#include <sys/param.h>

#include "trial.h"

#define SAMPLE 32

/* No more than this part of a limit is taken. */
#define SHARE 4

static const struct shape smallest = { .type = IBV_QPT_RC, .depth = 1, .sges = 1 };

static int limit_of(const struct ibv_device_attr *limits, enum object_kind kind)
{
	const int counts[] = {
		[OBJECT_PD] = limits->max_pd,	[OBJECT_MR] = limits->max_mr,
		[OBJECT_CQ] = limits->max_cq,	[OBJECT_QP] = limits->max_qp,
		[OBJECT_SRQ] = limits->max_srq, [OBJECT_AH] = limits->max_ah,
	};

	return counts[kind];
}

static void *create_ah(struct trial *trial)
{
	struct ibv_ah_attr route;
	union ibv_gid gid;

	if (ibv_query_gid(trial->end.context, PORT_NUMBER, trial->side->gid_index, &gid))
		return NULL;
	route = endpoint_route(trial, &gid);
	return ibv_create_ah(trial->end.pd, &route);
}

static void *create(struct trial *trial, enum object_kind kind)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct endpoint *end = &trial->end;

	switch (kind) {
	case OBJECT_PD:
		return ibv_alloc_pd(end->context);
	case OBJECT_MR:
		return ibv_reg_mr(end->pd, end->buffer, 1, IBV_ACCESS_LOCAL_WRITE);
	case OBJECT_CQ:
		return ibv_create_cq(end->context, 1, NULL, NULL, 0);
	case OBJECT_QP:
		return endpoint_create_qp(end, smallest);
	case OBJECT_SRQ:
		return ibv_create_srq(end->pd, &srq);
	default:
		return create_ah(trial);
	}
}

static int destroy(void *object, enum object_kind kind)
{
	switch (kind) {
	case OBJECT_PD:
		return ibv_dealloc_pd(object);
	case OBJECT_MR:
		return ibv_dereg_mr(object);
	case OBJECT_CQ:
		return ibv_destroy_cq(object);
	case OBJECT_QP:
		return ibv_destroy_qp(object);
	case OBJECT_SRQ:
		return ibv_destroy_srq(object);
	default:
		return ibv_destroy_ah(object);
	}
}

static void explain_shortfall(struct trial *trial, enum object_kind kind, int made, int limit)
{
	int error = errno;
	const char *what = text("only %d of %d", made, limit);

	errno = error;
	if (kind == OBJECT_PD || kind == OBJECT_AH)
		trial_fail_call(trial, what, error);
	else
		trial_fail_pinning(trial, what, 2 * queue_bytes(smallest));
}

bool try_count(struct trial *trial)
{
	enum object_kind kind = trial->argument;
	int limit = limit_of(trial->limits, kind), count = MIN(limit / SHARE, SAMPLE), made;
	void *objects[SAMPLE];

	if (!count)
		return trial_pass_over(trial, "the device allows %d", limit);
	if (!endpoint_open(trial))
		return false;
	trial->end.cq = create(trial, OBJECT_CQ);
	if (!trial->end.cq)
		return trial_fail_pinning(trial, "ibv_create_cq", cq_bytes(1));

	for (made = 0; made < count; made++) {
		objects[made] = create(trial, kind);
		if (!objects[made]) {
			explain_shortfall(trial, kind, made, limit);
			break;
		}
	}
	while (made--) {
		int error = destroy(objects[made], kind);

		if (error)
			trial_fail_call(trial, "destroying one", error);
	}
	return trial->ours.outcome == OUTCOME_PASSED &&
	       trial_note(trial, "%d of %d, to leave the rest to others", count, limit);
}
