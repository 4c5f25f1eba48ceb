// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One function for each command: encodes the request and decodes the response. */

#include "dev/cmd.h"
#include "dev/dev.h"

#define PVRDMA_QPN_MAX GENMASK(23, 0)

/* The whole union is copied to the device, and "= {}" is not guaranteed to clear all of it. */
static void *pvrdma_req_init(union pvrdma_cmd_req *req)
{
	return memset(req, 0, sizeof(*req));
}

int pvrdma_cmd_query_port(struct pvrdma_dev *dev, struct pvrdma_port_attr *attr)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_query_port *cmd = pvrdma_req_init(&req);
	int err;

	cmd->port_num = PVRDMA_PORT_NUM;
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_QUERY_PORT, &req, &resp);
	if (!err)
		*attr = resp.query_port_resp.attrs;
	return err;
}

int pvrdma_cmd_query_pkey(struct pvrdma_dev *dev, u8 index, u16 *pkey)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_query_pkey *cmd = pvrdma_req_init(&req);
	int err;

	cmd->port_num = PVRDMA_PORT_NUM;
	cmd->index = index;
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_QUERY_PKEY, &req, &resp);
	if (!err)
		*pkey = le16_to_cpu(resp.query_pkey_resp.pkey);
	return err;
}

int pvrdma_cmd_create_bind(struct pvrdma_dev *dev, u32 index, const u8 gid[16])
{
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_create_bind *cmd = pvrdma_req_init(&req);

	cmd->mtu = cpu_to_le32(PVRDMA_BIND_MTU);
	cmd->vlan = cpu_to_le32(PVRDMA_BIND_NO_VLAN);
	cmd->index = cpu_to_le32(index);
	cmd->gid_type = dev->caps.gid_type;
	memcpy(cmd->new_gid, gid, sizeof(cmd->new_gid));
	return pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_BIND, &req, NULL);
}

int pvrdma_cmd_destroy_bind(struct pvrdma_dev *dev, u32 index, const u8 gid[16])
{
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_destroy_bind *cmd = pvrdma_req_init(&req);

	cmd->index = cpu_to_le32(index);
	memcpy(cmd->dest_gid, gid, sizeof(cmd->dest_gid));
	return pvrdma_mbox_exec(dev, PVRDMA_CMD_DESTROY_BIND, &req, NULL);
}

int pvrdma_cmd_create_uc(struct pvrdma_dev *dev, u32 uar_index, u32 *handle)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_create_uc *cmd = pvrdma_req_init(&req);
	int err;

	cmd->pfn64 = cpu_to_le64(pvrdma_uar_pfn(dev, uar_index));
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_UC, &req, &resp);
	if (!err)
		*handle = le32_to_cpu(resp.create_uc_resp.ctx_handle);
	return err;
}

int pvrdma_cmd_create_pd(struct pvrdma_dev *dev, u32 context_handle, u32 *handle)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_create_pd *cmd = pvrdma_req_init(&req);
	int err;

	cmd->ctx_handle = cpu_to_le32(context_handle);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_PD, &req, &resp);
	if (!err)
		*handle = le32_to_cpu(resp.create_pd_resp.pd_handle);
	return err;
}

int pvrdma_cmd_create_mr(struct pvrdma_dev *dev, const struct pvrdma_mr_params *params,
			 struct pvrdma_mr_result *result)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_create_mr *cmd = pvrdma_req_init(&req);
	int err;

	cmd->start = cpu_to_le64(params->iova);
	cmd->length = cpu_to_le64(params->length);
	cmd->pdir_dma = cpu_to_le64(params->pdir_dma);
	cmd->pd_handle = cpu_to_le32(params->pd_handle);
	cmd->access_flags = cpu_to_le32(params->access);
	cmd->flags = cpu_to_le32(params->flags);
	cmd->nchunks = cpu_to_le32(params->npages);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_MR, &req, &resp);
	if (err)
		return err;

	result->handle = le32_to_cpu(resp.create_mr_resp.mr_handle);
	result->lkey = le32_to_cpu(resp.create_mr_resp.lkey);
	result->rkey = le32_to_cpu(resp.create_mr_resp.rkey);
	return 0;
}

int pvrdma_cmd_create_cq(struct pvrdma_dev *dev, u32 context_handle, const struct pvrdma_pdir *pdir,
			 u32 nslots, u32 *handle)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_create_cq *cmd = pvrdma_req_init(&req);
	int err;

	cmd->pdir_dma = cpu_to_le64(pdir->directory.dma);
	cmd->ctx_handle = cpu_to_le32(context_handle);
	cmd->cqe = cpu_to_le32(nslots);
	cmd->nchunks = cpu_to_le32(pdir->npages);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_CQ, &req, &resp);
	if (err)
		return err;

	*handle = le32_to_cpu(resp.create_cq_resp.cq_handle);
	if (resp.create_cq_resp.cqe != cmd->cqe) {
		dev_err_ratelimited(&dev->pdev->dev, "the device resized a CQ of %u entries\n",
				    nslots);
		return -EPROTO;
	}
	return 0;
}

