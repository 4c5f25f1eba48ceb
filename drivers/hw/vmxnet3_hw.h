/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Function 0's registers, shared area and descriptors, up to revision 6: docs/abi/vmxnet3-*. */
#ifndef VMXNET3_HW_H
#define VMXNET3_HW_H

#include <linux/types.h>

#define VMXNET3_BAR_PT 0
#define VMXNET3_BAR_VD 1

#define VMXNET3_PT_REG_SIZE 4096
#define VMXNET3_VD_REG_SIZE 4096
#define VMXNET3_REG_ALIGN 8

/*
 * The registers of BAR 0. Each offset starts an array that has a register for each interrupt or
 * queue, VMXNET3_REG_ALIGN bytes apart.
 */
enum vmxnet3_pt_reg {
	VMXNET3_REG_IMR = 0x0,
	VMXNET3_REG_TXPROD = 0x600,
	VMXNET3_REG_RXPROD = 0x800,
	VMXNET3_REG_RXPROD2 = 0xa00,
};

/* The registers of BAR 1. */
enum vmxnet3_vd_reg {
	VMXNET3_REG_VRRS = 0x0,
	VMXNET3_REG_UVRS = 0x8,
	VMXNET3_REG_DSAL = 0x10,
	VMXNET3_REG_DSAH = 0x18,
	VMXNET3_REG_CMD = 0x20,
	VMXNET3_REG_MACL = 0x28,
	VMXNET3_REG_MACH = 0x30,
	VMXNET3_REG_ICR = 0x38,
	VMXNET3_REG_ECR = 0x40,
};

enum vmxnet3_cmd {
	VMXNET3_CMD_ACTIVATE_DEV = 0xcafe0000,
	VMXNET3_CMD_QUIESCE_DEV = 0xcafe0001,
	VMXNET3_CMD_RESET_DEV = 0xcafe0002,
	VMXNET3_CMD_UPDATE_RX_MODE = 0xcafe0003,
	VMXNET3_CMD_UPDATE_MAC_FILTERS = 0xcafe0004,
	VMXNET3_CMD_UPDATE_VLAN_FILTERS = 0xcafe0005,
	VMXNET3_CMD_UPDATE_RSSIDT = 0xcafe0006,
	VMXNET3_CMD_UPDATE_IML = 0xcafe0007,
	VMXNET3_CMD_UPDATE_PMCFG = 0xcafe0008,
	VMXNET3_CMD_UPDATE_FEATURE = 0xcafe0009,
	VMXNET3_CMD_SET_COALESCE = 0xcafe000e,
	VMXNET3_CMD_SET_RSS_FIELDS = 0xcafe0010,
	VMXNET3_CMD_GET_QUEUE_STATUS = 0xf00d0000,
	VMXNET3_CMD_GET_STATS = 0xf00d0001,
	VMXNET3_CMD_GET_LINK = 0xf00d0002,
	VMXNET3_CMD_GET_PERM_MAC_LO = 0xf00d0003,
	VMXNET3_CMD_GET_PERM_MAC_HI = 0xf00d0004,
	VMXNET3_CMD_GET_DID_LO = 0xf00d0005,
	VMXNET3_CMD_GET_DID_HI = 0xf00d0006,
	VMXNET3_CMD_GET_DEV_EXTRA_INFO = 0xf00d0007,
	VMXNET3_CMD_GET_CONF_INTR = 0xf00d0008,
	VMXNET3_CMD_GET_TXDATA_DESC_SIZE = 0xf00d000a,
	VMXNET3_CMD_GET_COALESCE = 0xf00d000b,
	VMXNET3_CMD_GET_RSS_FIELDS = 0xf00d000c,
	VMXNET3_CMD_GET_MAX_QUEUES_CONF = 0xf00d000f,
};

/* The bit of revision 1 in VRRS, and of version 1 in UVRS. */
#define VMXNET3_REV1 0x1

