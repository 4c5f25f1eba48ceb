/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/* What the device reads and writes on the data path: docs/abi/pvrdma-device.md, 13 to 17. */
#ifndef PVRDMA_UAPI_QUEUE_H
#define PVRDMA_UAPI_QUEUE_H

#include <linux/types.h>

/* The device's page, whatever the guest's is. */
#define PVRDMA_PAGE_SHIFT 12
#define PVRDMA_PAGE_SIZE (1U << PVRDMA_PAGE_SHIFT)

/* Every queue, not only a QP, starts with one page that holds a pvrdma_ring_state. */
#define PVRDMA_QP_NUM_HEADER_PAGES 1

/* A doorbell is a handle and exactly one operation bit, written at the object's offset. */
#define PVRDMA_UAR_HANDLE_MASK 0x00ffffffU
#define PVRDMA_UAR_QP_OFFSET 0
#define PVRDMA_UAR_QP_SEND (1U << 30)
#define PVRDMA_UAR_QP_RECV (1U << 31)
#define PVRDMA_UAR_CQ_OFFSET 4
#define PVRDMA_UAR_CQ_ARM_SOL (1U << 29)
#define PVRDMA_UAR_CQ_ARM (1U << 30)
#define PVRDMA_UAR_CQ_POLL (1U << 31)
#define PVRDMA_UAR_SRQ_OFFSET 8
#define PVRDMA_UAR_SRQ_RECV (1U << 30)

/* The bits of pvrdma_cqe.qp that hold the QP's handle. */
#define PVRDMA_CQE_QP_MASK 0xffffU

#define PVRDMA_AV_PORT_SHIFT 24
#define PVRDMA_AV_TCLASS_SHIFT 20
#define PVRDMA_AV_FLOW_LABEL_MASK 0xfffffU
#define PVRDMA_AV_PATH_BITS_GRH 0x80

/* A requested Q_Key with this bit stands for the QP's own. */
#define PVRDMA_QKEY_USE_OWN (1U << 31)

enum pvrdma_wr_opcode {
	PVRDMA_WR_RDMA_WRITE = 0,
	PVRDMA_WR_RDMA_WRITE_WITH_IMM = 1,
	PVRDMA_WR_SEND = 2,
	PVRDMA_WR_SEND_WITH_IMM = 3,
	PVRDMA_WR_RDMA_READ = 4,
	PVRDMA_WR_ATOMIC_CMP_AND_SWP = 5,
	PVRDMA_WR_ATOMIC_FETCH_AND_ADD = 6,
	PVRDMA_WR_SEND_WITH_INV = 8,
	PVRDMA_WR_LOCAL_INV = 10,
	PVRDMA_WR_FAST_REG_MR = 11,
};

enum pvrdma_send_flags {
	PVRDMA_SEND_FENCE = 1 << 0,
	PVRDMA_SEND_SIGNALED = 1 << 1,
	PVRDMA_SEND_SOLICITED = 1 << 2,
};

enum pvrdma_access_flags {
	PVRDMA_ACCESS_LOCAL_WRITE = 1 << 0,
	PVRDMA_ACCESS_REMOTE_WRITE = 1 << 1,
	PVRDMA_ACCESS_REMOTE_READ = 1 << 2,
	PVRDMA_ACCESS_REMOTE_ATOMIC = 1 << 3,
};

enum pvrdma_wc_status {
	PVRDMA_WC_SUCCESS = 0,
	PVRDMA_WC_LOC_LEN_ERR = 1,
	PVRDMA_WC_LOC_QP_OP_ERR = 2,
	PVRDMA_WC_LOC_EEC_OP_ERR = 3,
	PVRDMA_WC_LOC_PROT_ERR = 4,
	PVRDMA_WC_WR_FLUSH_ERR = 5,
	PVRDMA_WC_MW_BIND_ERR = 6,
	PVRDMA_WC_BAD_RESP_ERR = 7,
	PVRDMA_WC_LOC_ACCESS_ERR = 8,
	PVRDMA_WC_REM_INV_REQ_ERR = 9,
	PVRDMA_WC_REM_ACCESS_ERR = 10,
	PVRDMA_WC_REM_OP_ERR = 11,
	PVRDMA_WC_RETRY_EXC_ERR = 12,
	PVRDMA_WC_RNR_RETRY_EXC_ERR = 13,
	PVRDMA_WC_LOC_RDD_VIOL_ERR = 14,
	PVRDMA_WC_REM_INV_RD_REQ_ERR = 15,
	PVRDMA_WC_REM_ABORT_ERR = 16,
	PVRDMA_WC_INV_EECN_ERR = 17,
	PVRDMA_WC_INV_EEC_STATE_ERR = 18,
	PVRDMA_WC_FATAL_ERR = 19,
	PVRDMA_WC_RESP_TIMEOUT_ERR = 20,
	PVRDMA_WC_GENERAL_ERR = 21,
};

enum pvrdma_wc_opcode {
	PVRDMA_WC_SEND = 0,
	PVRDMA_WC_RDMA_WRITE = 1,
	PVRDMA_WC_RDMA_READ = 2,
	PVRDMA_WC_COMP_SWAP = 3,
	PVRDMA_WC_FETCH_ADD = 4,
	PVRDMA_WC_LOCAL_INV = 7,
	PVRDMA_WC_FAST_REG_MR = 8,
	PVRDMA_WC_RECV = 128,
	PVRDMA_WC_RECV_RDMA_WITH_IMM = 129,
};

