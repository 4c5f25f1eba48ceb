// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Creates, changes and destroys verbs objects. */

#include "actions.h"
#include "process.h"

/* With @size bytes of registered memory. */
void play_open(const struct step *step)
{
	self.context = MUST(ibv_open_device(self.device));
	self.pd = MUST(ibv_alloc_pd(self.context));
	self.channel = MUST(ibv_create_comp_channel(self.context));
	memory_open(step->process, step->arg.size);
}

/* The script has destroyed its queues. */
void play_close(const struct step *step)
{
	events_close();
	if (self.ah)
		CHECK_EQ(ibv_destroy_ah(self.ah), 0);
	CHECK_EQ(ibv_dereg_mr(self.mr), 0);
	CHECK_EQ(ibv_destroy_comp_channel(self.channel), 0);
	CHECK_EQ(ibv_dealloc_pd(self.pd), 0);
	record(step, "returned %d", ibv_close_device(self.context));
}

void play_create_cq(const struct step *step)
{
	void *number = (void *)(intptr_t)step->arg.cq;

	CHECK(step->arg.cq < MAX_OBJECTS);
	self.cqs[step->arg.cq] =
		MUST(ibv_create_cq(self.context, step->arg.size, number, self.channel, 0));
}

void play_create_srq(const struct step *step)
{
	struct ibv_srq_init_attr attr = {
		.srq_context = (void *)(intptr_t)step->arg.srq,
		.attr = { .max_wr = step->arg.receives, .max_sge = step->arg.sges },
	};

	CHECK(step->arg.srq < MAX_OBJECTS);
	self.srqs[step->arg.srq] = MUST(ibv_create_srq(self.pd, &attr));
	CHECK(attr.attr.max_wr >= (uint32_t)step->arg.receives);
}

static struct ibv_qp *try_create_qp(const struct arguments *arg, int receives)
{
	struct ibv_qp_init_attr attr = {
		.qp_context = (void *)(intptr_t)arg->qp,
		.send_cq = self.cqs[arg->send_cq],
		.recv_cq = self.cqs[arg->recv_cq],
		.srq = self.srqs[arg->srq],
		.cap = { arg->sends, receives, arg->sges, arg->sges, arg->inlined },
		.qp_type = arg->type == TYPE_UD ? IBV_QPT_UD : IBV_QPT_RC,
		.sq_sig_all = arg->signal_all,
	};
	struct ibv_qp *qp = ibv_create_qp(self.pd, &attr);

	self.granted[arg->qp] = attr.cap;
	return qp;
}

/* With @or_fewer, @receives is halved until it is granted. */
void play_create_qp(const struct step *step)
{
	const struct arguments *arg = &step->arg;
	int receives = arg->receives;
	struct ibv_qp *qp;

	CHECK(arg->qp < MAX_OBJECTS);
	while (!(qp = try_create_qp(arg, receives)) && arg->or_fewer && receives > 1)
		receives /= 2;
	self.qps[arg->qp] = MUST(qp);
	CHECK(self.granted[arg->qp].max_send_wr >= (uint32_t)arg->sends);
	CHECK(self.granted[arg->qp].max_recv_wr >= (uint32_t)receives);

	board->qps[arg->qp].qpn = qp->qp_num;
	board->qps[arg->qp].process = step->process;
	if (arg->type == TYPE_UD && !self.ah)
		self.ah = MUST(ibv_create_ah(self.pd, &self.route));
}

void play_modify(const struct step *step)
{
	struct ibv_qp_attr attr = { .qp_state = step->arg.to == TO_ERROR ? IBV_QPS_ERR :
									   IBV_QPS_RESET };
	struct ibv_qp *qp = self.qps[step->arg.qp];

	if (step->arg.to == TO_INIT)
		qp_to_init(qp);
	else if (step->arg.to == TO_RTS)
		qp_to_rts(qp, &self.route, board->qps[step->arg.peer].qpn);
	else
		CHECK_EQ(ibv_modify_qp(qp, &attr, IBV_QP_STATE), 0);
}

/* The state of @qp, or the limit of @srq. */
void play_query(const struct step *step)
{
	struct ibv_srq_attr attr;

	if (step->arg.qp) {
		record(step, "state %d", qp_state(self.qps[step->arg.qp]));
		return;
	}
	CHECK_EQ(ibv_query_srq(self.srqs[step->arg.srq], &attr), 0);
	record(step, "limit %u", attr.srq_limit);
}

void play_limit(const struct step *step)
{
	struct ibv_srq_attr attr = { .srq_limit = step->arg.count };

	CHECK_EQ(ibv_modify_srq(self.srqs[step->arg.srq], &attr, IBV_SRQ_LIMIT), 0);
}

/* The object that the step names, or else the PD. */
static int destroy(const struct arguments *arg)
{
	if (arg->qp)
		return ibv_destroy_qp(self.qps[arg->qp]);
	if (arg->srq)
		return ibv_destroy_srq(self.srqs[arg->srq]);
	if (arg->cq)
		return ibv_destroy_cq(self.cqs[arg->cq]);
	return ibv_dealloc_pd(self.pd);
}

void play_destroy(const struct step *step)
{
	CHECK_EQ(destroy(&step->arg), 0);
}

/* The object is in use, so this must fail and leave it working. */
void play_destroy_busy(const struct step *step)
{
	int result;

	errno = 0;
	result = destroy(&step->arg);
	record(step, "returned %d, errno %d", result, errno);
}