/* Results of GET_LINK, GET_CONF_INTR, GET_TXDATA_DESC_SIZE and GET_MAX_QUEUES_CONF. */
#define VMXNET3_LINK_STATE 0x00000001u
#define VMXNET3_LINK_SPEED 0xffff0000u
#define VMXNET3_CONF_INTR_TYPE 0x3u
#define VMXNET3_CONF_INTR_MASK_MODE 0xcu
#define VMXNET3_TXDATA_DESC_SIZE 0xffffu
#define VMXNET3_QUEUES_CONF_TX 0x00ffu
#define VMXNET3_QUEUES_CONF_RX 0xff00u

#define VMXNET3_REV1_MAGIC 0xbabefee1

#define VMXNET3_INIT_GEN 1
#define VMXNET3_QUEUE_DESC_ALIGN 128
#define VMXNET3_RING_BA_ALIGN 512
#define VMXNET3_RING_SIZE_ALIGN 32
#define VMXNET3_TX_RING_MAX_SIZE 4096
#define VMXNET3_TC_RING_MAX_SIZE 4096
#define VMXNET3_RX_RING_MAX_SIZE 4096
#define VMXNET3_RX_RING2_MAX_SIZE 4096
#define VMXNET3_RC_RING_MAX_SIZE 8192

#define VMXNET3_MAX_TX_QUEUES 8
#define VMXNET3_MAX_RX_QUEUES 16
#define VMXNET3_MAX_INTRS 25
#define VMXNET3_MIN_MTU 60
#define VMXNET3_MAX_MTU 9000
#define VMXNET3_MAX_TX_BUF_SIZE 16384
#define VMXNET3_MAX_TXD_PER_PKT 16
#define VMXNET3_MAX_TSO_TXD_PER_PKT 24
#define VMXNET3_MAX_CSUM_OFFSET 1024
#define VMXNET3_HDR_COPY_SIZE 128
#define VMXNET3_MAX_RX_BUF_SIZE 16383
#define VMXNET3_MIN_T0_BUF_SIZE 128
#define VMXNET3_VFT_SIZE 128

/* From revision 3. */
#define VMXNET3_TXDATA_DESC_SIZE_ALIGN 64
#define VMXNET3_TXDATA_DESC_MIN_SIZE 128
#define VMXNET3_TXDATA_DESC_MAX_SIZE 2048
#define VMXNET3_RXDATA_DESC_SIZE_ALIGN 64
#define VMXNET3_RXDATA_DESC_MAX_SIZE 2048
#define VMXNET3_COAL_STATIC_MAX_DEPTH 128
#define VMXNET3_COAL_RBC_MIN_RATE 100
#define VMXNET3_COAL_RBC_MAX_RATE 100000

/* From revision 6. */
#define VMXNET3_EXT_MAX_TX_QUEUES 32
#define VMXNET3_EXT_MAX_RX_QUEUES 32
#define VMXNET3_EXT_MAX_INTRS 65
#define VMXNET3_V6_MAX_MTU 9190

#define VMXNET3_PM_MAX_FILTERS 6
#define VMXNET3_PM_MAX_PATTERN_SIZE 128
#define VMXNET3_PM_MAX_MASK_SIZE 16

#define UPT1_RSS_MAX_KEY_SIZE 40
#define UPT1_RSS_MAX_IND_TABLE_SIZE 128

enum vmxnet3_gos {
	VMXNET3_GOS_BITS_UNK = 0,
	VMXNET3_GOS_BITS_32 = 1,
	VMXNET3_GOS_BITS_64 = 2,
	VMXNET3_GOS_TYPE_LINUX = 1,
};

enum vmxnet3_feature {
	UPT1_F_RXCSUM = 0x1,
	UPT1_F_RSS = 0x2,
	UPT1_F_RXVLAN = 0x4,
	UPT1_F_LRO = 0x8,
	UPT1_F_RXINNEROFLD = 0x10,
};

enum vmxnet3_offload_mode {
	VMXNET3_OM_NONE = 0,
	VMXNET3_OM_ENCAP = 1,
	VMXNET3_OM_CSUM = 2,
	VMXNET3_OM_TSO = 3,
};

enum vmxnet3_buf_type {
	VMXNET3_RXD_BTYPE_HEAD = 0,
	VMXNET3_RXD_BTYPE_BODY = 1,
};

