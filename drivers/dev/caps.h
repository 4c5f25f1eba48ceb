/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver's own copy of the device's capabilities, checked and cut to what can be used. */
#ifndef PVRDMA_DEV_CAPS_H
#define PVRDMA_DEV_CAPS_H

#include "hw/pvrdma_hw.h"

/**
 * struct pvrdma_caps - what the device can do, as far as the driver can use it
 * @version: the device version in use, which is the lower of the device's and the driver's
 * @gid_type: the one RoCE version that the device speaks
 * @fw_ver: the firmware version
 * @node_guid: the node GUID
 * @sys_image_guid: the system image GUID, or @node_guid if the device reports none
 * @hw_ver: the hardware version
 * @max_mr_size: the bytes in the longest MR, if it starts on a page boundary. For other MRs, see
 *	pvrdma_caps_max_mr_length().
 * @max_fast_reg_pages: the most pages in a fast registration; 0 if the device cannot do those
 * @max_uar: the number of usable doorbell pages, including the kernel's
 * @max_pd: the most PDs
 * @max_mr: the most MRs
 * @max_ah: the most address handles, which exist only in the guest
 * @max_cq: the most CQs
 * @max_cqe: the most entries in a CQ; a power of two
 * @max_qp: the most QPs
 * @max_qp_wr: the most WRs in a send or receive queue; a power of two
 * @max_sge: the most SGEs in a send or a receive
 * @max_sge_rd: the most SGEs in an RDMA read
 * @max_qp_rd_atom: the most RDMA reads and atomics that a QP can be serving for its peer
 * @max_qp_init_rd_atom: the most RDMA reads and atomics that a QP can have in progress at its peer
 * @max_srq: the most SRQs; 0 if the device has none
 * @max_srq_wr: the most WRs in an SRQ; a power of two
 * @max_srq_sge: the most SGEs in a receive of an SRQ
 * @gid_tbl_len: the number of slots in the GID table
 * @max_pkeys: the number of slots in the P_Key table
 * @local_ca_ack_delay: the device's ACK delay, encoded as in verbs
 * @has_atomics: whether the device reports compare-and-swap or fetch-and-add
 */
struct pvrdma_caps {
	u32 version;
	enum pvrdma_gid_type gid_type;
	u64 fw_ver;
	__be64 node_guid;
	__be64 sys_image_guid;
	u32 hw_ver;
	u64 max_mr_size;
	u32 max_fast_reg_pages;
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
	u32 max_srq;
	u32 max_srq_wr;
	u32 max_srq_sge;
	u32 gid_tbl_len;
	u32 max_pkeys;
	u8 local_ca_ack_delay;
	bool has_atomics;
};

/**
 * pvrdma_caps_parse() - check what the device reports, and cut each limit to what can be used
 * @caps: receives the result
 * @raw: a copy of the device's report, which the device can no longer change
 * @version: the value of the VERSION register
 * @uar_npages: the size of the doorbell BAR, in pages
 *
 * Return: NULL, or a phrase for the kernel log that says why the device is unusable.
 */
const char *pvrdma_caps_parse(struct pvrdma_caps *caps, const struct pvrdma_device_caps *raw,
			      u32 version, u64 uar_npages);

/**
 * pvrdma_caps_max_mr_length() - find how long an MR can be
 * @caps: the device's capabilities
 * @offset: the offset of the MR's first byte in its page
 *
 * A page directory lists whole pages, so the @offset bytes before the MR count against the most
 * that a directory can describe.
 *
 * Return: the greatest length in bytes.
 */
u64 pvrdma_caps_max_mr_length(const struct pvrdma_caps *caps, u32 offset);

#endif
