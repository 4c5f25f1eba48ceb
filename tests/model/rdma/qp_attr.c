// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "qp_attr.h"

#define ATTR(bit, member) { PVRDMA_QP_##bit, FIELD(struct pvrdma_qp_attr, member) }

static const struct attribute {
	uint32_t bit;
	struct field field;
} attributes[] = {
	ATTR(STATE, qp_state),
	ATTR(CUR_STATE, cur_qp_state),
	ATTR(EN_SQD_ASYNC_NOTIFY, en_sqd_async_notify),
	ATTR(ACCESS_FLAGS, qp_access_flags),
	ATTR(PKEY_INDEX, pkey_index),
	ATTR(PORT, port_num),
	ATTR(QKEY, qkey),
	ATTR(AV, ah_attr.grh.dgid),
	ATTR(AV, ah_attr.grh.flow_label),
	ATTR(AV, ah_attr.grh.sgid_index),
	ATTR(AV, ah_attr.grh.hop_limit),
	ATTR(AV, ah_attr.grh.traffic_class),
	ATTR(AV, ah_attr.dlid),
	ATTR(AV, ah_attr.vlan_id),
	ATTR(AV, ah_attr.sl),
	ATTR(AV, ah_attr.src_path_bits),
	ATTR(AV, ah_attr.static_rate),
	ATTR(AV, ah_attr.ah_flags),
	ATTR(AV, ah_attr.port_num),
	ATTR(AV, ah_attr.dmac),
	ATTR(PATH_MTU, path_mtu),
	ATTR(TIMEOUT, timeout),
	ATTR(RETRY_CNT, retry_cnt),
	ATTR(RNR_RETRY, rnr_retry),
	ATTR(RQ_PSN, rq_psn),
	ATTR(MAX_QP_RD_ATOMIC, max_rd_atomic),
	ATTR(ALT_PATH, alt_ah_attr),
	ATTR(ALT_PATH, alt_pkey_index),
	ATTR(ALT_PATH, alt_port_num),
	ATTR(ALT_PATH, alt_timeout),
	ATTR(MIN_RNR_TIMER, min_rnr_timer),
	ATTR(SQ_PSN, sq_psn),
	ATTR(MAX_DEST_RD_ATOMIC, max_dest_rd_atomic),
	ATTR(PATH_MIG_STATE, path_mig_state),
	ATTR(CAP, cap),
	ATTR(DEST_QPN, dest_qp_num),
};

void qp_attr_merge(struct pvrdma_qp_attr *to, const struct pvrdma_qp_attr *from, uint32_t mask)
{
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++) {
		const struct field *field = &attributes[i].field;

		if (mask & attributes[i].bit)
			memcpy((char *)to + field->offset, (const char *)from + field->offset,
			       field->size);
	}
}

void qp_attr_write(json_object *object, const struct pvrdma_qp_attr *attr, uint32_t mask)
{
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		if (mask & attributes[i].bit)
			field_write(object, &attributes[i].field, attr);
}
