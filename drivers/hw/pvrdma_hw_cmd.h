/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Function 1's commands and responses: docs/abi/pvrdma-device.md, sections 11 and 12. */
#ifndef PVRDMA_HW_CMD_H
#define PVRDMA_HW_CMD_H

#include <linux/types.h>

enum pvrdma_cmd {
	PVRDMA_CMD_QUERY_PORT = 0,
	PVRDMA_CMD_QUERY_PKEY = 1,
	PVRDMA_CMD_CREATE_PD = 2,
	PVRDMA_CMD_DESTROY_PD = 3,
	PVRDMA_CMD_CREATE_MR = 4,
	PVRDMA_CMD_DESTROY_MR = 5,
	PVRDMA_CMD_CREATE_CQ = 6,
	PVRDMA_CMD_RESIZE_CQ = 7,
	PVRDMA_CMD_DESTROY_CQ = 8,
	PVRDMA_CMD_CREATE_QP = 9,
	PVRDMA_CMD_MODIFY_QP = 10,
	PVRDMA_CMD_QUERY_QP = 11,
	PVRDMA_CMD_DESTROY_QP = 12,
	PVRDMA_CMD_CREATE_UC = 13,
	PVRDMA_CMD_DESTROY_UC = 14,
	PVRDMA_CMD_CREATE_BIND = 15,
	PVRDMA_CMD_DESTROY_BIND = 16,
	PVRDMA_CMD_CREATE_SRQ = 17,
	PVRDMA_CMD_MODIFY_SRQ = 18,
	PVRDMA_CMD_QUERY_SRQ = 19,
	PVRDMA_CMD_DESTROY_SRQ = 20,
	PVRDMA_CMD_MAX = 21,
};

/* The ack field of a response is this value plus the command's number. */
#define PVRDMA_CMD_FIRST_RESP 0x80000000U

/*
 * CREATE_BIND always carries this MTU and VLAN, whatever the netdev's settings are, because the
 * effect of other values on the device is unknown (U25).
 */
#define PVRDMA_BIND_MTU 1024
#define PVRDMA_BIND_NO_VLAN 0xfff

/* The one bit of pvrdma_cmd_modify_srq.attr_mask. */
#define PVRDMA_SRQ_LIMIT 0x2

enum pvrdma_mr_flag {
	PVRDMA_MR_FLAG_DMA = 1 << 0,
	PVRDMA_MR_FLAG_FRMR = 1 << 1,
};

enum pvrdma_mtu {
	PVRDMA_MTU_256 = 1,
	PVRDMA_MTU_512 = 2,
	PVRDMA_MTU_1024 = 3,
	PVRDMA_MTU_2048 = 4,
	PVRDMA_MTU_4096 = 5,
};

enum pvrdma_port_state {
	PVRDMA_PORT_NOP = 0,
	PVRDMA_PORT_DOWN = 1,
	PVRDMA_PORT_INIT = 2,
	PVRDMA_PORT_ARMED = 3,
	PVRDMA_PORT_ACTIVE = 4,
	PVRDMA_PORT_ACTIVE_DEFER = 5,
};

enum pvrdma_ah_flags {
	PVRDMA_AH_GRH = 1 << 0,
};

enum pvrdma_qp_type {
	PVRDMA_QPT_GSI = 1,
	PVRDMA_QPT_RC = 2,
	PVRDMA_QPT_UD = 4,
};

enum pvrdma_qp_state {
	PVRDMA_QPS_RESET = 0,
	PVRDMA_QPS_INIT = 1,
	PVRDMA_QPS_RTR = 2,
	PVRDMA_QPS_RTS = 3,
	PVRDMA_QPS_SQD = 4,
	PVRDMA_QPS_SQE = 5,
	PVRDMA_QPS_ERR = 6,
};

enum pvrdma_mig_state {
	PVRDMA_MIG_MIGRATED = 0,
	PVRDMA_MIG_REARM = 1,
	PVRDMA_MIG_ARMED = 2,
};