enum vmxnet3_rss_type {
	VMXNET3_RCD_RSS_TYPE_NONE = 0,
	VMXNET3_RCD_RSS_TYPE_IPV4 = 1,
	VMXNET3_RCD_RSS_TYPE_TCPIPV4 = 2,
	VMXNET3_RCD_RSS_TYPE_IPV6 = 3,
	VMXNET3_RCD_RSS_TYPE_TCPIPV6 = 4,
	VMXNET3_RCD_RSS_TYPE_UDPIPV4 = 5,
	VMXNET3_RCD_RSS_TYPE_UDPIPV6 = 6,
	VMXNET3_RCD_RSS_TYPE_ESPIPV4 = 7,
	VMXNET3_RCD_RSS_TYPE_ESPIPV6 = 8,
};

enum vmxnet3_rss_field {
	VMXNET3_RSS_FIELDS_TCPIP4 = 0x01,
	VMXNET3_RSS_FIELDS_TCPIP6 = 0x02,
	VMXNET3_RSS_FIELDS_UDPIP4 = 0x04,
	VMXNET3_RSS_FIELDS_UDPIP6 = 0x08,
	VMXNET3_RSS_FIELDS_ESPIP4 = 0x10,
	VMXNET3_RSS_FIELDS_ESPIP6 = 0x20,
};

enum vmxnet3_completion_type {
	VMXNET3_CDTYPE_TXCOMP = 0,
	VMXNET3_CDTYPE_RXCOMP = 3,
	VMXNET3_CDTYPE_RXCOMP_LRO = 4,
};

enum vmxnet3_coalesce_mode {
	VMXNET3_COALESCE_DISABLED = 0,
	VMXNET3_COALESCE_ADAPT = 1,
	VMXNET3_COALESCE_STATIC = 2,
	VMXNET3_COALESCE_RBC = 3,
};

enum vmxnet3_wakeup_event {
	VMXNET3_PM_WAKEUP_MAGIC = 0x1,
	VMXNET3_PM_WAKEUP_FILTER = 0x2,
};

enum vmxnet3_rx_mode {
	VMXNET3_RXM_UCAST = 0x1,
	VMXNET3_RXM_MCAST = 0x2,
	VMXNET3_RXM_BCAST = 0x4,
	VMXNET3_RXM_ALL_MULTI = 0x8,
	VMXNET3_RXM_PROMISC = 0x10,
};

enum vmxnet3_rss_hash_type {
	UPT1_RSS_HASH_TYPE_NONE = 0x0,
	UPT1_RSS_HASH_TYPE_IPV4 = 0x1,
	UPT1_RSS_HASH_TYPE_TCP_IPV4 = 0x2,
	UPT1_RSS_HASH_TYPE_IPV6 = 0x4,
	UPT1_RSS_HASH_TYPE_TCP_IPV6 = 0x8,
};

enum vmxnet3_rss_hash_func {
	UPT1_RSS_HASH_FUNC_NONE = 0,
	UPT1_RSS_HASH_FUNC_TOEPLITZ = 1,
};

enum vmxnet3_intr_type {
	VMXNET3_IT_AUTO = 0,
	VMXNET3_IT_INTX = 1,
	VMXNET3_IT_MSI = 2,
	VMXNET3_IT_MSIX = 3,
};

enum vmxnet3_intr_mask_mode {
	VMXNET3_IMM_AUTO = 0,
	VMXNET3_IMM_ACTIVE = 1,
	VMXNET3_IMM_LAZY = 2,
};

enum vmxnet3_intr_ctrl {
	VMXNET3_IC_DISABLE_ALL = 0x1,
};

enum vmxnet3_intr_moderation {
	UPT1_IML_NONE = 0,
	UPT1_IML_HIGHEST = 7,
	UPT1_IML_ADAPTIVE = 8,
};

enum vmxnet3_event {
	VMXNET3_ECR_RQERR = 0x1,
	VMXNET3_ECR_TQERR = 0x2,
	VMXNET3_ECR_LINK = 0x4,
	VMXNET3_ECR_DIC = 0x8,
	VMXNET3_ECR_DEBUG = 0x10,
};

