// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A QP's attributes: modify and query. */

#include "rdma/qp_state.h"
#include "rdma/translate.h"
#include "rdma/ulp/watchdog.h"

#define PVRDMA_MAX_TIMER_CODE 31
#define PVRDMA_MAX_RETRIES 7

/*
 * The path MTU and the read depths are not checked against the device's limits. The device may
 * accept more than it reports, so it is left to refuse them itself.
 */
static int pvrdma_qp_check_attr(const struct pvrdma_adapter *adapter, const struct ib_qp_attr *attr,
				int mask)
{
	const struct {
		int bit;
		u32 value, min, max;
	} ranges[] = {
		{ IB_QP_STATE, attr->qp_state, IB_QPS_RESET, IB_QPS_ERR },
		{ IB_QP_CUR_STATE, attr->cur_qp_state, IB_QPS_RESET, IB_QPS_ERR },
		{ IB_QP_PORT, attr->port_num, PVRDMA_PORT_NUM, PVRDMA_PORT_NUM },
		{ IB_QP_PKEY_INDEX, attr->pkey_index, 0, adapter->port.npkeys - 1 },
		{ IB_QP_PATH_MTU, attr->path_mtu, IB_MTU_256, IB_MTU_4096 },
		{ IB_QP_TIMEOUT, attr->timeout, 0, PVRDMA_MAX_TIMER_CODE },
		{ IB_QP_MIN_RNR_TIMER, attr->min_rnr_timer, 0, PVRDMA_MAX_TIMER_CODE },
		{ IB_QP_RETRY_CNT, attr->retry_cnt, 0, PVRDMA_MAX_RETRIES },
		{ IB_QP_RNR_RETRY, attr->rnr_retry, 0, PVRDMA_MAX_RETRIES },
		{ IB_QP_PATH_MIG_STATE, attr->path_mig_state, IB_MIG_MIGRATED, IB_MIG_ARMED },
	};

	if (mask & ~IB_QP_ATTR_STANDARD_BITS)
		return -EOPNOTSUPP;

	for (int i = 0; i < ARRAY_SIZE(ranges); i++) {
		if (mask & ranges[i].bit &&
		    (ranges[i].value < ranges[i].min || ranges[i].value > ranges[i].max))
			return -EINVAL;
	}
	return 0;
}

/*
 * The device gives no reason for refusing MODIFY_QP, so log the first limit that the request
 * exceeds, if there is one. A limit that the device reports as 0 is skipped.
 */
static void pvrdma_qp_log_refusal(struct pvrdma_adapter *adapter, const struct ib_qp_attr *attr,
				  int mask)
{
	struct pvrdma_dev *dev = &adapter->dev;
	const struct {
		int bit;
		enum pvrdma_limit limit;
		u32 request, max;
	} sizes[] = {
		{ IB_QP_MAX_QP_RD_ATOMIC, PVRDMA_LIMIT_INITIATOR_DEPTH, attr->max_rd_atomic,
		  dev->caps.max_qp_init_rd_atom },
		{ IB_QP_MAX_DEST_RD_ATOMIC, PVRDMA_LIMIT_RESPONDER_DEPTH, attr->max_dest_rd_atomic,
		  dev->caps.max_qp_rd_atom },
		{ IB_QP_PATH_MTU, PVRDMA_LIMIT_PATH_MTU, ib_mtu_enum_to_int(attr->path_mtu),
		  ib_mtu_enum_to_int(adapter->port.active_mtu) },
	};

	for (int i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (mask & sizes[i].bit && sizes[i].max &&
		    pvrdma_limit_check(dev, sizes[i].limit, sizes[i].request, sizes[i].max))
			return;
	}
	pvrdma_mbox_log_refusal(dev, PVRDMA_CMD_MODIFY_QP);
}

static int pvrdma_qp_modify_on_device(struct pvrdma_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	struct pvrdma_qp_attr encoded;
	int err;

	pvrdma_encode_qp_attr(&encoded, attr, mask);
	err = pvrdma_cmd_modify_qp(&qp->object.adapter->dev, qp->object.handle, mask, &encoded);
	if (err == -EREMOTEIO)
		pvrdma_qp_log_refusal(qp->object.adapter, attr, mask);
	return err;
}

int pvrdma_qp_stop(struct pvrdma_qp *qp)
{
	const struct ib_qp_attr attr = { .qp_state = IB_QPS_RESET };

	return qp->state == IB_QPS_RESET ? 0 : pvrdma_qp_modify_on_device(qp, &attr, IB_QP_STATE);
}

static int pvrdma_qp_transition(struct pvrdma_qp *qp, const struct ib_qp_attr *attr, int mask,
				enum ib_qp_state next)
{
	int err;

	/*
	 * No command is needed: a dead QP is already in the error state, and a dormant GSI QP is
	 * taken to its recorded state when it is restored.
	 */
	if (!pvrdma_object_is_live(&qp->object))
		return 0;
	if (next == IB_QPS_RESET && qp->state == IB_QPS_RESET)
		return 0;
	if (next == IB_QPS_RESET && !pvrdma_qp_is_user(qp))
		pvrdma_queues_fetch_srq_cqes(qp);

	err = pvrdma_qp_modify_on_device(qp, attr, mask);

