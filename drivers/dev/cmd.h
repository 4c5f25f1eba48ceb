/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One function for each command. All need the device's lock, and fail as pvrdma_mbox_exec().
 * A create may also return -EPROTO with a valid handle: the object is not as asked, and the
 * caller must destroy it.
 */
#ifndef PVRDMA_DEV_CMD_H
#define PVRDMA_DEV_CMD_H

#include "dev/pdir.h"
#include "hw/pvrdma_hw_cmd.h"

/* The context that owns the kernel's objects. It is never created. */
#define PVRDMA_KERNEL_CONTEXT 0
#define PVRDMA_PORT_NUM 1

struct pvrdma_mr_params {
	u32 pd_handle;
	u32 flags; /* enum pvrdma_mr_flag; none for a user region */
	u32 access;
	u64 iova;
	u64 length;
	dma_addr_t pdir_dma;
	u32 npages;
};

struct pvrdma_mr_result {
	u32 handle;
	u32 lkey;
	u32 rkey;
};

struct pvrdma_queue_size {
	u32 nslots;
	u32 max_sge;
};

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

int pvrdma_cmd_query_port(struct pvrdma_dev *dev, struct pvrdma_port_attr *attr);
int pvrdma_cmd_query_pkey(struct pvrdma_dev *dev, u8 index, u16 *pkey);
int pvrdma_cmd_create_bind(struct pvrdma_dev *dev, u32 index, const u8 gid[16]);
int pvrdma_cmd_destroy_bind(struct pvrdma_dev *dev, u32 index, const u8 gid[16]);

int pvrdma_cmd_create_uc(struct pvrdma_dev *dev, u32 uar_index, u32 *handle);
int pvrdma_cmd_create_pd(struct pvrdma_dev *dev, u32 context_handle, u32 *handle);
int pvrdma_cmd_create_mr(struct pvrdma_dev *dev, const struct pvrdma_mr_params *params,
			 struct pvrdma_mr_result *result);
int pvrdma_cmd_create_cq(struct pvrdma_dev *dev, u32 context_handle, const struct pvrdma_pdir *pdir,
			 u32 nslots, u32 *handle);

int pvrdma_cmd_create_qp(struct pvrdma_dev *dev, const struct pvrdma_qp_params *params, u32 *handle,
			 u32 *qpn);
/* Leaves it to the caller to log a refusal: see pvrdma_mbox_exec_quietly(). */
int pvrdma_cmd_modify_qp(struct pvrdma_dev *dev, u32 handle, u32 mask,
			 const struct pvrdma_qp_attr *attr);
int pvrdma_cmd_query_qp(struct pvrdma_dev *dev, u32 handle, u32 mask, struct pvrdma_qp_attr *attr);

int pvrdma_cmd_create_srq(struct pvrdma_dev *dev, u32 pd_handle, const struct pvrdma_pdir *pdir,
			  struct pvrdma_queue_size size, u32 limit, u32 *handle);
int pvrdma_cmd_modify_srq(struct pvrdma_dev *dev, u32 handle, u32 limit);
int pvrdma_cmd_query_srq(struct pvrdma_dev *dev, u32 handle, u32 *limit);

/* After a refusal the device may still have the object, and use its memory (U6). */
int pvrdma_cmd_destroy(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, u32 handle);

#endif
