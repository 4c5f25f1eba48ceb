// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Converts between the RDMA core's attributes and completions and the device's. A value from the
 * device is range-checked before it is used as an enumeration or an index.
 */

#include "rdma/translate.h"

/* These enumerations have the same values on both sides, so a value in range needs no table. */
#define PVRDMA_SAME(name) static_assert((int)PVRDMA_##name == (int)IB_##name)
PVRDMA_SAME(ACCESS_LOCAL_WRITE);
PVRDMA_SAME(ACCESS_REMOTE_WRITE);
PVRDMA_SAME(ACCESS_REMOTE_READ);
PVRDMA_SAME(ACCESS_REMOTE_ATOMIC);
PVRDMA_SAME(MTU_256);
PVRDMA_SAME(MTU_4096);
PVRDMA_SAME(QPS_RESET);
PVRDMA_SAME(QPS_ERR);
PVRDMA_SAME(MIG_MIGRATED);
PVRDMA_SAME(MIG_ARMED);
PVRDMA_SAME(QP_STATE);
PVRDMA_SAME(QP_DEST_QPN);
PVRDMA_SAME(WC_SUCCESS);
PVRDMA_SAME(WC_GENERAL_ERR);

#define PVRDMA_ACCESS_MASK                                                                    \
	(PVRDMA_ACCESS_LOCAL_WRITE | PVRDMA_ACCESS_REMOTE_WRITE | PVRDMA_ACCESS_REMOTE_READ | \
	 PVRDMA_ACCESS_REMOTE_ATOMIC)

#define PVRDMA_PSN_MASK GENMASK(23, 0)

/* Returns 0, which is not a valid MTU, if the device's value is unset or out of range. */
enum ib_mtu pvrdma_decode_mtu(__le32 mtu)
{
	return le32_to_cpu(mtu) <= PVRDMA_MTU_4096 ? le32_to_cpu(mtu) : 0;
}

u32 pvrdma_encode_access(int access)
{
	return access & PVRDMA_ACCESS_MASK;
}

static void pvrdma_encode_path(struct pvrdma_ah_attr *to, const struct rdma_ah_attr *from)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(from);

	memcpy(to->grh.dgid, grh->dgid.raw, sizeof(to->grh.dgid));
	to->grh.flow_label = cpu_to_le32(grh->flow_label & PVRDMA_AV_FLOW_LABEL_MASK);
	to->grh.sgid_index = grh->sgid_index;
	to->grh.hop_limit = grh->hop_limit;
	to->grh.traffic_class = grh->traffic_class;
	to->sl = rdma_ah_get_sl(from);
	to->static_rate = rdma_ah_get_static_rate(from);
	to->ah_flags = PVRDMA_AH_GRH;
	to->port_num = PVRDMA_PORT_NUM;
	memcpy(to->dmac, from->roce.dmac, sizeof(to->dmac));
}

static void pvrdma_decode_path(struct rdma_ah_attr *to, const struct pvrdma_ah_attr *from)
{
	to->type = RDMA_AH_ATTR_TYPE_ROCE;
	if (!(from->ah_flags & PVRDMA_AH_GRH))
		return;

	rdma_ah_set_grh(to, NULL, le32_to_cpu(from->grh.flow_label), from->grh.sgid_index,
			from->grh.hop_limit, from->grh.traffic_class);
	memcpy(to->grh.dgid.raw, from->grh.dgid, sizeof(from->grh.dgid));
	rdma_ah_set_sl(to, from->sl);
	rdma_ah_set_static_rate(to, from->static_rate);
	rdma_ah_set_port_num(to, from->port_num);
	memcpy(to->roce.dmac, from->dmac, sizeof(from->dmac));
}

/* Callers leave the fields outside @mask unset, and those must not reach the device. */
#define PVRDMA_IF(mask, bit, value) ((mask) & IB_QP_##bit ? (value) : 0)

void pvrdma_encode_qp_attr(struct pvrdma_qp_attr *to, const struct ib_qp_attr *from, int mask)
{
	*to = (struct pvrdma_qp_attr){
		.qp_state = cpu_to_le32(PVRDMA_IF(mask, STATE, from->qp_state)),
		.cur_qp_state = cpu_to_le32(PVRDMA_IF(mask, CUR_STATE, from->cur_qp_state)),
		.path_mtu = cpu_to_le32(PVRDMA_IF(mask, PATH_MTU, from->path_mtu)),
		.path_mig_state =
			cpu_to_le32(PVRDMA_IF(mask, PATH_MIG_STATE, from->path_mig_state)),
		.qkey = cpu_to_le32(PVRDMA_IF(mask, QKEY, from->qkey)),
		.rq_psn = cpu_to_le32(PVRDMA_IF(mask, RQ_PSN, from->rq_psn & PVRDMA_PSN_MASK)),
		.sq_psn = cpu_to_le32(PVRDMA_IF(mask, SQ_PSN, from->sq_psn & PVRDMA_PSN_MASK)),
		.dest_qp_num = cpu_to_le32(PVRDMA_IF(mask, DEST_QPN, from->dest_qp_num)),
		.qp_access_flags = cpu_to_le32(
			PVRDMA_IF(mask, ACCESS_FLAGS, pvrdma_encode_access(from->qp_access_flags))),
		.pkey_index = cpu_to_le16(PVRDMA_IF(mask, PKEY_INDEX, from->pkey_index)),
		.alt_pkey_index = cpu_to_le16(PVRDMA_IF(mask, ALT_PATH, from->alt_pkey_index)),
		.en_sqd_async_notify = PVRDMA_IF(mask, EN_SQD_ASYNC_NOTIFY,
						 from->en_sqd_async_notify),
		.max_rd_atomic = PVRDMA_IF(mask, MAX_QP_RD_ATOMIC, from->max_rd_atomic),
		.max_dest_rd_atomic = PVRDMA_IF(mask, MAX_DEST_RD_ATOMIC, from->max_dest_rd_atomic),
		.min_rnr_timer = PVRDMA_IF(mask, MIN_RNR_TIMER, from->min_rnr_timer),
		.port_num = PVRDMA_IF(mask, PORT, from->port_num),
		.timeout = PVRDMA_IF(mask, TIMEOUT, from->timeout),
		.retry_cnt = PVRDMA_IF(mask, RETRY_CNT, from->retry_cnt),
		.rnr_retry = PVRDMA_IF(mask, RNR_RETRY, from->rnr_retry),
		.alt_port_num = PVRDMA_IF(mask, ALT_PATH, from->alt_port_num),
		.alt_timeout = PVRDMA_IF(mask, ALT_PATH, from->alt_timeout),
	};
	if (mask & IB_QP_AV)
		pvrdma_encode_path(&to->ah_attr, &from->ah_attr);
	if (mask & IB_QP_ALT_PATH)
		pvrdma_encode_path(&to->alt_ah_attr, &from->alt_ah_attr);
}

