// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "common/record.h"
#include "device.h"
#include "qp_attr.h"
#include "send.h"
#include "trace.h"

#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, {} })

static const char *const register_names[] = {
	"version", "dsrlow", "dsrhigh", "ctl", "request", "err", "icr", "imr", "macl", "mach",
};

#define SHARED(member) FIELD(struct pvrdma_device_shared_region, member)

static const struct field shared_fields[] = {
	SHARED(driver_version),
	SHARED(gos_info),
	SHARED(cmd_slot_dma),
	SHARED(resp_slot_dma),
	SHARED(async_ring_pages.num_pages),
	SHARED(async_ring_pages.pdir_dma),
	SHARED(cq_ring_pages.num_pages),
	SHARED(cq_ring_pages.pdir_dma),
	SHARED(uar_pfn64),
	{},
};

#define PORT(member) FIELD(struct pvrdma_cmd_query_port, member)
#define PKEY(member) FIELD(struct pvrdma_cmd_query_pkey, member)
#define MR(member) FIELD(struct pvrdma_cmd_create_mr, member)
#define CQ(member) FIELD(struct pvrdma_cmd_create_cq, member)
#define QP(member) FIELD(struct pvrdma_cmd_create_qp, member)
#define SRQ(member) FIELD(struct pvrdma_cmd_create_srq, member)
#define BIND(member) FIELD(struct pvrdma_cmd_create_bind, member)
#define UNBIND(member) FIELD(struct pvrdma_cmd_destroy_bind, member)
#define OF_QP(member) FIELD(struct pvrdma_cmd_query_qp, member)
#define OF_SRQ(member) FIELD(struct pvrdma_cmd_modify_srq, member)

static const struct field destroy_fields[] = { FIELD(struct pvrdma_cmd_destroy, handle), {} };

static const struct field *const request_fields[PVRDMA_CMD_MAX] = {
	[PVRDMA_CMD_QUERY_PORT] = FIELDS(PORT(port_num)),
	[PVRDMA_CMD_QUERY_PKEY] = FIELDS(PKEY(port_num), PKEY(index)),
	[PVRDMA_CMD_CREATE_UC] = FIELDS(FIELD(struct pvrdma_cmd_create_uc, pfn64)),
	[PVRDMA_CMD_CREATE_PD] = FIELDS(FIELD(struct pvrdma_cmd_create_pd, ctx_handle)),
	[PVRDMA_CMD_CREATE_MR] = FIELDS(MR(start), MR(length), MR(pdir_dma), MR(pd_handle),
					MR(access_flags), MR(flags), MR(nchunks)),
	[PVRDMA_CMD_CREATE_CQ] = FIELDS(CQ(pdir_dma), CQ(ctx_handle), CQ(cqe), CQ(nchunks)),
	[PVRDMA_CMD_CREATE_QP] = FIELDS(QP(pdir_dma), QP(pd_handle), QP(send_cq_handle),
					QP(recv_cq_handle), QP(srq_handle), QP(max_send_wr),
					QP(max_recv_wr), QP(max_send_sge), QP(max_recv_sge),
					QP(max_inline_data), QP(lkey), QP(access_flags),
					QP(total_chunks), QP(send_chunks), QP(max_atomic_arg),
					QP(sq_sig_all), QP(qp_type), QP(is_srq)),
	[PVRDMA_CMD_MODIFY_QP] = FIELDS(OF_QP(qp_handle), OF_QP(attr_mask)),
	[PVRDMA_CMD_QUERY_QP] = FIELDS(OF_QP(qp_handle), OF_QP(attr_mask)),
	[PVRDMA_CMD_CREATE_SRQ] = FIELDS(SRQ(pdir_dma), SRQ(pd_handle), SRQ(nchunks),
					 SRQ(attrs.max_wr), SRQ(attrs.max_sge),
					 SRQ(attrs.srq_limit), SRQ(srq_type)),
	[PVRDMA_CMD_MODIFY_SRQ] = FIELDS(OF_SRQ(srq_handle), OF_SRQ(attr_mask),
					 OF_SRQ(attrs.max_wr), OF_SRQ(attrs.max_sge),
					 OF_SRQ(attrs.srq_limit)),
	[PVRDMA_CMD_QUERY_SRQ] = FIELDS(OF_SRQ(srq_handle)),
	[PVRDMA_CMD_CREATE_BIND] = FIELDS(BIND(mtu), BIND(vlan), BIND(index), BIND(new_gid),
					  BIND(gid_type)),
	[PVRDMA_CMD_DESTROY_BIND] = FIELDS(UNBIND(index), UNBIND(dest_gid)),
};

