// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Opens and closes user contexts, and reports the device's attributes. */

#include <stdio.h>

#include "commands.h"
#include "table.h"

/* A ring's size is a power of two, so a limit is rounded down to one. */
static int pvrdma_usable_ring_size(int limit)
{
	return limit > 0 ? 1 << (31 - __builtin_clz(limit)) : 0;
}

/* The in-tree driver passes on what the device claims, whether or not it can be used. */
static void pvrdma_trim_device_attr(struct ibv_device_attr *attr)
{
	attr->max_qp_wr = pvrdma_usable_ring_size(attr->max_qp_wr);
	attr->max_srq_wr = pvrdma_usable_ring_size(attr->max_srq_wr);
	attr->max_cqe = pvrdma_usable_ring_size(attr->max_cqe);
	/* A region that starts inside a page takes one page more. */
	attr->max_mr_size = min_t(uint64_t, attr->max_mr_size,
				  PVRDMA_MAX_REGION_SIZE - PVRDMA_PAGE_SIZE);
	if (!(attr->page_size_cap & PVRDMA_PAGE_SIZE))
		attr->page_size_cap = PVRDMA_PAGE_SIZE;
	/*
	 * The device may report no system image GUID. The node GUID then serves, since no other
	 * adapter belongs to the same system image.
	 */
	if (!attr->sys_image_guid)
		attr->sys_image_guid = attr->node_guid;

	/*
	 * Invalidation and fast registration are untried on user QPs (U17), so only kernel QPs have
	 * them. The device is not known to resize queues (U22), or to have XRC, memory windows or
	 * multicast (U29).
	 */
	attr->device_cap_flags &= ~(IBV_DEVICE_MEM_MGT_EXTENSIONS | IBV_DEVICE_RESIZE_MAX_WR |
				    IBV_DEVICE_SRQ_RESIZE | IBV_DEVICE_XRC | IBV_DEVICE_MEM_WINDOW |
				    IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B);
	attr->max_mw = 0;
	attr->max_mcast_grp = 0;
	attr->max_mcast_qp_attach = 0;
	attr->max_total_mcast_qp_attach = 0;
}

static int pvrdma_query_device_ex(struct ibv_context *context,
				  const struct ibv_query_device_ex_input *input,
				  struct ibv_device_attr_ex *attr, size_t attr_size)
{
	struct ib_uverbs_ex_query_device_resp resp = {};
	size_t resp_size = sizeof(resp);
	uint64_t firmware;
	int err;

	err = libibverbs.ibv_cmd_query_device_any(context, input, attr, attr_size, &resp,
						  &resp_size);
	if (err)
		return pvrdma_result(err);

	firmware = resp.base.fw_ver;
	snprintf(attr->orig_attr.fw_ver, sizeof(attr->orig_attr.fw_ver), "%u.%u.%u",
		 (uint16_t)(firmware >> 32), (uint16_t)(firmware >> 16), (uint16_t)firmware);
	pvrdma_trim_device_attr(&attr->orig_attr);
	if (attr_size >= offsetof(struct ibv_device_attr_ex, tso_caps))
		attr->device_cap_flags_ex &= ~(uint64_t)UINT32_MAX |
					     attr->orig_attr.device_cap_flags;
	return 0;
}

static int pvrdma_query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr)
{
	struct ibv_query_port cmd;

	return libibverbs.ibv_cmd_query_port(context, port, attr, &cmd, sizeof(cmd));
}

static void pvrdma_free_context(struct ibv_context *ibcontext)
{
	struct pvrdma_context *context = to_context(ibcontext);

	/* A child of fork() lacks these two mappings, and may have reused their addresses. */
	if (!pvrdma_context_is_inherited(ibcontext)) {
		pvrdma_backstop_unmap(&context->backstop);
		pvrdma_uar_unmap(&context->uar);
	}
	pvrdma_counters_fini(&context->counters);
	pvrdma_mr_table_fini(&context->mrs);
	pvrdma_qp_table_fini(&context->qps);
	pvrdma_verbs_free_context(ibcontext);
}