enum pvrdma_qp_attr_mask {
	PVRDMA_QP_STATE = 1 << 0,
	PVRDMA_QP_CUR_STATE = 1 << 1,
	PVRDMA_QP_EN_SQD_ASYNC_NOTIFY = 1 << 2,
	PVRDMA_QP_ACCESS_FLAGS = 1 << 3,
	PVRDMA_QP_PKEY_INDEX = 1 << 4,
	PVRDMA_QP_PORT = 1 << 5,
	PVRDMA_QP_QKEY = 1 << 6,
	PVRDMA_QP_AV = 1 << 7,
	PVRDMA_QP_PATH_MTU = 1 << 8,
	PVRDMA_QP_TIMEOUT = 1 << 9,
	PVRDMA_QP_RETRY_CNT = 1 << 10,
	PVRDMA_QP_RNR_RETRY = 1 << 11,
	PVRDMA_QP_RQ_PSN = 1 << 12,
	PVRDMA_QP_MAX_QP_RD_ATOMIC = 1 << 13,
	PVRDMA_QP_ALT_PATH = 1 << 14,
	PVRDMA_QP_MIN_RNR_TIMER = 1 << 15,
	PVRDMA_QP_SQ_PSN = 1 << 16,
	PVRDMA_QP_MAX_DEST_RD_ATOMIC = 1 << 17,
	PVRDMA_QP_PATH_MIG_STATE = 1 << 18,
	PVRDMA_QP_CAP = 1 << 19,
	PVRDMA_QP_DEST_QPN = 1 << 20,
};

struct pvrdma_port_attr {
	__le32 state;
	__le32 max_mtu;
	__le32 active_mtu;
	__le32 gid_tbl_len;
	__le32 port_cap_flags;
	__le32 max_msg_sz;
	__le32 bad_pkey_cntr;
	__le32 qkey_viol_cntr;
	__le16 pkey_tbl_len;
	__le16 lid;
	__le16 sm_lid;
	__u8 lmc;
	__u8 max_vl_num;
	__u8 sm_sl;
	__u8 subnet_timeout;
	__u8 init_type_reply;
	__u8 active_width;
	__u8 active_speed;
	__u8 phys_state;
	__u8 reserved[2];
};

struct pvrdma_global_route {
	__u8 dgid[16];
	__le32 flow_label;
	__u8 sgid_index;
	__u8 hop_limit;
	__u8 traffic_class;
	__u8 reserved;
};

struct pvrdma_ah_attr {
	struct pvrdma_global_route grh;
	__le16 dlid;
	__le16 vlan_id;
	__u8 sl;
	__u8 src_path_bits;
	__u8 static_rate;
	__u8 ah_flags;
	__u8 port_num;
	__u8 dmac[6];
	__u8 reserved;
};

struct pvrdma_qp_cap {
	__le32 max_send_wr;
	__le32 max_recv_wr;
	__le32 max_send_sge;
	__le32 max_recv_sge;
	__le32 max_inline_data;
	__le32 reserved;
};

struct pvrdma_qp_attr {
	__le32 qp_state;
	__le32 cur_qp_state;
	__le32 path_mtu;
	__le32 path_mig_state;
	__le32 qkey;
	__le32 rq_psn;
	__le32 sq_psn;
	__le32 dest_qp_num;
	__le32 qp_access_flags;
	__le16 pkey_index;
	__le16 alt_pkey_index;
	__u8 en_sqd_async_notify;
	__u8 sq_draining;
	__u8 max_rd_atomic;
	__u8 max_dest_rd_atomic;
	__u8 min_rnr_timer;
	__u8 port_num;
	__u8 timeout;
	__u8 retry_cnt;
	__u8 rnr_retry;
	__u8 alt_port_num;
	__u8 alt_timeout;
	__u8 reserved[5];
	struct pvrdma_qp_cap cap;
	struct pvrdma_ah_attr ah_attr;
	struct pvrdma_ah_attr alt_ah_attr;
};