	/*
	 * A kernel ULP drains a QP by moving it to the error state, and cannot recover if that
	 * fails. Evicting the QP flushes its WRs in software instead.
	 */
	if (err && next == IB_QPS_ERR && qp->ibqp.qp_type != IB_QPT_GSI && !pvrdma_qp_is_user(qp)) {
		pvrdma_object_evict(&qp->object);
		return 0;
	}
	return err == -EREMOTEIO && pvrdma_qp_is_user(qp) ? -EINVAL : err;
}

static int pvrdma_modify_qp_locked(struct pvrdma_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state now = mask & IB_QP_CUR_STATE ? attr->cur_qp_state : qp->state;
	enum ib_qp_state next = mask & IB_QP_STATE ? attr->qp_state : now;
	int err;

	err = pvrdma_qp_check_attr(qp->object.adapter, attr, mask);
	if (err)
		return err;

	/* A reset may have killed the QP while it was being connected. That is EIO, not EINVAL. */
	if (qp->object.state == PVRDMA_OBJECT_DEAD && next != IB_QPS_ERR)
		return -EIO;
	if (!ib_modify_qp_is_ok(now, next, qp->ibqp.qp_type, mask))
		return -EINVAL;

	err = pvrdma_qp_transition(qp, attr, mask, next);
	if (err)
		return err;

	WRITE_ONCE(qp->state, next);
	if (mask & IB_QP_QKEY)
		WRITE_ONCE(qp->qkey, attr->qkey);
	if (mask & IB_QP_PKEY_INDEX)
		qp->pkey_index = attr->pkey_index;
	if (mask & IB_QP_AV)
		qp->path = attr->ah_attr;
	if (next == IB_QPS_RESET)
		WRITE_ONCE(qp->last_wqe_reached, false);

	if (!pvrdma_qp_is_user(qp) && next == IB_QPS_RESET)
		pvrdma_queues_reset(qp);
	else if (!pvrdma_qp_is_user(qp))
		pvrdma_watchdog_start(qp);
	return 0;
}

int pvrdma_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	int err;

	pvrdma_object_lock(&qp->object);
	err = pvrdma_modify_qp_locked(qp, attr, mask);
	pvrdma_object_unlock(&qp->object);
	return pvrdma_object_errno(&qp->object, err);
}

int pvrdma_qp_restore_state(struct pvrdma_qp *qp)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_QKEY,
		[IB_QPS_RTR] = IB_QP_STATE,
		[IB_QPS_RTS] = IB_QP_STATE | IB_QP_SQ_PSN,
	};
	struct ib_qp_attr attr = { .qkey = qp->qkey, .pkey_index = qp->pkey_index };
	enum ib_qp_state target = min_t(enum ib_qp_state, qp->state, IB_QPS_RTS);
	int err = 0;

	for (attr.qp_state = IB_QPS_INIT; !err && attr.qp_state <= target; attr.qp_state++)
		err = pvrdma_qp_modify_on_device(qp, &attr, masks[attr.qp_state]);
	if (!err)
		WRITE_ONCE(qp->state, target);
	return err;
}

static int pvrdma_query_qp_locked(struct pvrdma_qp *qp, struct ib_qp_attr *attr, int mask)
{
	struct pvrdma_qp_attr encoded;
	int err;

	*attr = (struct ib_qp_attr){ .qp_state = pvrdma_object_is_live(&qp->object) ? IB_QPS_RESET :
										      IB_QPS_ERR };
	if (!pvrdma_object_is_live(&qp->object) || qp->state == IB_QPS_RESET)
		return 0;

	err = pvrdma_cmd_query_qp(&qp->object.adapter->dev, qp->object.handle,
				  (mask | IB_QP_STATE) & IB_QP_ATTR_STANDARD_BITS, &encoded);
	if (err)
		return err;

	pvrdma_decode_qp_attr(attr, &encoded, qp->state);

	/* The device enters SQE and ERR by itself, and the next modify must start from there. */
	if (attr->qp_state == IB_QPS_SQE || attr->qp_state == IB_QPS_ERR)
		WRITE_ONCE(qp->state, attr->qp_state);
	return 0;
}

/* No WQE format for inline data is known (U1), so max_inline_data is 0 whatever was asked for. */
struct ib_qp_cap pvrdma_qp_cap(const struct pvrdma_qp *qp)
{
	return (struct ib_qp_cap){
		.max_send_wr = qp->sq_size.nslots,
		.max_recv_wr = qp->rq_size.nslots,
		.max_send_sge = qp->sq_size.max_sge,
		.max_recv_sge = qp->rq_size.max_sge,
	};
}

int pvrdma_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	struct pvrdma_qp *qp = to_qp(ibqp);
	int err;

	pvrdma_object_lock(&qp->object);
	err = pvrdma_query_qp_locked(qp, attr, mask);
	pvrdma_object_unlock(&qp->object);
	if (err)
		return pvrdma_object_errno(&qp->object, err);

	attr->cur_qp_state = attr->qp_state;
	attr->cap = pvrdma_qp_cap(qp);
	*init = (struct ib_qp_init_attr){
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.port_num = PVRDMA_PORT_NUM,
	};
	return 0;
}