enum pvrdma_wc_flags {
	PVRDMA_WC_GRH = 1 << 0,
	PVRDMA_WC_WITH_IMM = 1 << 1,
	PVRDMA_WC_WITH_INVALIDATE = 1 << 2,
	PVRDMA_WC_IP_CSUM_OK = 1 << 3,
	PVRDMA_WC_WITH_SMAC = 1 << 4,
	PVRDMA_WC_WITH_VLAN = 1 << 5,
	PVRDMA_WC_WITH_NETWORK_HDR_TYPE = 1 << 6,
};

enum pvrdma_network_type {
	PVRDMA_NETWORK_ROCE_V1 = 0,
	PVRDMA_NETWORK_IPV4 = 1,
	PVRDMA_NETWORK_IPV6 = 2,
};

struct pvrdma_ring {
	__le32 prod_tail;
	__le32 cons_head;
};

/* Only a send queue uses tx. */
struct pvrdma_ring_state {
	struct pvrdma_ring tx;
	struct pvrdma_ring rx;
};

struct pvrdma_av {
	__le32 port_pd;
	__le32 sl_tclass_flowlabel;
	__u8 dgid[16];
	__u8 src_path_bits;
	__u8 gid_index;
	__u8 stat_rate;
	__u8 hop_limit;
	__u8 dmac[6];
	__u8 reserved[6];
};

struct pvrdma_sge {
	__le64 addr;
	__le32 length;
	__le32 lkey;
};

/* Both kinds of WQE header are followed directly by their SGEs. */
struct pvrdma_rq_wqe_hdr {
	__le64 wr_id;
	__le32 num_sge;
	__le32 total_len;
};

struct pvrdma_sq_wqe_hdr {
	__le64 wr_id;
	__le32 num_sge;
	__le32 total_len;
	__le32 opcode;
	__le32 send_flags;
	union {
		__be32 imm_data;
		__le32 invalidate_rkey;
	} ex;
	__le32 reserved;
	union {
		struct {
			__le64 remote_addr;
			__le32 rkey;
			__le32 reserved;
		} rdma;
		struct {
			__le64 remote_addr;
			__le64 compare_add;
			__le64 swap;
			__le32 rkey;
			__le32 reserved;
		} atomic;
		struct {
			__le64 iova_start;
			__le64 pl_pdir_dma;
			__le32 page_shift;
			__le32 page_list_len;
			__le32 length;
			__le32 access_flags;
			__le32 rkey;
			__le32 reserved;
		} fast_reg;
		struct {
			__le32 remote_qpn;
			__le32 remote_qkey;
			struct pvrdma_av av;
		} ud;
	} wr;
};

struct pvrdma_cqe {
	__le64 wr_id;
	__le64 qp;
	__le32 opcode;
	__le32 status;
	__le32 byte_len;
	union {
		__be32 imm_data;
		__le32 invalidated_rkey;
	};
	__le32 src_qp;
	__le32 wc_flags;
	__le32 vendor_err;
	__le16 pkey_index;
	__le16 slid;
	__u8 sl;
	__u8 dlid_path_bits;
	__u8 port_num;
	__u8 smac[6];
	__u8 network_hdr_type;
	__u8 reserved2[6];
};

_Static_assert(sizeof(struct pvrdma_av) == 40, "address vector");
_Static_assert(sizeof(struct pvrdma_rq_wqe_hdr) == 16, "receive WQE header");
_Static_assert(sizeof(struct pvrdma_sq_wqe_hdr) == 80, "send WQE header");
_Static_assert(sizeof(struct pvrdma_cqe) == 64, "CQE");

/* The slots of a ring that holds @entries, which the caller has bounded by 2^31. */
static inline __u32 pvrdma_ring_slots(__u32 entries)
{
	return entries <= 1 ? 1 : 1U << (32 - __builtin_clz(entries - 1));
}

/* No command carries a stride: the device derives it from the SGE count in the same way. */
static inline __u32 pvrdma_sq_stride(__u32 max_sge)
{
	return pvrdma_ring_slots(sizeof(struct pvrdma_sq_wqe_hdr) +
				 max_sge * sizeof(struct pvrdma_sge));
}

static inline __u32 pvrdma_rq_stride(__u32 max_sge)
{
	return pvrdma_ring_slots(sizeof(struct pvrdma_rq_wqe_hdr) +
				 max_sge * sizeof(struct pvrdma_sge));
}

/* The pages that a ring's slots fill, without the header page. */
static inline __u64 pvrdma_ring_npages(__u32 nslots, __u32 stride)
{
	return ((__u64)nslots * stride + PVRDMA_PAGE_SIZE - 1) >> PVRDMA_PAGE_SHIFT;
}

static inline __u64 pvrdma_cq_npages(__u32 nslots)
{
	return PVRDMA_QP_NUM_HEADER_PAGES + pvrdma_ring_npages(nslots, sizeof(struct pvrdma_cqe));
}

/* Doubled as the stock provider's is, since the device may use the second half (U21). */
static inline __u64 pvrdma_srq_npages(__u32 nslots, __u32 max_sge)
{
	return PVRDMA_QP_NUM_HEADER_PAGES +
	       2 * pvrdma_ring_npages(nslots, pvrdma_rq_stride(max_sge));
}

#endif