struct pvrdma_srq_attr {
	__le32 max_wr;
	__le32 max_sge;
	__le32 srq_limit;
	__le32 reserved;
};

struct pvrdma_cmd_hdr {
	/* Any value. Whether the device echoes it in the response is unknown (U5). */
	__le64 response;
	__le32 cmd;
	__le32 reserved;
};

struct pvrdma_cmd_resp_hdr {
	__le64 response;
	__le32 ack;
	__u8 err;
	__u8 reserved[3];
};

struct pvrdma_cmd_query_port {
	struct pvrdma_cmd_hdr hdr;
	__u8 port_num;
	__u8 reserved[7];
};

struct pvrdma_cmd_query_port_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	struct pvrdma_port_attr attrs;
};

struct pvrdma_cmd_query_pkey {
	struct pvrdma_cmd_hdr hdr;
	__u8 port_num;
	__u8 index;
	__u8 reserved[6];
};

struct pvrdma_cmd_query_pkey_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le16 pkey;
	__u8 reserved[6];
};

struct pvrdma_cmd_create_uc {
	struct pvrdma_cmd_hdr hdr;
	__le64 pfn64; /* below version 19 the device reads only the low half */
};

struct pvrdma_cmd_create_uc_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 ctx_handle;
	__le32 reserved;
};

struct pvrdma_cmd_create_pd {
	struct pvrdma_cmd_hdr hdr;
	__le32 ctx_handle;
	__le32 reserved;
};

struct pvrdma_cmd_create_pd_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 pd_handle;
	__le32 reserved;
};

struct pvrdma_cmd_create_mr {
	struct pvrdma_cmd_hdr hdr;
	__le64 start;
	__le64 length;
	__le64 pdir_dma;
	__le32 pd_handle;
	__le32 access_flags;
	__le32 flags;
	__le32 nchunks;
};

struct pvrdma_cmd_create_mr_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 mr_handle;
	__le32 lkey;
	__le32 rkey;
	__le32 reserved;
};

struct pvrdma_cmd_create_cq {
	struct pvrdma_cmd_hdr hdr;
	__le64 pdir_dma;
	__le32 ctx_handle;
	__le32 cqe;
	__le32 nchunks;
	__le32 reserved;
};

struct pvrdma_cmd_create_cq_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 cq_handle;
	__le32 cqe;
};

struct pvrdma_cmd_create_srq {
	struct pvrdma_cmd_hdr hdr;
	__le64 pdir_dma;
	__le32 pd_handle;
	__le32 nchunks;
	struct pvrdma_srq_attr attrs;
	__u8 srq_type;
	__u8 reserved[7];
};

struct pvrdma_cmd_create_srq_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 srqn;
	__le32 reserved;
};

struct pvrdma_cmd_modify_srq {
	struct pvrdma_cmd_hdr hdr;
	__le32 srq_handle;
	__le32 attr_mask;
	struct pvrdma_srq_attr attrs;
};

struct pvrdma_cmd_query_srq {
	struct pvrdma_cmd_hdr hdr;
	__le32 srq_handle;
	__le32 reserved;
};

struct pvrdma_cmd_query_srq_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	struct pvrdma_srq_attr attrs;
};

struct pvrdma_cmd_create_qp {
	struct pvrdma_cmd_hdr hdr;
	__le64 pdir_dma;
	__le32 pd_handle;
	__le32 send_cq_handle;
	__le32 recv_cq_handle;
	__le32 srq_handle;
	__le32 max_send_wr;
	__le32 max_recv_wr;
	__le32 max_send_sge;
	__le32 max_recv_sge;
	__le32 max_inline_data;
	__le32 lkey;
	__le32 access_flags;
	__le16 total_chunks;
	__le16 send_chunks;
	__le16 max_atomic_arg;
	__u8 sq_sig_all;
	__u8 qp_type;
	__u8 is_srq;
	__u8 reserved[3];
};

struct pvrdma_cmd_create_qp_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 qpn;
	__le32 max_send_wr;
	__le32 max_recv_wr;
	__le32 max_send_sge;
	__le32 max_recv_sge;
	__le32 max_inline_data;
};

