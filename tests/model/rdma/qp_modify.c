// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* MODIFY_QP: the verbs state table, and the range of each attribute. */

#include "device.h"
#include "qp.h"
#include "qp_attr.h"

#define MAX_TIMER_CODE 31
#define MAX_RETRIES 7
#define MAX_QPN 0xffffffU
#define PSN_MASK 0xffffffU

#define KEYS (PVRDMA_QP_PKEY_INDEX | PVRDMA_QP_QKEY)
#define RC_INIT (PVRDMA_QP_PKEY_INDEX | PVRDMA_QP_PORT | PVRDMA_QP_ACCESS_FLAGS)
#define RC_RESPONDER (PVRDMA_QP_AV | PVRDMA_QP_MAX_DEST_RD_ATOMIC | PVRDMA_QP_MIN_RNR_TIMER)
#define RC_PEER (PVRDMA_QP_PATH_MTU | PVRDMA_QP_DEST_QPN | PVRDMA_QP_RQ_PSN)
#define RC_REQUESTER \
	(PVRDMA_QP_TIMEOUT | PVRDMA_QP_RETRY_CNT | PVRDMA_QP_RNR_RETRY | PVRDMA_QP_MAX_QP_RD_ATOMIC)
#define RC_PATHS (PVRDMA_QP_ALT_PATH | PVRDMA_QP_PATH_MIG_STATE)
#define RC_RUNNING \
	(PVRDMA_QP_CUR_STATE | PVRDMA_QP_ACCESS_FLAGS | PVRDMA_QP_MIN_RNR_TIMER | RC_PATHS)
#define UD_RUNNING (PVRDMA_QP_CUR_STATE | PVRDMA_QP_QKEY)

struct transition {
	enum pvrdma_qp_state from, to;
	struct masks {
		uint32_t required, optional;
	} rc, ud;
};

/* Besides these, any state leads to RESET and to ERR. The GSI QP is a UD QP without a port. */
static const struct transition transitions[] = {
	{ PVRDMA_QPS_RESET, PVRDMA_QPS_INIT, { RC_INIT, 0 }, { KEYS | PVRDMA_QP_PORT, 0 } },
	{ PVRDMA_QPS_INIT, PVRDMA_QPS_INIT, { 0, RC_INIT }, { 0, KEYS | PVRDMA_QP_PORT } },
	{ PVRDMA_QPS_INIT,
	  PVRDMA_QPS_RTR,
	  { RC_RESPONDER | RC_PEER,
	    PVRDMA_QP_ALT_PATH | PVRDMA_QP_ACCESS_FLAGS | PVRDMA_QP_PKEY_INDEX },
	  { 0, KEYS } },
	{ PVRDMA_QPS_RTR,
	  PVRDMA_QPS_RTS,
	  { RC_REQUESTER | PVRDMA_QP_SQ_PSN, RC_RUNNING },
	  { PVRDMA_QP_SQ_PSN, UD_RUNNING } },
	{ PVRDMA_QPS_RTS, PVRDMA_QPS_RTS, { 0, RC_RUNNING }, { 0, UD_RUNNING } },
	{ PVRDMA_QPS_RTS,
	  PVRDMA_QPS_SQD,
	  { 0, PVRDMA_QP_EN_SQD_ASYNC_NOTIFY },
	  { 0, PVRDMA_QP_EN_SQD_ASYNC_NOTIFY } },
	{ PVRDMA_QPS_SQD, PVRDMA_QPS_RTS, { 0, RC_RUNNING }, { 0, UD_RUNNING } },
	{ PVRDMA_QPS_SQD,
	  PVRDMA_QPS_SQD,
	  { 0, RC_INIT | RC_RESPONDER | RC_REQUESTER | RC_PATHS },
	  { 0, KEYS } },
	{ PVRDMA_QPS_SQE, PVRDMA_QPS_RTS, { 0, 0 }, { 0, UD_RUNNING } },
};

