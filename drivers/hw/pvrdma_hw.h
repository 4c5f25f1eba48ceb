/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Function 1's registers, shared region and events: docs/abi/pvrdma-device.md. */
#ifndef PVRDMA_HW_H
#define PVRDMA_HW_H

#include <linux/types.h>

#define PCI_DEVICE_ID_VMWARE_PVRDMA 0x0820
#define PVRDMA_BOARD_ID 1
#define PVRDMA_REV_ID 1

enum pvrdma_version {
	PVRDMA_ROCEV1_VERSION = 17,
	PVRDMA_ROCEV2_VERSION = 18,
	PVRDMA_PPN64_VERSION = 19,
	PVRDMA_QPHANDLE_VERSION = 20,
	PVRDMA_VERSION = 20,
};

enum pvrdma_pci_resource {
	PVRDMA_PCI_RESOURCE_MSIX = 0,
	PVRDMA_PCI_RESOURCE_REG = 1,
	PVRDMA_PCI_RESOURCE_UAR = 2,
};

enum pvrdma_reg {
	PVRDMA_REG_VERSION = 0x00,
	PVRDMA_REG_DSRLOW = 0x04,
	PVRDMA_REG_DSRHIGH = 0x08,
	PVRDMA_REG_CTL = 0x0c,
	PVRDMA_REG_REQUEST = 0x10,
	PVRDMA_REG_ERR = 0x14,
	PVRDMA_REG_ICR = 0x18,
	PVRDMA_REG_IMR = 0x1c,
	PVRDMA_REG_MACL = 0x20,
	PVRDMA_REG_MACH = 0x24,
};

enum pvrdma_device_ctl {
	PVRDMA_DEVICE_CTL_ACTIVATE = 0,
	PVRDMA_DEVICE_CTL_UNQUIESCE = 1,
	PVRDMA_DEVICE_CTL_RESET = 2,
};

#define PVRDMA_MAX_INTERRUPTS 3

enum pvrdma_intr_vector {
	PVRDMA_INTR_VECTOR_RESPONSE = 0,
	PVRDMA_INTR_VECTOR_ASYNC = 1,
	PVRDMA_INTR_VECTOR_CQ = 2,
};

enum pvrdma_intr_cause {
	PVRDMA_INTR_CAUSE_RESPONSE = 1 << 0,
	PVRDMA_INTR_CAUSE_ASYNC = 1 << 1,
	PVRDMA_INTR_CAUSE_CQ = 1 << 2,
};

/* A directory page lists table pages, and a table page lists data pages. */
#define PVRDMA_PTABLE_SHIFT 9
#define PVRDMA_PAGE_DIR_MAX_PAGES 262144

#define PVRDMA_MAX_FAST_REG_PAGES 128

/*
 * An event ring has four pages, of which only the header page and the first data page are used.
 * Whether the device accepts rings of other sizes is unknown (U18).
 */
#define PVRDMA_NUM_RING_PAGES 4
#define PVRDMA_ASYNC_RING_SLOTS 512
#define PVRDMA_NOTIFY_RING_SLOTS 1024

enum pvrdma_gos {
	PVRDMA_GOS_BITS_32 = 1,
	PVRDMA_GOS_BITS_64 = 2,
	PVRDMA_GOS_TYPE_LINUX = 1,
};

/* The bit positions of the fields of pvrdma_gos_info.gos_bits, which describes the guest OS. */
enum pvrdma_gos_shift {
	GOS_BITS_SHIFT = 0,
	GOS_TYPE_SHIFT = 2,
	GOS_VER_SHIFT = 6,
};

enum pvrdma_device_mode {
	PVRDMA_DEVICE_MODE_ROCE = 0,
};

enum pvrdma_gid_type {
	PVRDMA_GID_TYPE_FLAG_ROCE_V1 = 1 << 0,
	PVRDMA_GID_TYPE_FLAG_ROCE_V2 = 1 << 1,
};

enum pvrdma_atomic_op {
	PVRDMA_ATOMIC_OP_COMP_SWAP = 1 << 0,
	PVRDMA_ATOMIC_OP_FETCH_ADD = 1 << 1,
};

enum pvrdma_bmme_flag {
	PVRDMA_BMME_FLAG_LOCAL_INV = 1 << 0,
	PVRDMA_BMME_FLAG_REMOTE_INV = 1 << 1,
	PVRDMA_BMME_FLAG_FAST_REG_WR = 1 << 2,
};

