// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A trial's verbs objects. Each trial has its own, so that a failure spoils no other. */

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "trial.h"

#define DEFAULT_DEPTH 16
#define MAX_READ_DEPTH 255
#define REMOTE_ACCESS (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)

/* About 70 ms for each of 7 tries, so that a silent peer is named well within a wait. */
#define ACK_TIMEOUT 14
#define RETRIES 6
#define RNR_TIMER 12

/* What the other side needs to reach us, in network byte order. */
struct card {
	union ibv_gid gid;
	uint64_t address;
	uint32_t key;
	uint32_t qpn;
	uint8_t mtu;
	uint8_t read_depth;
};

static int remote_access(const struct trial *trial)
{
	return REMOTE_ACCESS | (trial->limits->atomic_cap ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

bool endpoint_open(struct trial *trial)
{
	struct endpoint *end = &trial->end;

	end->context = device_open(trial->side->adapter->device);
	if (!end->context)
		return trial_fail_call(trial, "ibv_open_device", errno ?: ENODEV);
	end->pd = ibv_alloc_pd(end->context);
	if (!end->pd)
		return trial_fail_call(trial, "ibv_alloc_pd", errno);

	end->buffer = must_have(aligned_alloc(getpagesize(), BUFFER_SIZE));
	memset(end->buffer, 0, BUFFER_SIZE);
	end->mr = ibv_reg_mr(end->pd, end->buffer, BUFFER_SIZE,
			     IBV_ACCESS_LOCAL_WRITE | remote_access(trial));
	return end->mr || trial_fail_pinning(trial, "ibv_reg_mr", BUFFER_SIZE);
}

struct ibv_qp *endpoint_create_qp(struct endpoint *end, struct shape shape)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = shape.type,
		.send_cq = end->cq,
		.recv_cq = end->cq,
		.srq = end->srq,
		.cap.max_send_wr = shape.depth,
		.cap.max_send_sge = shape.sges,
		.cap.max_recv_wr = end->srq ? 0 : shape.depth,
		.cap.max_recv_sge = end->srq ? 0 : shape.sges,
		.cap.max_inline_data = shape.inline_size,
	};
	struct ibv_qp *qp = ibv_create_qp(end->pd, &attr);

	end->inline_size = attr.cap.max_inline_data;
	return qp;
}

static bool create_queues(struct trial *trial, struct shape shape)
{
	const struct ibv_device_attr *limits = trial->limits;
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = shape.depth, .max_sge = shape.sges } };
	struct endpoint *end = &trial->end;

	end->channel = ibv_create_comp_channel(end->context);
	if (!end->channel)
		return trial_fail_call(trial, "ibv_create_comp_channel", errno);
	end->cq = ibv_create_cq(end->context, MIN(2 * shape.depth, (uint32_t)limits->max_cqe), NULL,
				end->channel, 0);
	if (!end->cq)
		return trial_fail_pinning(trial, "ibv_create_cq", cq_bytes(2 * shape.depth));

	if (shape.shared) {
		end->srq = ibv_create_srq(end->pd, &srq);
		if (!end->srq)
			return trial_fail_pinning(trial, "ibv_create_srq", queue_bytes(shape));
		/* An SRQ may be larger than any send queue. */
		shape.depth = MIN(shape.depth, (uint32_t)limits->max_qp_wr);
		shape.sges = MIN(shape.sges, (uint32_t)limits->max_sge);
	}
	end->qp = endpoint_create_qp(end, shape);
	if (!end->qp)
		return trial_fail_pinning(trial, "ibv_create_qp", 2 * queue_bytes(shape));
	return end->inline_size >= shape.inline_size ||
	       trial_fail_inline(trial, queue_bytes(shape));
}

struct ibv_ah_attr endpoint_route(const struct trial *trial, const union ibv_gid *gid)
{
	return (struct ibv_ah_attr){
		.is_global = true,
		.port_num = PORT_NUMBER,
		.grh = { .dgid = *gid, .sgid_index = trial->side->gid_index, .hop_limit = 64 },
	};
}

static bool move_to(struct trial *trial, enum ibv_qp_state state, struct ibv_qp_attr attr, int mask)
{
	int error;

	attr.qp_state = state;
	error = ibv_modify_qp(trial->end.qp, &attr, IBV_QP_STATE | mask);
	return !error || trial_fail(trial, "ibv_modify_qp to state %d: %s", state, strerror(error));
}