static bool transition_is_legal(const struct qp *qp, uint32_t to, uint32_t mask)
{
	uint32_t absent = qp->type == PVRDMA_QPT_GSI ? PVRDMA_QP_PORT : 0;

	mask &= ~PVRDMA_QP_STATE;
	if (to == PVRDMA_QPS_RESET || to == PVRDMA_QPS_ERR)
		return !mask;

	for (size_t i = 0; i < ARRAY_SIZE(transitions); i++) {
		const struct transition *transition = &transitions[i];
		struct masks masks = qp->type == PVRDMA_QPT_RC ? transition->rc : transition->ud;

		if (transition->from == qp->state && transition->to == to)
			return (mask & ~(masks.optional & ~absent)) == (masks.required & ~absent);
	}
	return false;
}

static int check_path(struct device *dev, const struct pvrdma_ah_attr *path)
{
	if (path->ah_flags != PVRDMA_AH_GRH || path->vlan_id)
		return complain(dev, "a path with flags %#x and VLAN %u", path->ah_flags,
				path->vlan_id);
	return path->port_num == PORT_NUMBER && port_gid(dev, path->grh.sgid_index) ? 0 : EINVAL;
}

/* Drivers must check the first few. The rest reach the device as the application gave them. */
static int check_ranges(struct device *dev, const struct pvrdma_qp_attr *attr, uint32_t mask)
{
	const struct pvrdma_device_caps *caps = &dev->settings.caps;

	if (((mask & PVRDMA_QP_PORT) && attr->port_num != PORT_NUMBER) ||
	    ((mask & PVRDMA_QP_PKEY_INDEX) && attr->pkey_index >= caps->max_pkeys) ||
	    attr->min_rnr_timer > MAX_TIMER_CODE)
		return complain(dev, "modify_qp with port %u, P_Key index %u and RNR timer %u",
				attr->port_num, attr->pkey_index, attr->min_rnr_timer);

	if ((mask & PVRDMA_QP_PATH_MTU) &&
	    (attr->path_mtu < PVRDMA_MTU_256 || attr->path_mtu > PVRDMA_MTU_4096))
		return EINVAL;
	if (attr->timeout > MAX_TIMER_CODE || attr->retry_cnt > MAX_RETRIES ||
	    attr->rnr_retry > MAX_RETRIES || attr->dest_qp_num > MAX_QPN ||
	    attr->path_mig_state > PVRDMA_MIG_ARMED)
		return EINVAL;
	/* A device that reports no depth, as QEMU's does, enforces none. */
	if ((caps->max_qp_init_rd_atom && attr->max_rd_atomic > caps->max_qp_init_rd_atom) ||
	    (caps->max_qp_rd_atom && attr->max_dest_rd_atomic > caps->max_qp_rd_atom))
		return EINVAL;
	return mask & PVRDMA_QP_AV ? check_path(dev, &attr->ah_attr) : 0;
}

/* The guest cannot know of an error in time, nor tell whether its caller knows the state. */
static int refuse_transition(const struct qp *qp, uint32_t to, uint32_t mask)
{
	if (qp->state >= PVRDMA_QPS_SQE || (mask & PVRDMA_QP_CUR_STATE))
		return EINVAL;
	return quibble(qp->object.dev, "qp %u cannot go from state %u to %u with mask %#x",
		       qp->object.handle, qp->state, to, mask);
}

int qp_modify(struct device *dev, struct command *cmd)
{
	const struct pvrdma_cmd_modify_qp *req = &cmd->req.modify_qp;
	struct qp *qp = object_expect(dev, OBJECT_QP, req->qp_handle);
	uint32_t mask = req->attr_mask, state;
	struct pvrdma_qp_attr attr;
	int err;

	if (!qp)
		return EINVAL;
	if (mask & ~ALL_QP_ATTRS)
		return complain(dev, "modify_qp with mask %#x", mask);
	state = mask & PVRDMA_QP_STATE ? req->attrs.qp_state : qp->state;
	if (!transition_is_legal(qp, state, mask))
		return refuse_transition(qp, state, mask);

	attr = qp->attr;
	attr.en_sqd_async_notify = false;
	qp_attr_merge(&attr, &req->attrs, mask);
	attr.rq_psn &= PSN_MASK;
	attr.sq_psn &= PSN_MASK;
	err = check_ranges(dev, &attr, mask);
	if (err)
		return err;

	qp->attr = attr;
	qp_enter(qp, state);
	return 0;
}