/* @known_state is reported if the device's state is out of range. */
void pvrdma_decode_qp_attr(struct ib_qp_attr *to, const struct pvrdma_qp_attr *from,
			   enum ib_qp_state known_state)
{
	u32 state = le32_to_cpu(from->qp_state);

	*to = (struct ib_qp_attr){
		.qp_state = state <= PVRDMA_QPS_ERR ? state : known_state,
		.path_mtu = pvrdma_decode_mtu(from->path_mtu),
		.path_mig_state = min_t(u32, le32_to_cpu(from->path_mig_state), PVRDMA_MIG_ARMED),
		.qkey = le32_to_cpu(from->qkey),
		.rq_psn = le32_to_cpu(from->rq_psn),
		.sq_psn = le32_to_cpu(from->sq_psn),
		.dest_qp_num = le32_to_cpu(from->dest_qp_num),
		.qp_access_flags = le32_to_cpu(from->qp_access_flags) & PVRDMA_ACCESS_MASK,
		.pkey_index = le16_to_cpu(from->pkey_index),
		.alt_pkey_index = le16_to_cpu(from->alt_pkey_index),
		.en_sqd_async_notify = from->en_sqd_async_notify,
		.sq_draining = from->sq_draining,
		.max_rd_atomic = from->max_rd_atomic,
		.max_dest_rd_atomic = from->max_dest_rd_atomic,
		.min_rnr_timer = from->min_rnr_timer,
		.port_num = PVRDMA_PORT_NUM,
		.timeout = from->timeout,
		.retry_cnt = from->retry_cnt,
		.rnr_retry = from->rnr_retry,
		.alt_port_num = from->alt_port_num,
		.alt_timeout = from->alt_timeout,
	};
	pvrdma_decode_path(&to->ah_attr, &from->ah_attr);
	pvrdma_decode_path(&to->alt_ah_attr, &from->alt_ah_attr);
}

static void pvrdma_decode_receive(struct ib_wc *wc, const struct pvrdma_cqe *cqe)
{
	static const u8 network_types[] = {
		[PVRDMA_NETWORK_ROCE_V1] = RDMA_NETWORK_ROCE_V1,
		[PVRDMA_NETWORK_IPV4] = RDMA_NETWORK_IPV4,
		[PVRDMA_NETWORK_IPV6] = RDMA_NETWORK_IPV6,
	};
	u32 flags = le32_to_cpu(cqe->wc_flags);

	if (cqe->opcode == cpu_to_le32(PVRDMA_WC_RECV_RDMA_WITH_IMM))
		wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
	wc->src_qp = le32_to_cpu(cqe->src_qp);
	wc->pkey_index = le16_to_cpu(cqe->pkey_index);
	wc->sl = cqe->sl;

	if (flags & PVRDMA_WC_GRH)
		wc->wc_flags |= IB_WC_GRH;

	if (flags & PVRDMA_WC_WITH_IMM) {
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = cqe->imm_data;
	} else if (flags & PVRDMA_WC_WITH_INVALIDATE) {
		wc->wc_flags |= IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = le32_to_cpu(cqe->invalidated_rkey);
	}

	/* WITH_VLAN is not passed on: a CQE has no VLAN ID to go with it. See ulp/vlan.c. */
	if (flags & PVRDMA_WC_WITH_SMAC) {
		wc->wc_flags |= IB_WC_WITH_SMAC;
		memcpy(wc->smac, cqe->smac, sizeof(wc->smac));
	}

	if (flags & PVRDMA_WC_WITH_NETWORK_HDR_TYPE &&
	    cqe->network_hdr_type < ARRAY_SIZE(network_types)) {
		wc->wc_flags |= IB_WC_WITH_NETWORK_HDR_TYPE;
		wc->network_hdr_type = network_types[cqe->network_hdr_type];
	}
}

void pvrdma_decode_cqe(struct ib_wc *wc, const struct pvrdma_cqe *cqe)
{
	wc->status = min_t(u32, le32_to_cpu(cqe->status), PVRDMA_WC_GENERAL_ERR);
	wc->vendor_err = le32_to_cpu(cqe->vendor_err);
	if (wc->status != IB_WC_SUCCESS)
		return;

	wc->byte_len = le32_to_cpu(cqe->byte_len);
	if (wc->opcode == IB_WC_RECV)
		pvrdma_decode_receive(wc, cqe);
}
