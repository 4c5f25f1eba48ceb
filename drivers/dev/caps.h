/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A checked, private copy of the device's capabilities, in which every limit is usable. */
#ifndef PVRDMA_DEV_CAPS_H
#define PVRDMA_DEV_CAPS_H

#include "hw/pvrdma_hw.h"

struct pvrdma_caps {
	u32 version; /* the lower of the device's and ours */
	enum pvrdma_gid_type gid_type;
	u64 fw_ver;
	__be64 node_guid;
	__be64 sys_image_guid;
	u32 hw_ver;
	u64 max_mr_size; /* of a region that starts on a page */
	u32 max_fast_reg_pages; /* 0 without fast registration */
	u32 max_uar;
	u32 max_pd;
	u32 max_mr;
	u32 max_ah;
	u32 max_cq;
	u32 max_cqe;
	u32 max_qp;
	u32 max_qp_wr;
	u32 max_sge;
	u32 max_sge_rd;
	u32 max_qp_rd_atom;
	u32 max_qp_init_rd_atom;
	u32 max_srq; /* 0 without SRQs */
	u32 max_srq_wr;
	u32 max_srq_sge;
	u32 gid_tbl_len;
	u32 max_pkeys;
	u8 local_ca_ack_delay;
	bool has_atomics;
};

/**
 * pvrdma_caps_parse() - check and trim what the device reports
 * @caps: filled in
 * @raw: a copy of the device's report, which it can no longer change
 * @version: its VERSION register
 * @uar_npages: the size of its doorbell BAR
 *
 * Return: NULL, or what makes the device unusable.
 */
const char *pvrdma_caps_parse(struct pvrdma_caps *caps, const struct pvrdma_device_caps *raw,
			      u32 version, u64 uar_npages);

/* The longest region that can start @offset bytes into a page. */
u64 pvrdma_caps_max_mr_length(const struct pvrdma_caps *caps, u32 offset);

#endif
