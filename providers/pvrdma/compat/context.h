/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Registration, contexts and QPs, in a form that is the same for every libibverbs.
 *
 * The provider embeds only struct ibv_context. The rest of the library's struct verbs_context
 * lies in front of that, at a size that is not known until the provider is loaded.
 */
#ifndef PVRDMA_COMPAT_CONTEXT_H
#define PVRDMA_COMPAT_CONTEXT_H

#include "layout.h"
#include "library.h"

/* Why the provider has not registered, or NULL. Exported, for pvrdma-doctor and check-provider. */
extern const char *pvrdma_provider_refusal;

/* If the library does not check out, this only sets the refusal, and the stock provider serves. */
void pvrdma_verbs_register(const struct verbs_device_ops *ops);

/* Returns @size bytes that begin with the context and are otherwise zero. It takes over @cmd_fd. */
struct ibv_context *pvrdma_verbs_alloc_context(struct ibv_device *device, int cmd_fd, size_t size);
void pvrdma_verbs_free_context(struct ibv_context *context);

int pvrdma_verbs_get_context(struct ibv_context *context, struct ibv_get_context *cmd,
			     size_t cmd_size, struct ib_uverbs_get_context_resp *resp,
			     size_t resp_size);
void pvrdma_verbs_set_ops(struct ibv_context *context, const struct pvrdma_ops *ops);

/* Only for handing to the library. Its fields need not be where our headers have them. */
static inline struct verbs_context *pvrdma_verbs_context(struct ibv_context *context)
{
	return (void *)((char *)context - pvrdma_layout.context_front);
}

/* Lets ibv_qp_to_qp_ex() hand out the QP. Creating the QP clears this. */
static inline void pvrdma_verbs_mark_qp_ex(struct verbs_qp *qp)
{
	qp->words[pvrdma_layout.qp_mask_word] |= VERBS_QP_EX;
}

/* Shown if VERBS_LOG_LEVEL asks for warnings, in a release that has that variable. */
#define pvrdma_verbs_warn(context, format, ...)                                               \
	do {                                                                                  \
		if (libibverbs.__verbs_log)                                                   \
			libibverbs.__verbs_log(pvrdma_verbs_context(context), VERBS_LOG_WARN, \
					       "%s: %s:%d: " format, (context)->device->name, \
					       __func__, __LINE__, __VA_ARGS__);              \
	} while (0)

#endif
