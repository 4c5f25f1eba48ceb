/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One function for each of the device's commands.
 *
 * Every function here runs its command as pvrdma_mbox_exec() does, and returns that function's
 * errors. So each one needs the device's lock, may sleep, and may reset the device before it
 * returns. Output arguments are valid only after success, unless the function says otherwise.
 */
#ifndef PVRDMA_DEV_CMD_H
#define PVRDMA_DEV_CMD_H

#include "dev/pdir.h"
#include "hw/pvrdma_hw_cmd.h"

/* The handle of the context that owns the kernel's objects. It exists without a CREATE_UC. */
#define PVRDMA_KERNEL_CONTEXT 0
#define PVRDMA_PORT_NUM 1

/**
 * struct pvrdma_mr_params - the arguments of CREATE_MR
 * @pd_handle: the handle of the MR's PD
 * @flags: bits of &enum pvrdma_mr_flag, which select a DMA or fast-registration MR; 0 for a user MR
 * @access: bits of &enum pvrdma_access_flags
 * @iova: the address by which WQEs and peers name a user MR's first byte; otherwise 0
 * @length: the length of a user MR in bytes; otherwise 0
 * @pdir_dma: the DMA address of a user MR's page directory; otherwise 0
 * @npages: the number of pages in a user MR, or the most that a fast-registration MR will map
 */
struct pvrdma_mr_params {
	u32 pd_handle;
	u32 flags;
	u32 access;
	u64 iova;
	u64 length;
	dma_addr_t pdir_dma;
	u32 npages;
};

/**
 * struct pvrdma_mr_result - the device's response to CREATE_MR
 * @handle: the MR's handle, which is needed only to destroy it
 * @lkey: the MR's local key
 * @rkey: the MR's remote key
 */
struct pvrdma_mr_result {
	u32 handle;
	u32 lkey;
	u32 rkey;
};

/**
 * struct pvrdma_queue_size - the dimensions of a send queue, a receive queue or an SRQ
 * @nslots: the number of WQEs in the ring, a power of two
 * @max_sge: the most SGEs in a WQE, which determines the size of a slot
 */
struct pvrdma_queue_size {
	u32 nslots;
	u32 max_sge;
};

/**
 * struct pvrdma_qp_params - the arguments of CREATE_QP
 * @type: RC, UD or GSI
 * @pd_handle: the handle of the QP's PD
 * @send_cq_handle: the handle of the CQ on which sends complete
 * @recv_cq_handle: the handle of the CQ on which receives complete
 * @srq_handle: the handle of the QP's SRQ if @has_srq, and otherwise 0
 * @has_srq: whether the QP takes its receives from an SRQ
 * @signal_all: whether every send gives a CQE, and not only the signalled ones
 * @sq: the size of the send queue
 * @rq: the size of the receive queue; all zero if @has_srq
 * @pdir: lists the header page, then the send queue's pages, and then the receive queue's
 */
struct pvrdma_qp_params {
	enum pvrdma_qp_type type;
	u32 pd_handle;
	u32 send_cq_handle;
	u32 recv_cq_handle;
	u32 srq_handle;
	bool has_srq;
	bool signal_all;
	struct pvrdma_queue_size sq;
	struct pvrdma_queue_size rq;
	const struct pvrdma_pdir *pdir;
};

/**
 * pvrdma_cmd_query_port() - read the attributes of the device's one port
 * @dev: the device
 * @attr: receives the attributes, unchecked and in the device's format
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_query_port(struct pvrdma_dev *dev, struct pvrdma_port_attr *attr);

/**
 * pvrdma_cmd_query_pkey() - read an entry of the port's P_Key table
 * @dev: the device
 * @index: the slot to read
 * @pkey: receives the P_Key
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_query_pkey(struct pvrdma_dev *dev, u8 index, u16 *pkey);

/**
 * pvrdma_cmd_create_bind() - put a GID into the device's GID table
 * @dev: the device
 * @index: the slot, which must be empty. What the device does with an occupied one is unknown
 *	(U25).
 * @gid: the GID
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_create_bind(struct pvrdma_dev *dev, u32 index, const u8 gid[16]);

/**
 * pvrdma_cmd_destroy_bind() - remove a GID from the device's GID table
 * @dev: the device
 * @index: the slot to empty
 * @gid: the GID that is in that slot
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_destroy_bind(struct pvrdma_dev *dev, u32 index, const u8 gid[16]);

/**
 * pvrdma_cmd_create_uc() - create a user context on the device
 * @dev: the device
 * @uar_index: the context's doorbell page, from pvrdma_uar_alloc()
 * @handle: receives the context's handle
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_create_uc(struct pvrdma_dev *dev, u32 uar_index, u32 *handle);

/**
 * pvrdma_cmd_create_pd() - create a PD on the device
 * @dev: the device
 * @context_handle: the handle of the user context that owns the PD, or %PVRDMA_KERNEL_CONTEXT
 * @handle: receives the PD's handle
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_create_pd(struct pvrdma_dev *dev, u32 context_handle, u32 *handle);

/**
 * pvrdma_cmd_create_mr() - create an MR on the device
 * @dev: the device
 * @params: describes the MR
 * @result: receives the MR's handle and keys
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_create_mr(struct pvrdma_dev *dev, const struct pvrdma_mr_params *params,
			 struct pvrdma_mr_result *result);

/**
 * pvrdma_cmd_create_cq() - create a CQ on the device
 * @dev: the device
 * @context_handle: the handle of the user context that owns the CQ, or %PVRDMA_KERNEL_CONTEXT
 * @pdir: lists the CQ's pages, starting with the header page
 * @nslots: the number of CQEs in the ring, a power of two
 * @handle: receives the CQ's handle
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, an error of pvrdma_mbox_exec(), or -EPROTO if the device has created a CQ of another
 *	size. After -EPROTO, @handle is valid and the caller must destroy the CQ.
 */
