// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Learns libibverbs's layout by watching what it does to scratch objects, which have no device
 * behind them. The release's version is never consulted, so a vendor's backports do no harm.
 */

#include <stdlib.h>

#include "helpers.h"
#include "layout.h"
#include "library.h"

/* Several times the size of any struct verbs_context so far. */
#define PVRDMA_SCRATCH_CONTEXT_SIZE 4096
/* The library's own fields follow a QP's mask, and must fit in struct verbs_qp too. */
#define PVRDMA_QP_TAIL_WORDS 8

struct pvrdma_layout pvrdma_layout;

/* The library sets up a struct verbs_context at the start of the memory that it returns. */
static void *pvrdma_scratch_open(struct verbs_device *device)
{
	return libibverbs._verbs_init_and_alloc_context(&device->device, -1,
							PVRDMA_SCRATCH_CONTEXT_SIZE, NULL,
							RDMA_DRIVER_VMW_PVRDMA);
}

static void pvrdma_scratch_close(void *scratch)
{
	libibverbs.verbs_uninit_context(scratch);
	free(scratch);
}

/*
 * struct verbs_context is public, but grows at its front. It ends in struct ibv_context, which
 * begins with the device. Its sz, which the inline verbs test before they use a field, must agree.
 */
static bool pvrdma_learn_context_front(void *scratch, const struct verbs_device *device)
{
	/* Release 33's front-most field is query_port. */
	size_t front = offsetof(struct verbs_context, context) -
		       offsetof(struct verbs_context, query_port);

	for (; front + sizeof(struct ibv_context) <= PVRDMA_SCRATCH_CONTEXT_SIZE;
	     front += sizeof(void *)) {
		struct ibv_context *context = scratch + front;

		if (context->device != &device->device)
			continue;
		pvrdma_layout.context_front = front;
		return verbs_get_ctx(context) &&
		       verbs_get_ctx(context)->sz == front + sizeof(struct ibv_context);
	}
	return false;
}

static const char *pvrdma_learn_context(struct verbs_device *device)
{
	void *scratch = pvrdma_scratch_open(device);
	const char *refusal = NULL;

	if (!scratch)
		return "libibverbs could not make a context";
	if (!pvrdma_learn_context_front(scratch, device))
		refusal = "libibverbs's struct verbs_context has an unknown layout";
	else if (atomic_load(&device->refcount) != 2) /* the context holds the second reference */
		refusal = "libibverbs's struct verbs_device has an unknown layout";
	pvrdma_scratch_close(scratch);
	return refusal;
}

/*
 * A slot's number is learnt one bit at a time. In each round, every slot of the library's table
 * gets one of two stubs, according to that bit of its number. The stub that then turns up as an
 * op gives that bit of the op's slot.
 *
 * The stubs stand in for ops of any signature: they ignore the arguments and return 0 or NULL.
 */
typedef long (*pvrdma_stub)(void);

static pvrdma_stub pvrdma_last_called;

static long pvrdma_stub_clear(void)
{
	pvrdma_last_called = pvrdma_stub_clear;
	return 0;
}

static long pvrdma_stub_set(void)
{
	pvrdma_last_called = pvrdma_stub_set;
	return 0;
}

/* Once an op has been neither stub, its slot stays unknown. */
static void pvrdma_note_bit(int *slot, int bit, const void *stub)
{
	if (stub == pvrdma_stub_set)
		*slot |= 1 << bit;
	else if (stub != pvrdma_stub_clear)
		*slot = PVRDMA_NO_SLOT;
}

#define NOTE(op, stub) pvrdma_note_bit(&pvrdma_layout.slots[PVRDMA_OP(op)], bit, stub)

/* verbs_set_ops() copies most ops to public fields, for inline verbs and for old programs. */
static void pvrdma_note_copied_ops(struct ibv_context *context, int bit)
{
	const struct verbs_context *extended = verbs_get_ctx(context);
	const struct ibv_context_ops *ops = &context->ops;

	NOTE(alloc_parent_domain, extended->alloc_parent_domain);
	NOTE(alloc_pd, ops->_compat_alloc_pd);
	NOTE(alloc_td, extended->alloc_td);
	NOTE(async_event, ops->_compat_async_event);
	NOTE(create_ah, ops->_compat_create_ah);
	NOTE(create_cq, ops->_compat_create_cq);
	NOTE(create_qp, ops->_compat_create_qp);
	NOTE(create_qp_ex, extended->create_qp_ex);
	NOTE(create_srq, ops->_compat_create_srq);
	NOTE(dealloc_pd, ops->_compat_dealloc_pd);
	NOTE(dealloc_td, extended->dealloc_td);
	NOTE(dereg_mr, ops->_compat_dereg_mr);
	NOTE(destroy_ah, ops->_compat_destroy_ah);
	NOTE(destroy_cq, ops->_compat_destroy_cq);
	NOTE(destroy_qp, ops->_compat_destroy_qp);
	NOTE(destroy_srq, ops->_compat_destroy_srq);
	NOTE(modify_qp, ops->_compat_modify_qp);
	NOTE(modify_srq, ops->_compat_modify_srq);
	NOTE(poll_cq, ops->poll_cq);
	NOTE(post_recv, ops->post_recv);
	NOTE(post_send, ops->post_send);
	NOTE(post_srq_recv, ops->post_srq_recv);
	NOTE(query_device_ex, extended->query_device_ex);
	NOTE(query_qp, ops->_compat_query_qp);
	NOTE(query_srq, ops->_compat_query_srq);
	NOTE(reg_mr, ops->_compat_reg_mr);
	NOTE(req_notify_cq, ops->req_notify_cq);
	NOTE(rereg_mr, ops->_compat_rereg_mr);
	NOTE(resize_cq, ops->_compat_resize_cq);
}

