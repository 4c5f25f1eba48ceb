/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The formats that the device reads and writes on the data path: ring indices, WQEs, CQEs and
 * doorbells. Sections 13 to 17 of docs/abi/pvrdma-device.md describe them in full.
 */
#ifndef PVRDMA_UAPI_QUEUE_H
#define PVRDMA_UAPI_QUEUE_H

#include <linux/types.h>

/* Memory is always described to the device in pages of 4096 bytes, whatever the guest's are. */
#define PVRDMA_PAGE_SHIFT 12
#define PVRDMA_PAGE_SIZE (1U << PVRDMA_PAGE_SHIFT)

/* Despite the name, every kind of queue starts with a header page, for its pvrdma_ring_state. */
#define PVRDMA_QP_NUM_HEADER_PAGES 1

/*
 * A doorbell is a 32-bit write of an object's handle together with exactly one operation bit. QPs,
 * CQs and SRQs each have their own offset in the doorbell page (the UAR).
 */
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

/* The parts of the packed fields of struct pvrdma_av. */
#define PVRDMA_AV_PORT_SHIFT 24
#define PVRDMA_AV_TCLASS_SHIFT 20
#define PVRDMA_AV_FLOW_LABEL_MASK 0xfffffU
#define PVRDMA_AV_PATH_BITS_GRH 0x80

/* If a WR's Q_Key has this bit set, the QP's own Q_Key is to be sent in its place. */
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

/**
 * struct pvrdma_ring - the two shared indices of a ring, whose arithmetic ring.h explains
 * @prod_tail: the index at which the producer will write next. Only the producer advances it.
 * @cons_head: the index at which the consumer will read next. Only the consumer advances it.
 */
struct pvrdma_ring {
	__le32 prod_tail;
	__le32 cons_head;
};

/**
 * struct pvrdma_ring_state - the indices at the start of a queue's header page
 * @tx: the indices of a QP's send queue. Other kinds of queue leave them unused.
 * @rx: the indices of a QP's receive queue, or of an SRQ, a CQ or an event ring
 */
struct pvrdma_ring_state {
	struct pvrdma_ring tx;
	struct pvrdma_ring rx;
};

/**
 * struct pvrdma_av - an address vector, which says where a datagram goes
 * @port_pd: the port number in bits 31:24, and the PD's handle in bits 23:0
 * @sl_tclass_flowlabel: the traffic class in bits 27:20, and the flow label in bits 19:0. The
 *	service level is never sent, so bits 31:28 are zero.
 * @dgid: the destination GID
 * @src_path_bits: the source path bits, always with %PVRDMA_AV_PATH_BITS_GRH set
 * @gid_index: the slot of the source GID in the port's GID table
 * @stat_rate: the static rate; always zero
 * @hop_limit: the hop limit for the GRH
 * @dmac: the destination MAC address, which the guest has resolved
 * @reserved: zero
 *
 * The device has no address handles, so each UD send carries a whole address vector.
 */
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

/**
 * struct pvrdma_sge - one buffer of a WQE
 * @addr: the buffer's address within its MR. For a DMA region, that is a DMA address.
 * @length: the buffer's length in bytes
 * @lkey: the local key of the MR
 */
struct pvrdma_sge {
	__le64 addr;
	__le32 length;
	__le32 lkey;
};

/**
 * struct pvrdma_rq_wqe_hdr - the start of a WQE in a receive queue or an SRQ
 * @wr_id: a value that the device does not interpret, and returns in the CQE
 * @num_sge: how many &struct pvrdma_sge follow directly after this header
 * @total_len: reserved; zero
 */
struct pvrdma_rq_wqe_hdr {
	__le64 wr_id;
	__le32 num_sge;
	__le32 total_len;
};

/**
 * struct pvrdma_sq_wqe_hdr - the start of a WQE in a send queue
 * @wr_id: a value that the device does not interpret, and returns in the CQE
 * @num_sge: how many &struct pvrdma_sge follow directly after this header
 * @total_len: reserved; zero
 * @opcode: an &enum pvrdma_wr_opcode
 * @send_flags: bits of &enum pvrdma_send_flags
 * @ex: the extra operand of the opcodes that have one
 * @ex.imm_data: the immediate data of SEND_WITH_IMM and RDMA_WRITE_WITH_IMM
 * @ex.invalidate_rkey: the key to invalidate: the peer's for SEND_WITH_INV, and a local one for
 *	LOCAL_INV
 * @reserved: zero
 * @wr: the operands. The opcode and the QP's type select the member.
 * @wr.rdma: the operands of an RDMA read or write
 * @wr.rdma.remote_addr: the address in the peer's MR
 * @wr.rdma.rkey: the remote key of that MR
 * @wr.rdma.reserved: zero
 * @wr.atomic: the operands of an atomic operation
 * @wr.atomic.remote_addr: the address of the 64-bit word in the peer's MR
 * @wr.atomic.compare_add: the value to compare the word with, or to add to it
 * @wr.atomic.swap: the value that a compare-and-swap stores if the comparison succeeds
 * @wr.atomic.rkey: the remote key of the peer's MR
 * @wr.atomic.reserved: zero
 * @wr.fast_reg: the operands of FAST_REG_MR
 * @wr.fast_reg.iova_start: the address of the MR's first byte. Its low 12 bits are that byte's
 *	offset in the first page.
 * @wr.fast_reg.pl_pdir_dma: the DMA address of a page directory that lists the MR's pages
 * @wr.fast_reg.page_shift: always %PVRDMA_PAGE_SHIFT
 * @wr.fast_reg.page_list_len: the number of pages in the directory
 * @wr.fast_reg.length: the MR's length in bytes
 * @wr.fast_reg.access_flags: bits of &enum pvrdma_access_flags
 * @wr.fast_reg.rkey: the key that the MR is to have: the one from CREATE_MR, with the low 8 bits
 *	chosen by the MR's owner. Nothing else in the WQE identifies the MR.
 * @wr.fast_reg.reserved: zero
 * @wr.ud: the destination of a send on a UD or GSI QP
 * @wr.ud.remote_qpn: the number (not the handle) of the destination QP
 * @wr.ud.remote_qkey: the Q_Key to send
 * @wr.ud.av: the destination's address
 *
 * The header has the same size for every opcode. The device ignores the fields that the opcode does
 * not use.
 */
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

