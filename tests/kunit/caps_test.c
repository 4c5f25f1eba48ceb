// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the driver makes of the capabilities that a device reports. */

#include <kunit/test.h>

#include "dev/caps.c"

#define UAR_PAGES 2048

static const struct pvrdma_device_caps usable = {
	.max_mr_size = cpu_to_le64(U32_MAX),
	.max_qp = cpu_to_le32(32768),
	.max_qp_wr = cpu_to_le32(1024),
	.max_sge = cpu_to_le32(16),
	.max_sge_rd = cpu_to_le32(8),
	.max_cq = cpu_to_le32(4096),
	.max_cqe = cpu_to_le32(262144),
	.max_mr = cpu_to_le32(262144),
	.max_pd = cpu_to_le32(4096),
	.max_ah = cpu_to_le32(4096),
	.max_uar = cpu_to_le32(512),
	.gid_tbl_len = cpu_to_le32(32),
	.max_pkeys = cpu_to_le16(1),
	.bmme_flags = PVRDMA_FAST_REG_FLAGS,
	.gid_types = PVRDMA_GID_TYPE_FLAG_ROCE_V1,
	.max_fast_reg_page_list_len = cpu_to_le32(64),
};

static struct pvrdma_caps parse(struct kunit *test, const struct pvrdma_device_caps *raw,
				u32 version)
{
	struct pvrdma_caps caps;

	KUNIT_ASSERT_NULL(test, pvrdma_caps_parse(&caps, raw, version, UAR_PAGES));
	return caps;
}

static void version_17_has_fields_that_mean_nothing(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, parse(test, &usable, 17).max_sge_rd, 16);
	KUNIT_EXPECT_EQ(test, parse(test, &usable, 17).max_fast_reg_pages, 128);
	KUNIT_EXPECT_EQ(test, parse(test, &usable, 18).max_sge_rd, 8);
	KUNIT_EXPECT_EQ(test, parse(test, &usable, 18).max_fast_reg_pages, 64);
	KUNIT_EXPECT_EQ(test, parse(test, &usable, 21).version, 20);
}

static void roce_v2_needs_version_18(struct kunit *test)
{
	struct pvrdma_device_caps raw = usable;
	struct pvrdma_caps caps;

	raw.gid_types = PVRDMA_GID_TYPE_FLAG_ROCE_V2;
	KUNIT_EXPECT_NOT_NULL(test, pvrdma_caps_parse(&caps, &raw, 17, UAR_PAGES));
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 18).gid_type, PVRDMA_GID_TYPE_FLAG_ROCE_V2);
}

static void depths_are_rounded_down(struct kunit *test)
{
	struct pvrdma_device_caps raw = usable;

	raw.max_qp_wr = cpu_to_le32(1000);
	raw.max_cqe = cpu_to_le32(4097);
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 20).max_qp_wr, 512);
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 20).max_cqe, 4096);
}

static void the_largest_objects_can_be_described(struct kunit *test)
{
	struct pvrdma_device_caps raw;
	struct pvrdma_caps caps;
	u64 qp_npages;

	memset(&raw, 0xff, sizeof(raw));
	raw.mode = PVRDMA_DEVICE_MODE_ROCE;
	raw.gid_types = PVRDMA_GID_TYPE_FLAG_ROCE_V2;
	caps = parse(test, &raw, 20);

	qp_npages = 1 + pvrdma_ring_npages(caps.max_qp_wr, pvrdma_sq_stride(caps.max_sge)) +
		    pvrdma_ring_npages(caps.max_qp_wr, pvrdma_rq_stride(caps.max_sge));
	KUNIT_EXPECT_LE(test, qp_npages, U16_MAX);
	KUNIT_EXPECT_LE(test, pvrdma_cq_npages(caps.max_cqe), PVRDMA_PAGE_DIR_MAX_PAGES);
	KUNIT_EXPECT_EQ(test, caps.max_mr_size, 1 << 30);
	KUNIT_EXPECT_EQ(test, caps.max_qp, 65535);
	KUNIT_EXPECT_EQ(test, caps.max_uar, UAR_PAGES);
	KUNIT_EXPECT_EQ(test, caps.max_fast_reg_pages, 128);
}

static void half_a_feature_is_none(struct kunit *test)
{
	struct pvrdma_device_caps raw = usable;

	raw.bmme_flags = PVRDMA_BMME_FLAG_FAST_REG_WR;
	raw.max_srq = cpu_to_le32(16);
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 20).max_fast_reg_pages, 0);
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 20).max_srq, 0);

	raw.bmme_flags |= PVRDMA_BMME_FLAG_LOCAL_INV | PVRDMA_BMME_FLAG_REMOTE_INV;
	raw.max_srq_wr = cpu_to_le32(1);
	raw.max_srq_sge = cpu_to_le32(1);
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 20).max_fast_reg_pages, 64);
	KUNIT_EXPECT_EQ(test, parse(test, &raw, 20).max_srq, 16);
}

static struct kunit_case cases[] = { KUNIT_CASE(version_17_has_fields_that_mean_nothing),
				     KUNIT_CASE(roce_v2_needs_version_18),
				     KUNIT_CASE(depths_are_rounded_down),
				     KUNIT_CASE(the_largest_objects_can_be_described),
				     KUNIT_CASE(half_a_feature_is_none),
				     {} };

static struct kunit_suite suite = { .name = "pvrdma_caps", .test_cases = cases };
kunit_test_suite(suite);

MODULE_DESCRIPTION("Tests of vmw_pvrdma's logic");
MODULE_LICENSE("Dual BSD/GPL");