int pvrdma_cmd_create_cq(struct pvrdma_dev *dev, u32 context_handle, const struct pvrdma_pdir *pdir,
			 u32 nslots, u32 *handle);

/**
 * pvrdma_cmd_create_qp() - create a QP on the device, in the RESET state
 * @dev: the device
 * @params: describes the QP
 * @handle: receives the QP's handle
 * @qpn: receives the QP number, which can differ from the handle from device version 20 on
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, an error of pvrdma_mbox_exec(), or -EPROTO if the QP number does not fit in 24 bits.
 *	After -EPROTO, @handle is valid and the caller must destroy the QP.
 */
int pvrdma_cmd_create_qp(struct pvrdma_dev *dev, const struct pvrdma_qp_params *params, u32 *handle,
			 u32 *qpn);

/**
 * pvrdma_cmd_modify_qp() - change a QP's state or attributes
 * @dev: the device
 * @handle: the QP's handle
 * @mask: the IB_QP_* bits of the attributes to change
 * @attr: the new values, in the device's format
 *
 * Unlike the other commands, this one does not log a refusal, because the caller may be able to
 * name the limit that caused it. See pvrdma_mbox_exec_quietly().
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_modify_qp(struct pvrdma_dev *dev, u32 handle, u32 mask,
			 const struct pvrdma_qp_attr *attr);

/**
 * pvrdma_cmd_query_qp() - read a QP's state and attributes
 * @dev: the device
 * @handle: the QP's handle
 * @mask: the IB_QP_* bits of the attributes that are wanted
 * @attr: receives the attributes, unchecked and in the device's format
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_query_qp(struct pvrdma_dev *dev, u32 handle, u32 mask, struct pvrdma_qp_attr *attr);

/**
 * pvrdma_cmd_create_srq() - create an SRQ on the device
 * @dev: the device
 * @pd_handle: the handle of the SRQ's PD
 * @pdir: lists the SRQ's pages, starting with the header page
 * @size: the size of the ring
 * @limit: the SRQ's limit, as for pvrdma_cmd_modify_srq(), or 0 for none
 * @handle: receives the SRQ's handle
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_create_srq(struct pvrdma_dev *dev, u32 pd_handle, const struct pvrdma_pdir *pdir,
			  struct pvrdma_queue_size size, u32 limit, u32 *handle);

/**
 * pvrdma_cmd_modify_srq() - set an SRQ's limit
 * @dev: the device
 * @handle: the SRQ's handle
 * @limit: asks for an SRQ_LIMIT_REACHED event when fewer receives than this are left
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_modify_srq(struct pvrdma_dev *dev, u32 handle, u32 limit);

/**
 * pvrdma_cmd_query_srq() - read an SRQ's limit
 * @dev: the device
 * @handle: the SRQ's handle
 * @limit: receives the limit
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_query_srq(struct pvrdma_dev *dev, u32 handle, u32 *limit);

/**
 * pvrdma_cmd_destroy() - destroy a user context, PD, MR, CQ, SRQ or QP on the device
 * @dev: the device
 * @cmd: the DESTROY command for that kind of object
 * @handle: the object's handle
 *
 * After success, the device no longer uses the object's memory. What state a refusal leaves is
 * unknown (U6), so the caller must then assume that the device still has the object and uses its
 * memory.
 *
 * Context: The caller holds the device's lock. May sleep.
 * Return: 0, or an error of pvrdma_mbox_exec().
 */
int pvrdma_cmd_destroy(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, u32 handle);

#endif