enum vmxnet3_queue_error {
	VMXNET3_ERR_NOEOP = 0x80000000,
	VMXNET3_ERR_TXD_REUSE = 0x80000001,
	VMXNET3_ERR_BIG_PKT = 0x80000002,
	VMXNET3_ERR_DESC_NOT_SPT = 0x80000003,
	VMXNET3_ERR_SMALL_BUF = 0x80000004,
	VMXNET3_ERR_STRESS = 0x80000005,
	VMXNET3_ERR_SWITCH = 0x80000006,
	VMXNET3_ERR_TXD_INVALID = 0x80000007,
};

struct Vmxnet3_DriverInfo {
	__le32 version;
	__le32 gos;
	__le32 vmxnet3RevSpt;
	__le32 uptVerSpt;
};

/* The fields of Vmxnet3_DriverInfo.gos, which describes the guest OS. */
#define VMXNET3_GOS_BITS 0x00000003u
#define VMXNET3_GOS_TYPE 0x0000003cu

struct Vmxnet3_MiscConf {
	struct Vmxnet3_DriverInfo driverInfo;
	__le64 uptFeatures;
	__le64 ddPA;
	__le64 queueDescPA;
	__le32 ddLen;
	__le32 queueDescLen;
	__le32 mtu;
	__le16 maxNumRxSG;
	__u8 numTxQueues;
	__u8 numRxQueues;
	__u8 reserved[16];
};

struct Vmxnet3_IntrConf {
	__u8 autoMask;
	__u8 numIntrs;
	__u8 eventIntrIdx;
	__u8 modLevels[VMXNET3_MAX_INTRS];
	__le32 intrCtrl;
	__le64 reserved;
};

/* Replaces struct Vmxnet3_IntrConf when there are more than 8 TX or 16 RX queues. */
struct Vmxnet3_IntrConfExt {
	__u8 autoMask;
	__u8 numIntrs;
	__u8 eventIntrIdx;
	__u8 reserved;
	__le32 intrCtrl;
	__le32 reserved1;
	__u8 modLevels[VMXNET3_EXT_MAX_INTRS];
	__u8 reserved2[3];
};

struct Vmxnet3_RxFilterConf {
	__le32 rxMode;
	__le16 mfTableLen;
	__u8 _pad1[2];
	__le64 mfTablePA;
	__le32 vfTable[VMXNET3_VFT_SIZE];
};

struct Vmxnet3_VariableLenConfDesc {
	__le32 confVer;
	__le32 confLen;
	__le64 confPA;
};

struct Vmxnet3_DSDevRead {
	struct Vmxnet3_MiscConf misc;
	struct Vmxnet3_IntrConf intrConf;
	struct Vmxnet3_RxFilterConf rxFilterConf;
	struct Vmxnet3_VariableLenConfDesc rssConfDesc;
	struct Vmxnet3_VariableLenConfDesc pmConfDesc;
	struct Vmxnet3_VariableLenConfDesc pluginConfDesc;
};

struct Vmxnet3_DSDevReadExt {
	struct Vmxnet3_IntrConfExt intrConfExt;
};

/* A command's argument, which the device reads only during that command. */
union Vmxnet3_CmdInfo {
	struct Vmxnet3_VariableLenConfDesc varConf;
	__le32 setRssFields;
};

struct Vmxnet3_DriverShared {
	__le32 magic;
	__le32 size;
	struct Vmxnet3_DSDevRead devRead;
	__le32 ecr;
	__le32 reserved;
	union Vmxnet3_CmdInfo cu;
	struct Vmxnet3_DSDevReadExt devReadExt;
};

struct Vmxnet3_CoalesceRbc {
	__le32 rbc_rate;
};

struct Vmxnet3_CoalesceStatic {
	__le32 tx_depth;
	__le32 tx_comp_depth;
	__le32 rx_depth;
};

struct Vmxnet3_CoalesceScheme {
	__le32 coalMode;
	union {
		struct Vmxnet3_CoalesceRbc coalRbc;
		struct Vmxnet3_CoalesceStatic coalStatic;
	} coalPara;
};

