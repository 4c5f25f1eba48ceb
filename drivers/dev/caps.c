// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The driver's own copy of the device's capabilities, checked and cut to what can be used. */

#include <linux/bits.h>
#include <linux/limits.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <pvrdma/queue.h>
#include <asm/byteorder.h>

#include "dev/caps.h"

/*
 * Each ceiling is the most that the driver uses, whatever the device reports.
 *
 * A handle has 24 bits in a doorbell or an address vector. A QP's handle has only 16 bits in a CQE,
 * and the stock provider keeps only 16 bits of the size of its QP table.
 */
#define PVRDMA_CEILING_HANDLES PVRDMA_UAR_HANDLE_MASK
#define PVRDMA_CEILING_QPS PVRDMA_CQE_QP_MASK

/*
 * These ceilings let the largest queue fit in one page directory, and keep a QP's page count within
 * the 16 bits that CREATE_QP has for it.
 */
#define PVRDMA_CEILING_WRS 32768
#define PVRDMA_CEILING_SGES 32
#define PVRDMA_CEILING_CQES BIT(23)

/* The device's formats have 8 bits for a GID index, a P_Key index and a count of RDMA reads. */
#define PVRDMA_CEILING_TABLE_LEN 256
#define PVRDMA_CEILING_RD_ATOM 255

#define PVRDMA_PLAIN_ATOMICS (PVRDMA_ATOMIC_OP_COMP_SWAP | PVRDMA_ATOMIC_OP_FETCH_ADD)
#define PVRDMA_FAST_REG_FLAGS \
	(PVRDMA_BMME_FLAG_LOCAL_INV | PVRDMA_BMME_FLAG_REMOTE_INV | PVRDMA_BMME_FLAG_FAST_REG_WR)

static u32 pvrdma_cap(__le32 reported, u32 ceiling)
{
	return min(le32_to_cpu(reported), ceiling);
}

/*
 * Reads a limit that the in-tree driver works without. A device may leave such a limit at zero
 * (U28), and the ceiling is then used in its place.
 */
static u32 pvrdma_cap_if_given(__le32 reported, u32 ceiling)
{
	return pvrdma_cap(reported, ceiling) ?: ceiling;
}

/* A queue's size is rounded up to a power of two, so the limit on it must be rounded down. */
static u32 pvrdma_cap_slots(__le32 reported, u32 ceiling)
{
	return reported ? rounddown_pow_of_two(pvrdma_cap(reported, ceiling)) : 0;
}

static void pvrdma_caps_parse_queues(struct pvrdma_caps *caps, const struct pvrdma_device_caps *raw)
{
	caps->max_cq = pvrdma_cap(raw->max_cq, PVRDMA_CEILING_HANDLES);
	caps->max_cqe = pvrdma_cap_slots(raw->max_cqe, PVRDMA_CEILING_CQES);
	caps->max_qp = pvrdma_cap(raw->max_qp, PVRDMA_CEILING_QPS);
	caps->max_qp_wr = pvrdma_cap_slots(raw->max_qp_wr, PVRDMA_CEILING_WRS);
	caps->max_sge = pvrdma_cap(raw->max_sge, PVRDMA_CEILING_SGES);
	caps->max_sge_rd = caps->max_sge;
	if (caps->version >= PVRDMA_ROCEV2_VERSION && raw->max_sge_rd)
		caps->max_sge_rd = pvrdma_cap(raw->max_sge_rd, caps->max_sge);
	caps->max_qp_rd_atom = pvrdma_cap(raw->max_qp_rd_atom, PVRDMA_CEILING_RD_ATOM);
	caps->max_qp_init_rd_atom = pvrdma_cap(raw->max_qp_init_rd_atom, PVRDMA_CEILING_RD_ATOM);
	caps->has_atomics = raw->atomic_ops & PVRDMA_PLAIN_ATOMICS;

	if (raw->max_srq && raw->max_srq_wr && raw->max_srq_sge) {
		caps->max_srq = pvrdma_cap(raw->max_srq, PVRDMA_CEILING_HANDLES);
		caps->max_srq_wr = pvrdma_cap_slots(raw->max_srq_wr, PVRDMA_CEILING_WRS);
		caps->max_srq_sge = pvrdma_cap(raw->max_srq_sge, PVRDMA_CEILING_SGES);
	}
}