enum pvrdma_eqe_type {
	PVRDMA_EVENT_CQ_ERR = 0,
	PVRDMA_EVENT_QP_FATAL = 1,
	PVRDMA_EVENT_QP_REQ_ERR = 2,
	PVRDMA_EVENT_QP_ACCESS_ERR = 3,
	PVRDMA_EVENT_COMM_EST = 4,
	PVRDMA_EVENT_SQ_DRAINED = 5,
	PVRDMA_EVENT_PATH_MIG = 6,
	PVRDMA_EVENT_PATH_MIG_ERR = 7,
	PVRDMA_EVENT_DEVICE_FATAL = 8,
	PVRDMA_EVENT_PORT_ACTIVE = 9,
	PVRDMA_EVENT_PORT_ERR = 10,
	PVRDMA_EVENT_LID_CHANGE = 11,
	PVRDMA_EVENT_PKEY_CHANGE = 12,
	PVRDMA_EVENT_SM_CHANGE = 13,
	PVRDMA_EVENT_SRQ_ERR = 14,
	PVRDMA_EVENT_SRQ_LIMIT_REACHED = 15,
	PVRDMA_EVENT_QP_LAST_WQE_REACHED = 16,
	PVRDMA_EVENT_CLIENT_REREGISTER = 17,
	PVRDMA_EVENT_GID_CHANGE = 18,
};

struct pvrdma_gos_info {
	__le32 gos_bits;
	__le32 pad;
};

struct pvrdma_device_caps {
	__le64 fw_ver;
	__be64 node_guid;
	__be64 sys_image_guid;
	__le64 max_mr_size;
	__le64 page_size_cap;
	__le64 atomic_arg_sizes;
	__le32 ex_comp_mask;
	__le32 device_cap_flags2;
	__le32 max_fa_bit_boundary;
	__le32 log_max_atomic_inline_arg;
	__le32 vendor_id;
	__le32 vendor_part_id;
	__le32 hw_ver;
	__le32 max_qp;
	__le32 max_qp_wr;
	__le32 device_cap_flags;
	__le32 max_sge;
	__le32 max_sge_rd;
	__le32 max_cq;
	__le32 max_cqe;
	__le32 max_mr;
	__le32 max_pd;
	__le32 max_qp_rd_atom;
	__le32 max_ee_rd_atom;
	__le32 max_res_rd_atom;
	__le32 max_qp_init_rd_atom;
	__le32 max_ee_init_rd_atom;
	__le32 max_ee;
	__le32 max_rdd;
	__le32 max_mw;
	__le32 max_raw_ipv6_qp;
	__le32 max_raw_ethy_qp;
	__le32 max_mcast_grp;
	__le32 max_mcast_qp_attach;
	__le32 max_total_mcast_qp_attach;
	__le32 max_ah;
	__le32 max_fmr;
	__le32 max_map_per_fmr;
	__le32 max_srq;
	__le32 max_srq_wr;
	__le32 max_srq_sge;
	__le32 max_uar;
	__le32 gid_tbl_len;
	__le16 max_pkeys;
	__u8 local_ca_ack_delay;
	__u8 phys_port_cnt;
	__u8 mode;
	__u8 atomic_ops;
	__u8 bmme_flags;
	__u8 gid_types;
	__le32 max_fast_reg_page_list_len;
};

struct pvrdma_ring_page_info {
	__le32 num_pages;
	__le32 reserved;
	__le64 pdir_dma;
};

struct pvrdma_device_shared_region {
	__le32 driver_version;
	__le32 pad;
	struct pvrdma_gos_info gos_info;
	__le64 cmd_slot_dma;
	__le64 resp_slot_dma;
	struct pvrdma_ring_page_info async_ring_pages;
	struct pvrdma_ring_page_info cq_ring_pages;
	__le64 uar_pfn64; /* below version 19 the device reads only the low half */
	struct pvrdma_device_caps caps;
};

struct pvrdma_eqe {
	__le32 type;
	__le32 info;
};

struct pvrdma_cqne {
	__le32 info;
};

_Static_assert(sizeof(struct pvrdma_device_caps) == 208, "capabilities");
_Static_assert(sizeof(struct pvrdma_device_shared_region) == 280, "shared region");

#endif