static bool start_datagrams(struct trial *trial, const struct card *theirs)
{
	struct ibv_qp_attr attr = { .port_num = PORT_NUMBER, .qkey = DATAGRAM_QKEY };
	struct ibv_ah_attr route = endpoint_route(trial, &theirs->gid);

	trial->end.ah = ibv_create_ah(trial->end.pd, &route);
	if (!trial->end.ah)
		return trial_fail_call(trial, "ibv_create_ah", errno);
	return move_to(trial, IBV_QPS_INIT, attr, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY) &&
	       move_to(trial, IBV_QPS_RTR, attr, 0) &&
	       move_to(trial, IBV_QPS_RTS, attr, IBV_QP_SQ_PSN);
}

static bool start_connection(struct trial *trial, const struct card *ours,
			     const struct card *theirs)
{
	struct ibv_qp_attr attr = {
		.port_num = PORT_NUMBER,
		.qp_access_flags = remote_access(trial),
		.ah_attr = endpoint_route(trial, &theirs->gid),
		.path_mtu = MIN(ours->mtu, theirs->mtu),
		.dest_qp_num = trial->end.remote_qpn,
		.max_dest_rd_atomic = trial->end.read_depth,
		.max_rd_atomic = trial->end.read_depth,
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
	};

	return move_to(trial, IBV_QPS_INIT, attr,
		       IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) &&
	       move_to(trial, IBV_QPS_RTR, attr,
		       IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER) &&
	       move_to(trial, IBV_QPS_RTS, attr,
		       IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			       IBV_QP_MAX_QP_RD_ATOMIC);
}

static bool swap_cards(struct trial *trial, struct card *ours, struct card *theirs)
{
	const struct ibv_device_attr *limits = trial->limits;
	struct endpoint *end = &trial->end;

	memset(ours, 0, sizeof(*ours));
	ours->address = htobe64((uintptr_t)end->buffer);
	ours->key = htobe32(end->mr->rkey);
	ours->qpn = htobe32(end->qp->qp_num);
	ours->mtu = trial->side->adapter->port.active_mtu;
	ours->read_depth = MIN(MIN(limits->max_qp_rd_atom, limits->max_qp_init_rd_atom),
			       MAX_READ_DEPTH);
	if (ibv_query_gid(end->context, PORT_NUMBER, trial->side->gid_index, &ours->gid))
		return trial_fail_call(trial, "ibv_query_gid", errno);
	if (!trial_exchange(trial, ours, theirs, sizeof(*ours)))
		return false;

	end->remote_address = be64toh(theirs->address);
	end->remote_key = be32toh(theirs->key);
	end->remote_qpn = be32toh(theirs->qpn);
	end->read_depth = MIN(ours->read_depth, theirs->read_depth);
	return true;
}

/* Ends with both sides ready to send. */
bool endpoint_connect(struct trial *trial, struct shape shape)
{
	struct card ours, theirs;

	if (shape.shared && !trial->limits->max_srq)
		return trial_pass_over(trial, "the device has no SRQs");

	shape.type = shape.type ?: IBV_QPT_RC;
	shape.depth = shape.depth ?: MIN(DEFAULT_DEPTH, (uint32_t)trial->limits->max_qp_wr);
	shape.sges = shape.sges ?: 1;
	return endpoint_open(trial) && create_queues(trial, shape) &&
	       swap_cards(trial, &ours, &theirs) &&
	       (shape.type == IBV_QPT_UD ? start_datagrams(trial, &theirs) :
					   start_connection(trial, &ours, &theirs)) &&
	       trial_meet(trial);
}

static void check_release(struct trial *trial, const char *call, int error)
{
	if (error)
		trial_fail_call(trial, call, error);
}

void endpoint_close(struct trial *trial)
{
	struct endpoint *end = &trial->end;

	if (end->qp)
		check_release(trial, "ibv_destroy_qp", ibv_destroy_qp(end->qp));
	if (end->ah)
		check_release(trial, "ibv_destroy_ah", ibv_destroy_ah(end->ah));
	if (end->srq)
		check_release(trial, "ibv_destroy_srq", ibv_destroy_srq(end->srq));
	if (end->cq)
		check_release(trial, "ibv_destroy_cq", ibv_destroy_cq(end->cq));
	if (end->channel)
		ibv_destroy_comp_channel(end->channel);
	if (end->mr)
		check_release(trial, "ibv_dereg_mr", ibv_dereg_mr(end->mr));
	if (end->pd)
		check_release(trial, "ibv_dealloc_pd", ibv_dealloc_pd(end->pd));
	if (end->context)
		ibv_close_device(end->context);
	free(end->buffer);
}