/**
 * struct pvrdma_cqe - an entry of a CQ, as the device writes it
 * @wr_id: the value from the WQE's header
 * @qp: the QP's handle (not its number), in the bits of %PVRDMA_CQE_QP_MASK. For a receive from an
 *	SRQ, this is the QP on which the message arrived.
 * @opcode: an &enum pvrdma_wc_opcode
 * @status: an &enum pvrdma_wc_status. After an error, the only other valid fields are @wr_id, @qp
 *	and @vendor_err.
 * @byte_len: the number of bytes transferred. For a datagram it is assumed to include the 40 bytes
 *	that the receive buffer has for the GRH.
 * @imm_data: the immediate data, if @wc_flags has %PVRDMA_WC_WITH_IMM
 * @invalidated_rkey: the key that the sender invalidated, if @wc_flags has
 *	%PVRDMA_WC_WITH_INVALIDATE
 * @src_qp: the QP number of a datagram's sender
 * @wc_flags: bits of &enum pvrdma_wc_flags
 * @vendor_err: an error code whose values are not documented
 * @pkey_index: the P_Key index of a received message, as in verbs
 * @slid: the source LID, as in verbs
 * @sl: the service level, as in verbs
 * @dlid_path_bits: the destination LID's path bits, as in verbs
 * @port_num: the port on which the message arrived
 * @smac: the sender's MAC address, if @wc_flags has %PVRDMA_WC_WITH_SMAC
 * @network_hdr_type: an &enum pvrdma_network_type, if @wc_flags has
 *	%PVRDMA_WC_WITH_NETWORK_HDR_TYPE
 * @reserved2: unused
 *
 * A CQE has no VLAN ID, even if @wc_flags has %PVRDMA_WC_WITH_VLAN.
 */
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

/**
 * pvrdma_ring_slots() - find the size of the smallest ring that holds a number of entries
 * @entries: the number of entries, which the caller has checked to be at most 2^31
 *
 * Return: @entries rounded up to a power of two, and at least 1.
 */
static inline __u32 pvrdma_ring_slots(__u32 entries)
{
	return entries <= 1 ? 1 : 1U << (32 - __builtin_clz(entries - 1));
}

/**
 * pvrdma_sq_stride() - find the size of a slot in a send queue
 * @max_sge: the queue's SGE count, exactly as it is given to CREATE_QP
 *
 * No command tells the device the size of a slot. The device is assumed to derive it from the SGE
 * count by this same rule.
 *
 * Return: the bytes of a WQE with @max_sge SGEs, rounded up to a power of two.
 */
static inline __u32 pvrdma_sq_stride(__u32 max_sge)
{
	return pvrdma_ring_slots(sizeof(struct pvrdma_sq_wqe_hdr) +
				 max_sge * sizeof(struct pvrdma_sge));
}

/**
 * pvrdma_rq_stride() - find the size of a slot in a receive queue or an SRQ
 * @max_sge: the queue's SGE count, exactly as it is given to CREATE_QP or CREATE_SRQ
 *
 * Return: the bytes of a WQE with @max_sge SGEs, rounded up to a power of two.
 */
static inline __u32 pvrdma_rq_stride(__u32 max_sge)
{
	return pvrdma_ring_slots(sizeof(struct pvrdma_rq_wqe_hdr) +
				 max_sge * sizeof(struct pvrdma_sge));
}

/**
 * pvrdma_ring_npages() - count the pages that a ring's slots fill
 * @nslots: the number of slots
 * @stride: the size of a slot in bytes
 *
 * Return: the number of pages, not counting the header page.
 */
static inline __u64 pvrdma_ring_npages(__u32 nslots, __u32 stride)
{
	return ((__u64)nslots * stride + PVRDMA_PAGE_SIZE - 1) >> PVRDMA_PAGE_SHIFT;
}

/**
 * pvrdma_cq_npages() - count the pages of a CQ
 * @nslots: the number of slots in its ring
 *
 * Return: the number of pages, including the header page.
 */
static inline __u64 pvrdma_cq_npages(__u32 nslots)
{
	return PVRDMA_QP_NUM_HEADER_PAGES + pvrdma_ring_npages(nslots, sizeof(struct pvrdma_cqe));
}

/**
 * pvrdma_srq_npages() - count the pages of an SRQ
 * @nslots: the number of slots in its ring
 * @max_sge: the SRQ's SGE count
 *
 * The stock provider allocates twice the pages that the slots need. It is not known whether the
 * device uses the second half (U21), so this count is doubled in the same way.
 *
 * Return: the number of pages, including the header page.
 */
static inline __u64 pvrdma_srq_npages(__u32 nslots, __u32 max_sge)
{
	return PVRDMA_QP_NUM_HEADER_PAGES +
	       2 * pvrdma_ring_npages(nslots, pvrdma_rq_stride(max_sge));
}

#endif