/* The response to CREATE_QP from version 20, in which a QP has a handle besides its number. */
struct pvrdma_cmd_create_qp_resp_v2 {
	struct pvrdma_cmd_resp_hdr hdr;
	__le32 qpn;
	__le32 qp_handle;
	__le32 max_send_wr;
	__le32 max_recv_wr;
	__le32 max_send_sge;
	__le32 max_recv_sge;
	__le32 max_inline_data;
	__le32 pad;
};

struct pvrdma_cmd_modify_qp {
	struct pvrdma_cmd_hdr hdr;
	__le32 qp_handle;
	__le32 attr_mask;
	struct pvrdma_qp_attr attrs;
};

struct pvrdma_cmd_query_qp {
	struct pvrdma_cmd_hdr hdr;
	__le32 qp_handle;
	__le32 attr_mask;
};

struct pvrdma_cmd_query_qp_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	struct pvrdma_qp_attr attrs;
};

struct pvrdma_cmd_create_bind {
	struct pvrdma_cmd_hdr hdr;
	__le32 mtu;
	__le32 vlan;
	__le32 index;
	__u8 new_gid[16];
	__u8 gid_type;
	__u8 reserved[3];
};

struct pvrdma_cmd_destroy_bind {
	struct pvrdma_cmd_hdr hdr;
	__le32 index;
	__u8 dest_gid[16];
	__le32 reserved;
};

/* DESTROY_UC, DESTROY_PD, DESTROY_MR, DESTROY_CQ, DESTROY_QP and DESTROY_SRQ share this layout. */
struct pvrdma_cmd_destroy {
	struct pvrdma_cmd_hdr hdr;
	__le32 handle;
	__le32 reserved;
};

union pvrdma_cmd_req {
	struct pvrdma_cmd_hdr hdr;
	struct pvrdma_cmd_query_port query_port;
	struct pvrdma_cmd_query_pkey query_pkey;
	struct pvrdma_cmd_create_uc create_uc;
	struct pvrdma_cmd_create_pd create_pd;
	struct pvrdma_cmd_create_mr create_mr;
	struct pvrdma_cmd_create_cq create_cq;
	struct pvrdma_cmd_create_srq create_srq;
	struct pvrdma_cmd_modify_srq modify_srq;
	struct pvrdma_cmd_query_srq query_srq;
	struct pvrdma_cmd_create_qp create_qp;
	struct pvrdma_cmd_modify_qp modify_qp;
	struct pvrdma_cmd_query_qp query_qp;
	struct pvrdma_cmd_create_bind create_bind;
	struct pvrdma_cmd_destroy_bind destroy_bind;
	struct pvrdma_cmd_destroy destroy;
};

union pvrdma_cmd_resp {
	struct pvrdma_cmd_resp_hdr hdr;
	struct pvrdma_cmd_query_port_resp query_port_resp;
	struct pvrdma_cmd_query_pkey_resp query_pkey_resp;
	struct pvrdma_cmd_create_uc_resp create_uc_resp;
	struct pvrdma_cmd_create_pd_resp create_pd_resp;
	struct pvrdma_cmd_create_mr_resp create_mr_resp;
	struct pvrdma_cmd_create_cq_resp create_cq_resp;
	struct pvrdma_cmd_create_srq_resp create_srq_resp;
	struct pvrdma_cmd_query_srq_resp query_srq_resp;
	struct pvrdma_cmd_create_qp_resp create_qp_resp;
	struct pvrdma_cmd_create_qp_resp_v2 create_qp_resp_v2;
	struct pvrdma_cmd_query_qp_resp query_qp_resp;
};

_Static_assert(sizeof(struct pvrdma_qp_attr) == 160, "QP attributes");
_Static_assert(sizeof(union pvrdma_cmd_req) == 184, "largest request");
_Static_assert(sizeof(union pvrdma_cmd_resp) == 176, "largest response");

#endif