static pvrdma_stub pvrdma_take_last_called(void)
{
	pvrdma_stub stub = pvrdma_last_called;

	pvrdma_last_called = NULL;
	return stub;
}

/* These are not copied, but each has a public function that only calls it. */
static void pvrdma_note_called_ops(struct ibv_context *context, int bit)
{
	struct ibv_pd pd = { .context = context };
	struct ibv_port_attr port;

	/* The parentheses keep out the macro of that name. */
	(libibverbs.ibv_query_port)(context, 1, (void *)&port);
	NOTE(query_port, pvrdma_take_last_called());
	if (libibverbs.ibv_reg_dmabuf_mr)
		libibverbs.ibv_reg_dmabuf_mr(&pd, 0, 0, 0, -1, 0);
	NOTE(reg_dmabuf_mr, pvrdma_take_last_called());
	libibverbs.ibv_close_device(context);
	NOTE(free_context, pvrdma_take_last_called());
}

static bool pvrdma_learn_slot_bit(struct verbs_device *device, int bit, int *create_flow_slot)
{
	void *scratch = pvrdma_scratch_open(device);
	pvrdma_stub table[PVRDMA_MAX_SLOTS];
	struct ibv_context *context;

	if (!scratch)
		return false;
	context = scratch + pvrdma_layout.context_front;
	for (int slot = 0; slot < PVRDMA_MAX_SLOTS; slot++)
		table[slot] = slot & 1 << bit ? pvrdma_stub_set : pvrdma_stub_clear;
	libibverbs.verbs_set_ops(scratch, (const void *)table);

	pvrdma_note_bit(create_flow_slot, bit, verbs_get_ctx(context)->ibv_create_flow);
	pvrdma_note_copied_ops(context, bit);
	pvrdma_note_called_ops(context, bit);
	pvrdma_scratch_close(scratch);
	return true;
}

static bool pvrdma_slots_are_complete(void)
{
	bool is_taken[PVRDMA_MAX_SLOTS] = {};

	for (size_t op = 0; op < PVRDMA_NUM_OPS; op++) {
		int slot = pvrdma_layout.slots[op];

		if (op == PVRDMA_OP(reg_dmabuf_mr) && !libibverbs.ibv_reg_dmabuf_mr)
			continue;
		if (slot == PVRDMA_NO_SLOT || is_taken[slot])
			return false;
		is_taken[slot] = true;
	}
	return true;
}

static bool pvrdma_learn_slots(struct verbs_device *device)
{
	int *slots = pvrdma_layout.slots, create_flow_slot = 0;

	for (int bit = 0; bit < PVRDMA_SLOT_BITS; bit++) {
		if (!pvrdma_learn_slot_bit(device, bit, &create_flow_slot))
			return false;
	}

	/* Only an open device shows create_cq_ex. By name, it is the one slot between these two. */
	if (create_flow_slot != slots[PVRDMA_OP(create_cq)] + 2)
		return false;
	slots[PVRDMA_OP(create_cq_ex)] = create_flow_slot - 1;
	return pvrdma_slots_are_complete();
}

/* The mask is the word in which VERBS_QP_EX makes ibv_qp_to_qp_ex() accept a QP. */
static bool pvrdma_learn_qp_mask(void)
{
	/* Release 33's struct ibv_qp_ex ends in wr_abort, and we set nothing later. */
	size_t word = (offsetof(struct ibv_qp_ex, wr_abort) + sizeof(void *)) / sizeof(uint32_t);
	/* The second keeps the library's read within our memory, should its QP outgrow ours. */
	struct verbs_qp qps[2] = {};

	if (libibverbs.ibv_qp_to_qp_ex(&qps->qp))
		return false;
	for (; word < ARRAY_SIZE(qps->words) - PVRDMA_QP_TAIL_WORDS; word++) {
		qps->words[word] = VERBS_QP_EX;
		if (libibverbs.ibv_qp_to_qp_ex(&qps->qp) == &qps->qp_ex) {
			pvrdma_layout.qp_mask_word = word;
			return true;
		}
	}
	return false;
}

const char *pvrdma_layout_learn(void)
{
	struct verbs_device device = {};
	const char *refusal;

	atomic_store(&device.refcount, 1);
	refusal = pvrdma_learn_context(&device);
	if (refusal)
		return refusal;
	if (!pvrdma_learn_slots(&device))
		return "libibverbs's table of ops has an unknown layout";
	if (!pvrdma_learn_qp_mask())
		return "libibverbs's struct verbs_qp has an unknown layout";
	return NULL;
}
