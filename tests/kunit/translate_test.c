// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Translation between the core's attributes and the device's. */

#include <kunit/test.h>

#include "rdma/translate.c"

static void only_selected_attributes_are_sent(struct kunit *test)
{
	struct pvrdma_qp_attr encoded, expected = {
		.sq_psn = cpu_to_le32(0xffffff),
		.qp_access_flags = cpu_to_le32(0xf),
	};
	struct ib_qp_attr attr;

	memset(&attr, 0xff, sizeof(attr));
	memset(&encoded, 0xff, sizeof(encoded));
	pvrdma_encode_qp_attr(&encoded, &attr, IB_QP_SQ_PSN | IB_QP_ACCESS_FLAGS);
	KUNIT_EXPECT_MEMEQ(test, &encoded, &expected, sizeof(expected));
}

static void an_impossible_state_is_an_error(struct kunit *test)
{
	struct pvrdma_qp_attr encoded = { .qp_state = cpu_to_le32(PVRDMA_QPS_ERR + 1) };
	struct ib_qp_attr attr;

	pvrdma_decode_qp_attr(&attr, &encoded, IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, attr.qp_state, IB_QPS_RTS);
	encoded.qp_state = cpu_to_le32(PVRDMA_QPS_ERR);
	pvrdma_decode_qp_attr(&attr, &encoded, IB_QPS_RTS);
	KUNIT_EXPECT_EQ(test, attr.qp_state, IB_QPS_ERR);
}

static void flags_come_with_their_values_or_not_at_all(struct kunit *test)
{
	struct pvrdma_cqe cqe = {
		.wc_flags = cpu_to_le32(~PVRDMA_WC_WITH_IMM),
		.invalidated_rkey = cpu_to_le32(0x1234),
		.smac = { 2, 0, 0, 0, 0, 7 },
		.network_hdr_type = PVRDMA_NETWORK_IPV4,
	};
	struct ib_wc wc = { .opcode = IB_WC_RECV };

	pvrdma_decode_cqe(&wc, &cqe);
	KUNIT_EXPECT_EQ(test, wc.wc_flags,
			IB_WC_GRH | IB_WC_WITH_INVALIDATE | IB_WC_WITH_SMAC |
				IB_WC_WITH_NETWORK_HDR_TYPE);
	KUNIT_EXPECT_EQ(test, wc.ex.invalidate_rkey, 0x1234);
	KUNIT_EXPECT_EQ(test, wc.smac[5], 7);
	KUNIT_EXPECT_EQ(test, wc.network_hdr_type, RDMA_NETWORK_IPV4);
}

static void an_unknown_status_is_a_general_error(struct kunit *test)
{
	struct pvrdma_cqe cqe;
	struct ib_wc wc = {};

	memset(&cqe, 0xff, sizeof(cqe));
	pvrdma_decode_cqe(&wc, &cqe);
	KUNIT_EXPECT_EQ(test, wc.status, IB_WC_GENERAL_ERR);
	KUNIT_EXPECT_EQ(test, wc.vendor_err, U32_MAX);
	KUNIT_EXPECT_EQ(test, wc.byte_len, 0);
}

static struct kunit_case cases[] = { KUNIT_CASE(only_selected_attributes_are_sent),
				     KUNIT_CASE(an_impossible_state_is_an_error),
				     KUNIT_CASE(flags_come_with_their_values_or_not_at_all),
				     KUNIT_CASE(an_unknown_status_is_a_general_error),
				     {} };

static struct kunit_suite suite = { .name = "pvrdma_translate", .test_cases = cases };
kunit_test_suite(suite);