static void pvrdma_caps_parse_memory(struct pvrdma_caps *caps, const struct pvrdma_device_caps *raw)
{
	caps->max_pd = pvrdma_cap(raw->max_pd, PVRDMA_CEILING_HANDLES);
	caps->max_mr = pvrdma_cap_if_given(raw->max_mr, PVRDMA_CEILING_HANDLES);
	caps->max_mr_size = min_t(u64, le64_to_cpu(raw->max_mr_size) ?: U64_MAX,
				  PVRDMA_PAGE_DIR_MAX_PAGES * PVRDMA_PAGE_SIZE);

	if ((raw->bmme_flags & PVRDMA_FAST_REG_FLAGS) != PVRDMA_FAST_REG_FLAGS)
		return;

	caps->max_fast_reg_pages = PVRDMA_MAX_FAST_REG_PAGES;
	if (caps->version >= PVRDMA_ROCEV2_VERSION)
		caps->max_fast_reg_pages = pvrdma_cap_if_given(raw->max_fast_reg_page_list_len,
							       PVRDMA_MAX_FAST_REG_PAGES);
}

static const char *pvrdma_caps_check_protocol(const struct pvrdma_device_caps *raw, u32 version)
{
	if (version < PVRDMA_ROCEV1_VERSION)
		return "its version is below 17";
	if (raw->mode != PVRDMA_DEVICE_MODE_ROCE)
		return "it is not in RoCE mode";
	if (raw->gid_types == PVRDMA_GID_TYPE_FLAG_ROCE_V1)
		return NULL;
	if (raw->gid_types == PVRDMA_GID_TYPE_FLAG_ROCE_V2 && version >= PVRDMA_ROCEV2_VERSION)
		return NULL;
	return "it names no single RoCE version that it can speak";
}

static const char *pvrdma_caps_check_limits(const struct pvrdma_caps *caps)
{
	if (!caps->max_uar)
		return "it has no doorbell page";
	if (!caps->max_pd)
		return "it allows no protection domain";
	if (!caps->max_cq || !caps->max_cqe)
		return "it allows no completion queue";
	if (!caps->max_qp || !caps->max_qp_wr || !caps->max_sge)
		return "it allows no queue pair";
	if (!caps->gid_tbl_len || !caps->max_pkeys)
		return "it allows no address";
	return NULL;
}

const char *pvrdma_caps_parse(struct pvrdma_caps *caps, const struct pvrdma_device_caps *raw,
			      u32 version, u64 uar_npages)
{
	*caps = (struct pvrdma_caps){
		.version = min_t(u32, version, PVRDMA_VERSION),
		.gid_type = raw->gid_types,
		.fw_ver = le64_to_cpu(raw->fw_ver),
		.node_guid = raw->node_guid,
		.sys_image_guid = raw->sys_image_guid ?: raw->node_guid,
		.hw_ver = le32_to_cpu(raw->hw_ver),
		.max_uar = min_t(u64, pvrdma_cap(raw->max_uar, PVRDMA_CEILING_HANDLES), uar_npages),
		.max_ah = pvrdma_cap_if_given(raw->max_ah, PVRDMA_CEILING_HANDLES),
		.gid_tbl_len = pvrdma_cap(raw->gid_tbl_len, PVRDMA_CEILING_TABLE_LEN),
		.max_pkeys = min_t(u32, le16_to_cpu(raw->max_pkeys), PVRDMA_CEILING_TABLE_LEN),
		.local_ca_ack_delay = raw->local_ca_ack_delay,
	};
	pvrdma_caps_parse_queues(caps, raw);
	pvrdma_caps_parse_memory(caps, raw);

	return pvrdma_caps_check_protocol(raw, version) ?: pvrdma_caps_check_limits(caps);
}

u64 pvrdma_caps_max_mr_length(const struct pvrdma_caps *caps, u32 offset)
{
	return min_t(u64, caps->max_mr_size, PVRDMA_PAGE_DIR_MAX_PAGES * PVRDMA_PAGE_SIZE - offset);
}