#define NEW_MR(member) FIELD(struct pvrdma_cmd_create_mr_resp, member)
#define NEW_QP(member) FIELD(struct pvrdma_cmd_create_qp_resp_v2, member)

/* Only the identifiers, by which later records refer to the object. */
static const struct field *const response_fields[PVRDMA_CMD_MAX] = {
	[PVRDMA_CMD_CREATE_UC] = FIELDS(FIELD(struct pvrdma_cmd_create_uc_resp, ctx_handle)),
	[PVRDMA_CMD_CREATE_PD] = FIELDS(FIELD(struct pvrdma_cmd_create_pd_resp, pd_handle)),
	[PVRDMA_CMD_CREATE_MR] = FIELDS(NEW_MR(mr_handle), NEW_MR(lkey), NEW_MR(rkey)),
	[PVRDMA_CMD_CREATE_CQ] = FIELDS(FIELD(struct pvrdma_cmd_create_cq_resp, cq_handle)),
	[PVRDMA_CMD_CREATE_QP] = FIELDS(NEW_QP(qpn), NEW_QP(qp_handle)),
	[PVRDMA_CMD_CREATE_SRQ] = FIELDS(FIELD(struct pvrdma_cmd_create_srq_resp, srqn)),
};

#define WQE(member) FIELD(struct pvrdma_sq_wqe_hdr, member)
#define RDMA(member) WQE(wr.rdma.member)
#define ATOMIC(member) WQE(wr.atomic.member)

/* A receive WQE starts as a send WQE does. */
static const struct field wqe_fields[] = { WQE(wr_id), WQE(num_sge), WQE(total_len), {} };

/* Only what the opcode uses, since the stock provider leaves stale bytes in the rest. */
static const struct field *const operand_fields[] = {
	[PVRDMA_WR_RDMA_WRITE] = FIELDS(RDMA(remote_addr), RDMA(rkey)),
	[PVRDMA_WR_RDMA_WRITE_WITH_IMM] = FIELDS(RDMA(remote_addr), RDMA(rkey), WQE(ex.imm_data)),
	[PVRDMA_WR_SEND_WITH_IMM] = FIELDS(WQE(ex.imm_data)),
	[PVRDMA_WR_RDMA_READ] = FIELDS(RDMA(remote_addr), RDMA(rkey)),
	[PVRDMA_WR_ATOMIC_CMP_AND_SWP] = FIELDS(ATOMIC(remote_addr), ATOMIC(rkey),
						ATOMIC(compare_add), ATOMIC(swap)),
	[PVRDMA_WR_ATOMIC_FETCH_AND_ADD] = FIELDS(ATOMIC(remote_addr), ATOMIC(rkey),
						  ATOMIC(compare_add)),
	[PVRDMA_WR_SEND_WITH_INV] = FIELDS(WQE(ex.invalidate_rkey)),
	[PVRDMA_WR_LOCAL_INV] = FIELDS(WQE(ex.invalidate_rkey)),
	[PVRDMA_WR_FAST_REG_MR] = FIELDS(WQE(wr.fast_reg.iova_start), WQE(wr.fast_reg.pl_pdir_dma),
					 WQE(wr.fast_reg.page_shift),
					 WQE(wr.fast_reg.page_list_len), WQE(wr.fast_reg.length),
					 WQE(wr.fast_reg.access_flags), WQE(wr.fast_reg.rkey)),
};

static const struct field datagram_fields[] = {
	WQE(wr.ud.remote_qpn),
	WQE(wr.ud.remote_qkey),
	WQE(wr.ud.av.port_pd),
	WQE(wr.ud.av.sl_tclass_flowlabel),
	WQE(wr.ud.av.dgid),
	WQE(wr.ud.av.src_path_bits),
	WQE(wr.ud.av.gid_index),
	WQE(wr.ud.av.stat_rate),
	WQE(wr.ud.av.hop_limit),
	WQE(wr.ud.av.dmac),
	{},
};