static const struct pvrdma_ops pvrdma_context_ops = {
	.alloc_parent_domain = pvrdma_alloc_parent_domain,
	.alloc_pd = pvrdma_alloc_pd,
	.alloc_td = pvrdma_alloc_td,
	.async_event = pvrdma_async_event,
	.create_ah = pvrdma_create_ah,
	.create_cq = pvrdma_create_cq,
	.create_cq_ex = pvrdma_create_cq_ex,
	.create_qp = pvrdma_create_qp,
	.create_qp_ex = pvrdma_create_qp_ex,
	.create_srq = pvrdma_create_srq,
	.dealloc_pd = pvrdma_dealloc_pd,
	.dealloc_td = pvrdma_dealloc_td,
	.dereg_mr = pvrdma_dereg_mr,
	.destroy_ah = pvrdma_destroy_ah,
	.destroy_cq = pvrdma_destroy_cq,
	.destroy_qp = pvrdma_destroy_qp,
	.destroy_srq = pvrdma_destroy_srq,
	.free_context = pvrdma_free_context,
	.modify_qp = pvrdma_modify_qp,
	.modify_srq = pvrdma_modify_srq,
	.poll_cq = pvrdma_poll_cq,
	.post_recv = pvrdma_post_recv,
	.post_send = pvrdma_post_send,
	.post_srq_recv = pvrdma_post_srq_recv,
	.query_device_ex = pvrdma_query_device_ex,
	.query_port = pvrdma_query_port,
	.query_qp = pvrdma_query_qp,
	.query_srq = pvrdma_query_srq,
	.reg_dmabuf_mr = pvrdma_reg_dmabuf_mr,
	.reg_mr = pvrdma_reg_mr,
	.req_notify_cq = pvrdma_req_notify_cq,
	.rereg_mr = pvrdma_rereg_mr,
	.resize_cq = pvrdma_resize_cq,
};

static const char *pvrdma_setting(const char *name, const char *unless_set)
{
	const char *value = getenv(name);

	return value && *value ? value : unless_set;
}

static int pvrdma_bad_setting(const char *name, const char *value, const char *choices)
{
	fprintf(stderr, "libpvrdma: %s is \"%s\"; it must be %s\n", name, value, choices);
	return EINVAL;
}

static int pvrdma_context_read_settings(struct pvrdma_context *context)
{
	const char *batch = pvrdma_setting("PVRDMA_BATCH", "send");
	const char *deep_queues = pvrdma_setting("PVRDMA_DEEP_QUEUES", "on");

	context->batch_receives = !strcmp(batch, "all");
	context->batch_sends = context->batch_receives || !strcmp(batch, "send");
	if (!context->batch_sends && strcmp(batch, "off"))
		return pvrdma_bad_setting("PVRDMA_BATCH", batch, "off, send or all");

	context->deep_queues = !strcmp(deep_queues, "on");
	if (!context->deep_queues && strcmp(deep_queues, "off"))
		return pvrdma_bad_setting("PVRDMA_DEEP_QUEUES", deep_queues, "off or on");
	return 0;
}

static int pvrdma_context_negotiate(struct pvrdma_context *context)
{
	/* The in-tree driver does not write the features, so they stay zero. */
	struct pvrdma_context_cmd_resp resp = {};
	struct ibv_get_context cmd = {};
	struct ibv_device_attr_ex attr;
	int err;

	err = pvrdma_verbs_get_context(&context->ibv, &cmd, sizeof(cmd), &resp.core, sizeof(resp));
	if (err)
		return err;
	context->features = resp.driver.features;

	err = pvrdma_query_device_ex(&context->ibv, NULL, &attr, sizeof(attr.orig_attr));
	if (err)
		return err;
	context->limits = attr.orig_attr;
	return 0;
}

/* After a failure, the caller unmaps whatever was mapped. */
static int pvrdma_context_map_extensions(struct pvrdma_context *context)
{
	struct ibv_context *ibcontext = &context->ibv;
	int err;

	context->backstop.context = ibcontext;
	context->backstop.uar = &context->uar;
	context->backstop.counters = &context->counters;
	err = pvrdma_counters_init(&context->counters, ibcontext->cmd_fd, context->features);
	if (!err && (context->features & PVRDMA_FEATURE_BACKSTOP) && context->batch_sends)
		err = pvrdma_backstop_map(&context->backstop);
	return err;
}

struct verbs_context *pvrdma_alloc_context(struct ibv_device *device, int cmd_fd,
					   void *private_data)
{
	struct pvrdma_context *context;
	struct ibv_context *ibcontext;
	int err;

	ibcontext = pvrdma_verbs_alloc_context(device, cmd_fd, sizeof(*context));
	if (!ibcontext)
		return NULL;
	context = to_context(ibcontext);

	err = pvrdma_context_read_settings(context);
	if (!err)
		err = pvrdma_context_negotiate(context);
	if (!err)
		err = pvrdma_uar_map(&context->uar, cmd_fd);
	if (err)
		goto err_free;
	err = pvrdma_context_map_extensions(context);
	if (!err)
		err = pvrdma_qp_table_init(&context->qps);
	if (err)
		goto err_unmap;

	context->pid = getpid();
	TAILQ_INIT(&context->refill.cqs);
	TAILQ_INIT(&context->refill.channel_cqs);
	pvrdma_mr_table_init(&context->mrs);
	pvrdma_verbs_set_ops(ibcontext, &pvrdma_context_ops);
	return pvrdma_verbs_context(ibcontext);

err_unmap:
	pvrdma_backstop_unmap(&context->backstop);
	pvrdma_counters_fini(&context->counters);
	pvrdma_uar_unmap(&context->uar);
err_free:
	pvrdma_verbs_free_context(ibcontext);
	return pvrdma_fail(NULL, err);
}
