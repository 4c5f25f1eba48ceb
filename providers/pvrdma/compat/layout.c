// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Learns the layout of libibverbs's private structs. It passes scratch objects, which have no
 * device behind them, to the library's functions, and looks at what those do. The library's version
 * is never consulted, so a vendor's backports do no harm.
 */

#include <stdlib.h>

#include "helpers.h"
#include "layout.h"
#include "library.h"

/* Several times the size of struct verbs_context in any known release. */
#define PVRDMA_SCRATCH_CONTEXT_SIZE 4096
/* The library has further fields after a QP's mask. Our struct verbs_qp must leave them room. */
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
 * struct verbs_context is public, but releases add fields at its front. It ends in a struct
 * ibv_context, whose first field points to the device, so this searches for that pointer. The size
 * that results must equal verbs_context.sz, which the inline verbs test before they use a field.
 */
static bool pvrdma_learn_context_front(void *scratch, const struct verbs_device *device)
{
	/* Start at the smallest size: in release 33, the struct begins with query_port. */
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
 * An op's slot is its index in the library's table of ops. The slots of all ops are learnt
 * together, one bit in each round. For bit n, we build a table in which each slot has
 * pvrdma_stub_for_0() or pvrdma_stub_for_1(), according to bit n of its index, and install it in a
 * scratch context. The stub that the library then uses for an op tells bit n of that op's slot.
 *
 * The stubs stand in for ops of any signature: they ignore the arguments and return 0 or NULL.
 */
typedef long (*pvrdma_stub)(void);

static pvrdma_stub pvrdma_last_called;

static long pvrdma_stub_for_0(void)
{
	pvrdma_last_called = pvrdma_stub_for_0;
	return 0;
}

static long pvrdma_stub_for_1(void)
{
	pvrdma_last_called = pvrdma_stub_for_1;
	return 0;
}

/* If @stub is neither of ours, the slot is unknown for good: PVRDMA_NO_SLOT has every bit set. */
static void pvrdma_observe_stub(int *slot, int bit, const void *stub)
{
	if (stub == pvrdma_stub_for_1)
		*slot |= 1 << bit;
	else if (stub != pvrdma_stub_for_0)
		*slot = PVRDMA_NO_SLOT;
}

#define OBSERVE(op, stub) pvrdma_observe_stub(&pvrdma_layout.slots[PVRDMA_OP(op)], bit, stub)

/* verbs_set_ops() copies most ops to public fields, for inline verbs and old applications. */
static void pvrdma_observe_copied_ops(struct ibv_context *context, int bit)
{
	const struct verbs_context *extended = verbs_get_ctx(context);
	const struct ibv_context_ops *ops = &context->ops;

	OBSERVE(alloc_parent_domain, extended->alloc_parent_domain);
	OBSERVE(alloc_pd, ops->_compat_alloc_pd);
	OBSERVE(alloc_td, extended->alloc_td);
	OBSERVE(async_event, ops->_compat_async_event);
	OBSERVE(create_ah, ops->_compat_create_ah);
	OBSERVE(create_cq, ops->_compat_create_cq);
	OBSERVE(create_qp, ops->_compat_create_qp);
	OBSERVE(create_qp_ex, extended->create_qp_ex);
	OBSERVE(create_srq, ops->_compat_create_srq);
	OBSERVE(dealloc_pd, ops->_compat_dealloc_pd);
	OBSERVE(dealloc_td, extended->dealloc_td);
	OBSERVE(dereg_mr, ops->_compat_dereg_mr);
	OBSERVE(destroy_ah, ops->_compat_destroy_ah);
	OBSERVE(destroy_cq, ops->_compat_destroy_cq);
	OBSERVE(destroy_qp, ops->_compat_destroy_qp);
	OBSERVE(destroy_srq, ops->_compat_destroy_srq);
	OBSERVE(modify_qp, ops->_compat_modify_qp);
	OBSERVE(modify_srq, ops->_compat_modify_srq);
	OBSERVE(poll_cq, ops->poll_cq);
	OBSERVE(post_recv, ops->post_recv);
	OBSERVE(post_send, ops->post_send);
	OBSERVE(post_srq_recv, ops->post_srq_recv);
	OBSERVE(query_device_ex, extended->query_device_ex);
	OBSERVE(query_qp, ops->_compat_query_qp);
	OBSERVE(query_srq, ops->_compat_query_srq);
	OBSERVE(reg_mr, ops->_compat_reg_mr);
	OBSERVE(req_notify_cq, ops->req_notify_cq);
	OBSERVE(rereg_mr, ops->_compat_rereg_mr);
	OBSERVE(resize_cq, ops->_compat_resize_cq);
}

static pvrdma_stub pvrdma_take_last_called(void)
{
	pvrdma_stub stub = pvrdma_last_called;

	pvrdma_last_called = NULL;
	return stub;
}

/* These ops are not copied. So call the public function for each, and see which stub has run. */
static void pvrdma_observe_called_ops(struct ibv_context *context, int bit)
{
	struct ibv_pd pd = { .context = context };
	struct ibv_port_attr port;

	/* The parentheses keep the macro ibv_query_port() from being expanded. */
	(libibverbs.ibv_query_port)(context, 1, (void *)&port);
	OBSERVE(query_port, pvrdma_take_last_called());
	if (libibverbs.ibv_reg_dmabuf_mr)
		libibverbs.ibv_reg_dmabuf_mr(&pd, 0, 0, 0, -1, 0);
	OBSERVE(reg_dmabuf_mr, pvrdma_take_last_called());
	libibverbs.ibv_close_device(context);
	OBSERVE(free_context, pvrdma_take_last_called());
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
		table[slot] = slot & 1 << bit ? pvrdma_stub_for_1 : pvrdma_stub_for_0;
	libibverbs.verbs_set_ops(scratch, (const void *)table);

	pvrdma_observe_stub(create_flow_slot, bit, verbs_get_ctx(context)->ibv_create_flow);
	pvrdma_observe_copied_ops(context, bit);
	pvrdma_observe_called_ops(context, bit);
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

	/*
	 * create_cq_ex cannot be observed without an open device. But the table is sorted by name,
	 * so create_cq_ex must have the one slot between create_cq and create_flow.
	 */
	if (create_flow_slot != slots[PVRDMA_OP(create_cq)] + 2)
		return false;
	slots[PVRDMA_OP(create_cq_ex)] = create_flow_slot - 1;
	return pvrdma_slots_are_complete();
}

/* Sets VERBS_QP_EX in one word after another, until ibv_qp_to_qp_ex() accepts the QP. */
static bool pvrdma_learn_qp_mask(void)
{
	/* Start after wr_abort, the last field in release 33 and the last one that we set. */
	size_t word = (offsetof(struct ibv_qp_ex, wr_abort) + sizeof(void *)) / sizeof(uint32_t);
	/* qps[1] is padding, for a library whose struct verbs_qp is larger than ours. */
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