struct Vmxnet3_PM_PktFilter {
	__u8 maskSize;
	__u8 patternSize;
	__u8 mask[VMXNET3_PM_MAX_MASK_SIZE];
	__u8 pattern[VMXNET3_PM_MAX_PATTERN_SIZE];
	__u8 pad[6];
};

struct Vmxnet3_PMConf {
	__le16 wakeUpEvents;
	__u8 numFilters;
	__u8 pad[5];
	struct Vmxnet3_PM_PktFilter filters[VMXNET3_PM_MAX_FILTERS];
};

struct UPT1_RSSConf {
	__le16 hashType;
	__le16 hashFunc;
	__le16 hashKeySize;
	__le16 indTableSize;
	__u8 hashKey[UPT1_RSS_MAX_KEY_SIZE];
	__u8 indTable[UPT1_RSS_MAX_IND_TABLE_SIZE];
};

struct Vmxnet3_QueueStatus {
	__u8 stopped;
	__u8 _pad[3];
	__le32 error;
};

struct UPT1_TxStats {
	__le64 TSOPktsTxOK;
	__le64 TSOBytesTxOK;
	__le64 ucastPktsTxOK;
	__le64 ucastBytesTxOK;
	__le64 mcastPktsTxOK;
	__le64 mcastBytesTxOK;
	__le64 bcastPktsTxOK;
	__le64 bcastBytesTxOK;
	__le64 pktsTxError;
	__le64 pktsTxDiscard;
};

struct UPT1_RxStats {
	__le64 LROPktsRxOK;
	__le64 LROBytesRxOK;
	__le64 ucastPktsRxOK;
	__le64 ucastBytesRxOK;
	__le64 mcastPktsRxOK;
	__le64 mcastBytesRxOK;
	__le64 bcastPktsRxOK;
	__le64 bcastBytesRxOK;
	__le64 pktsRxOutOfBuf;
	__le64 pktsRxError;
};

struct Vmxnet3_TxQueueCtrl {
	__le32 txNumDeferred;
	__le32 txThreshold;
	__le64 reserved;
};

struct Vmxnet3_TxQueueConf {
	__le64 txRingBasePA;
	__le64 dataRingBasePA;
	__le64 compRingBasePA;
	__le64 ddPA;
	__le64 reserved;
	__le32 txRingSize;
	__le32 dataRingSize;
	__le32 compRingSize;
	__le32 ddLen;
	__u8 intrIdx;
	__u8 _pad1;
	__le16 txDataRingDescSize;
	__u8 _pad2[4];
};

struct Vmxnet3_TxQueueDesc {
	struct Vmxnet3_TxQueueCtrl ctrl;
	struct Vmxnet3_TxQueueConf conf;
	struct Vmxnet3_QueueStatus status;
	struct UPT1_TxStats stats;
	__u8 _pad[88];
};

struct Vmxnet3_RxQueueCtrl {
	__u8 updateRxProd;
	__u8 _pad[7];
	__le64 reserved;
};

struct Vmxnet3_RxQueueConf {
	__le64 rxRingBasePA[2];
	__le64 compRingBasePA;
	__le64 ddPA;
	__le64 rxDataRingBasePA;
	__le32 rxRingSize[2];
	__le32 compRingSize;
	__le32 ddLen;
	__u8 intrIdx;
	__u8 _pad1;
	__le16 rxDataRingDescSize;
	__u8 _pad2[4];
};

struct Vmxnet3_RxQueueDesc {
	struct Vmxnet3_RxQueueCtrl ctrl;
	struct Vmxnet3_RxQueueConf conf;
	struct Vmxnet3_QueueStatus status;
	struct UPT1_RxStats stats;
	__u8 __pad[88];
};

struct Vmxnet3_TxDesc {
	__le64 addr;
	__le32 word2;
	__le32 word3;
};