static void pvrdma_encode_create_qp(struct pvrdma_cmd_create_qp *cmd,
				    const struct pvrdma_qp_params *params)
{
	u32 sq_stride = pvrdma_sq_stride(params->sq.max_sge);

	cmd->pdir_dma = cpu_to_le64(params->pdir->directory.dma);
	cmd->pd_handle = cpu_to_le32(params->pd_handle);
	cmd->send_cq_handle = cpu_to_le32(params->send_cq_handle);
	cmd->recv_cq_handle = cpu_to_le32(params->recv_cq_handle);
	cmd->srq_handle = cpu_to_le32(params->srq_handle);
	cmd->max_send_wr = cpu_to_le32(params->sq.nslots);
	cmd->max_recv_wr = cpu_to_le32(params->rq.nslots);
	cmd->max_send_sge = cpu_to_le32(params->sq.max_sge);
	cmd->max_recv_sge = cpu_to_le32(params->rq.max_sge);
	cmd->access_flags = cpu_to_le32(PVRDMA_ACCESS_LOCAL_WRITE);
	cmd->total_chunks = cpu_to_le16(params->pdir->npages);
	cmd->send_chunks = cpu_to_le16(pvrdma_ring_npages(params->sq.nslots, sq_stride));
	cmd->sq_sig_all = params->signal_all;
	cmd->qp_type = params->type;
	cmd->is_srq = params->has_srq;
}

int pvrdma_cmd_create_qp(struct pvrdma_dev *dev, const struct pvrdma_qp_params *params, u32 *handle,
			 u32 *qpn)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	int err;

	pvrdma_encode_create_qp(pvrdma_req_init(&req), params);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_QP, &req, &resp);
	if (err)
		return err;

	*qpn = le32_to_cpu(resp.create_qp_resp.qpn);
	*handle = *qpn;
	if (dev->caps.version >= PVRDMA_QPHANDLE_VERSION)
		*handle = le32_to_cpu(resp.create_qp_resp_v2.qp_handle);

	if (*qpn > PVRDMA_QPN_MAX) {
		dev_err_ratelimited(&dev->pdev->dev, "the device gave QP number %#x\n", *qpn);
		return -EPROTO;
	}
	return 0;
}

int pvrdma_cmd_modify_qp(struct pvrdma_dev *dev, u32 handle, u32 mask,
			 const struct pvrdma_qp_attr *attr)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_modify_qp *cmd = pvrdma_req_init(&req);

	cmd->qp_handle = cpu_to_le32(handle);
	cmd->attr_mask = cpu_to_le32(mask);
	cmd->attrs = *attr;
	return pvrdma_mbox_exec_quietly(dev, PVRDMA_CMD_MODIFY_QP, &req, &resp);
}

int pvrdma_cmd_query_qp(struct pvrdma_dev *dev, u32 handle, u32 mask, struct pvrdma_qp_attr *attr)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_query_qp *cmd = pvrdma_req_init(&req);
	int err;

	cmd->qp_handle = cpu_to_le32(handle);
	cmd->attr_mask = cpu_to_le32(mask);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_QUERY_QP, &req, &resp);
	if (!err)
		*attr = resp.query_qp_resp.attrs;
	return err;
}

int pvrdma_cmd_create_srq(struct pvrdma_dev *dev, u32 pd_handle, const struct pvrdma_pdir *pdir,
			  struct pvrdma_queue_size size, u32 limit, u32 *handle)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_create_srq *cmd = pvrdma_req_init(&req);
	int err;

	cmd->pdir_dma = cpu_to_le64(pdir->directory.dma);
	cmd->pd_handle = cpu_to_le32(pd_handle);
	cmd->nchunks = cpu_to_le32(pdir->npages);
	cmd->attrs.max_wr = cpu_to_le32(size.nslots);
	cmd->attrs.max_sge = cpu_to_le32(size.max_sge);
	cmd->attrs.srq_limit = cpu_to_le32(limit);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_CREATE_SRQ, &req, &resp);
	if (!err)
		*handle = le32_to_cpu(resp.create_srq_resp.srqn);
	return err;
}

int pvrdma_cmd_modify_srq(struct pvrdma_dev *dev, u32 handle, u32 limit)
{
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_modify_srq *cmd = pvrdma_req_init(&req);

	cmd->srq_handle = cpu_to_le32(handle);
	cmd->attr_mask = cpu_to_le32(PVRDMA_SRQ_LIMIT);
	cmd->attrs.srq_limit = cpu_to_le32(limit);
	return pvrdma_mbox_exec(dev, PVRDMA_CMD_MODIFY_SRQ, &req, NULL);
}

int pvrdma_cmd_query_srq(struct pvrdma_dev *dev, u32 handle, u32 *limit)
{
	union pvrdma_cmd_resp resp;
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_query_srq *cmd = pvrdma_req_init(&req);
	int err;

	cmd->srq_handle = cpu_to_le32(handle);
	err = pvrdma_mbox_exec(dev, PVRDMA_CMD_QUERY_SRQ, &req, &resp);
	if (!err)
		*limit = le32_to_cpu(resp.query_srq_resp.attrs.srq_limit);
	return err;
}

int pvrdma_cmd_destroy(struct pvrdma_dev *dev, enum pvrdma_cmd cmd, u32 handle)
{
	union pvrdma_cmd_req req;
	struct pvrdma_cmd_destroy *destroy = pvrdma_req_init(&req);

	destroy->handle = cpu_to_le32(handle);
	return pvrdma_mbox_exec(dev, cmd, &req, NULL);
}