static const struct field sge_fields[] = {
	FIELD(struct pvrdma_sge, addr),
	FIELD(struct pvrdma_sge, length),
	FIELD(struct pvrdma_sge, lkey),
	{},
};

void trace_register(struct device *dev, const char *access, uint32_t offset, uint32_t value)
{
	uint32_t index = offset / sizeof(uint32_t);

	record_access(&dev->function, access,
		      index < ARRAY_SIZE(register_names) ? register_names[index] : "?", value);
}

void trace_shared_region(struct device *dev)
{
	json_object *record;

	if (!dev->function.trace)
		return;
	record = record_begin("shared_region");
	fields_write(record, shared_fields, &dev->shared);
	record_emit(&dev->function, record);
}

void trace_command(struct device *dev, const struct command *cmd, int err)
{
	uint32_t code = cmd->req.hdr.cmd;
	json_object *record, *request, *response;

	if (!dev->function.trace)
		return;
	record = record_begin("command");
	put_string(record, "name", command_names[code]);
	put_number(record, "cookie", cmd->req.hdr.response);
	put_number(record, "error", err);

	request = put_object(record, "request");
	fields_write(request, request_fields[code] ?: destroy_fields, &cmd->req);
	if (code == PVRDMA_CMD_MODIFY_QP)
		qp_attr_write(request, &cmd->req.modify_qp.attrs, cmd->req.modify_qp.attr_mask);

	response = put_object(record, "response");
	if (!err && response_fields[code])
		fields_write(response, response_fields[code], &cmd->resp);
	if (!err && code == PVRDMA_CMD_CREATE_QP && device_version(dev) < PVRDMA_QPHANDLE_VERSION)
		put_number(response, "qp_handle", cmd->resp.create_qp_resp.qpn);
	record_emit(&dev->function, record);
}

void trace_doorbell(struct device *dev, const char *name, uint32_t handle, uint32_t context)
{
	json_object *record;

	if (!dev->function.trace)
		return;
	record = record_begin("doorbell");
	put_string(record, "name", name);
	put_number(record, "handle", handle);
	put_number(record, "context", context);
	record_emit(&dev->function, record);
}

static void write_sges(json_object *record, const struct pvrdma_sge *sges, uint32_t count)
{
	json_object *list = put_array(record, "sges");

	for (uint32_t i = 0; i < count; i++)
		fields_write(append_object(list), sge_fields, &sges[i]);
}

static json_object *decode_send(const struct wq *wq, const struct pvrdma_sq_wqe_hdr *hdr)
{
	const struct qp *qp = container_of(wq, struct qp, sq);
	json_object *record = record_begin("send_wqe");
	uint32_t opcode = hdr->opcode;
	bool known = opcode < ARRAY_SIZE(operand_fields);

	put_string(record, "name", known ? opcode_names[opcode] : "?");
	put_number(record, "qp_type", qp->type);
	put_number(record, "send_flags", hdr->send_flags);
	fields_write(record, wqe_fields, hdr);
	if (known && operand_fields[opcode])
		fields_write(record, operand_fields[opcode], hdr);
	if (qp->type != PVRDMA_QPT_RC)
		fields_write(record, datagram_fields, hdr);
	write_sges(record, (const void *)(hdr + 1), MIN(hdr->num_sge, wq->max_sge));
	return record;
}

static json_object *decode_recv(const struct wq *wq, const struct pvrdma_rq_wqe_hdr *hdr)
{
	json_object *record = record_begin("recv_wqe");

	fields_write(record, wqe_fields, hdr);
	write_sges(record, (const void *)(hdr + 1), MIN(hdr->num_sge, wq->max_sge));
	return record;
}

void trace_wqes(const struct wq *wq, uint32_t index)
{
	const struct ring *ring = &wq->ring;

	for (; ring->dev->function.trace && index != wq->tail; index = ring_add(ring, index, 1)) {
		uint64_t copy[PVRDMA_PAGE_SIZE / sizeof(uint64_t)];
		const void *wqe = memcpy(copy, ring_slot(ring, index), ring->stride);

		record_emit(&ring->dev->function,
			    ring->role == RING_SEND ? decode_send(wq, wqe) : decode_recv(wq, wqe));
	}
}