/* word2 */
#define VMXNET3_TXD_LEN 0x00003fffu
#define VMXNET3_TXD_GEN 0x00004000u
#define VMXNET3_TXD_OCO 0x00008000u
#define VMXNET3_TXD_MSSCOF 0xfffc0000u
/* word3 */
#define VMXNET3_TXD_HLEN 0x000003ffu
#define VMXNET3_TXD_OM 0x00000c00u
#define VMXNET3_TXD_EOP 0x00001000u
#define VMXNET3_TXD_CQ 0x00002000u
#define VMXNET3_TXD_TI 0x00008000u
#define VMXNET3_TXD_TCI 0xffff0000u

struct Vmxnet3_TxDataDesc {
	__u8 data[VMXNET3_HDR_COPY_SIZE];
};

struct Vmxnet3_TxCompDesc {
	__le32 word0;
	__le32 ext2;
	__le32 ext3;
	__le32 word3;
};

/* word0 */
#define VMXNET3_TCD_TXDIDX 0x00000fffu
/* word3 */
#define VMXNET3_TCD_GEN 0x80000000u

struct Vmxnet3_RxDesc {
	__le64 addr;
	__le32 word2;
	__le32 ext1;
};

/* word2 */
#define VMXNET3_RXD_LEN 0x00003fffu
#define VMXNET3_RXD_BTYPE 0x00004000u
#define VMXNET3_RXD_GEN 0x80000000u

struct Vmxnet3_RxCompDesc {
	__le32 word0;
	__le32 rssHash;
	__le32 word2;
	__le32 word3;
};

/* word0 */
#define VMXNET3_RCD_RXDIDX 0x00000fffu
#define VMXNET3_RCD_HDR_INNER 0x00002000u
#define VMXNET3_RCD_EOP 0x00004000u
#define VMXNET3_RCD_SOP 0x00008000u
#define VMXNET3_RCD_RQID 0x03ff0000u
#define VMXNET3_RCD_RSSTYPE 0x3c000000u
#define VMXNET3_RCD_CNC 0x40000000u
/* word2 */
#define VMXNET3_RCD_LEN 0x00003fffu
#define VMXNET3_RCD_ERR 0x00004000u
#define VMXNET3_RCD_TS 0x00008000u
#define VMXNET3_RCD_TCI 0xffff0000u
/* word3 */
#define VMXNET3_RCD_TUC 0x00010000u
#define VMXNET3_RCD_UDP 0x00020000u
#define VMXNET3_RCD_TCP 0x00040000u
#define VMXNET3_RCD_IPC 0x00080000u
#define VMXNET3_RCD_V6 0x00100000u
#define VMXNET3_RCD_V4 0x00200000u
#define VMXNET3_RCD_FRG 0x00400000u
#define VMXNET3_RCD_FCS 0x00800000u
#define VMXNET3_RCD_TYPE 0x7f000000u
#define VMXNET3_RCD_GEN 0x80000000u
/* A completion of type VMXNET3_CDTYPE_RXCOMP_LRO has SEGCNT in rssHash, and MSS in word3. */
#define VMXNET3_RCD_SEGCNT 0x000000ffu
#define VMXNET3_RCD_MSS 0x0000ffffu

_Static_assert(sizeof(struct Vmxnet3_DriverShared) == 800, "shared area");
_Static_assert(sizeof(struct Vmxnet3_CoalesceScheme) == 16, "coalescing block");
_Static_assert(sizeof(struct Vmxnet3_PMConf) == 920, "wake-up block");
_Static_assert(sizeof(struct UPT1_RSSConf) == 176, "RSS block");
_Static_assert(sizeof(struct Vmxnet3_TxQueueDesc) == 256, "TX queue");
_Static_assert(sizeof(struct Vmxnet3_RxQueueDesc) == 256, "RX queue");
_Static_assert(sizeof(struct Vmxnet3_TxDesc) == 16, "TX descriptor");
_Static_assert(sizeof(struct Vmxnet3_TxCompDesc) == 16, "TX completion");
_Static_assert(sizeof(struct Vmxnet3_RxDesc) == 16, "RX descriptor");
_Static_assert(sizeof(struct Vmxnet3_RxCompDesc) == 16, "RX completion");

#endif
