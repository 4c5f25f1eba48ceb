/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Registers the provider and sets up contexts and QPs, by calls that suit every libibverbs.
 *
 * The library's struct verbs_context ends in a struct ibv_context, and the size of the fields in
 * front of that is not known until the provider is loaded. So the provider's context embeds only
 * the struct ibv_context, and is allocated with room in front of it for those fields.
 */
#ifndef PVRDMA_COMPAT_CONTEXT_H
#define PVRDMA_COMPAT_CONTEXT_H

#include "layout.h"
#include "library.h"

/* Why the provider has not registered, or NULL. Exported, for pvrdma-doctor and check-provider. */
extern const char *pvrdma_provider_refusal;

/**
 * pvrdma_verbs_register() - register the provider, if it can work with the loaded libibverbs
 * @ops: how to match and open devices
 *
 * If a function of the library is missing or its layout cannot be learnt, this only sets
 * pvrdma_provider_refusal, and libibverbs then uses the stock provider.
 *
 * Context: Once, when the provider is loaded. Everything else in this header depends on it.
 */
void pvrdma_verbs_register(const struct verbs_device_ops *ops);

/**
 * pvrdma_verbs_alloc_context() - allocate a context, and have libibverbs initialise its part
 * @device: the device that is being opened
 * @cmd_fd: its command file, which the context owns from now on
 * @size: the size of the provider's context, which must begin with a struct ibv_context
 *
 * Return: @size bytes, which are zero apart from the struct ibv_context; or NULL with errno set.
 */
struct ibv_context *pvrdma_verbs_alloc_context(struct ibv_device *device, int cmd_fd, size_t size);

/**
 * pvrdma_verbs_free_context() - free a context, and close its command file
 * @context: from pvrdma_verbs_alloc_context()
 */
void pvrdma_verbs_free_context(struct ibv_context *context);

/**
 * pvrdma_verbs_get_context() - have the kernel create the user context
 * @context: from pvrdma_verbs_alloc_context()
 * @cmd: room for the request, which libibverbs fills in
 * @cmd_size: the size of @cmd
 * @resp: room for the reply, followed by room for the driver's data
 * @resp_size: the size of @resp with the driver's data
 *
 * This is ibv_cmd_get_context(), whose arguments depend on the number of the private ABI.
 *
 * Return: 0, or a positive errno.
 */
int pvrdma_verbs_get_context(struct ibv_context *context, struct ibv_get_context *cmd,
			     size_t cmd_size, struct ib_uverbs_get_context_resp *resp,
			     size_t resp_size);

/**
 * pvrdma_verbs_set_ops() - install the provider's ops in a context
 * @context: from pvrdma_verbs_alloc_context()
 * @ops: the ops, which are copied. Those that the loaded libibverbs lacks are left out.
 */
void pvrdma_verbs_set_ops(struct ibv_context *context, const struct pvrdma_ops *ops);

/**
 * pvrdma_verbs_context() - find the library's struct verbs_context around a context
 * @context: from pvrdma_verbs_alloc_context()
 *
 * Return: A pointer that may only be passed to libibverbs. The fields behind it need not be where
 * the headers that we were compiled with have them.
 */
static inline struct verbs_context *pvrdma_verbs_context(struct ibv_context *context)
{
	return (void *)((char *)context - pvrdma_layout.context_front);
}

/**
 * pvrdma_verbs_mark_qp_ex() - let ibv_qp_to_qp_ex() accept a QP
 * @qp: a QP that the kernel has already created, since ibv_cmd_create_qp_ex() clears the mark
 */
static inline void pvrdma_verbs_mark_qp_ex(struct verbs_qp *qp)
{
	qp->words[pvrdma_layout.qp_mask_word] |= VERBS_QP_EX;
}

/*
 * Logs a warning through libibverbs, which shows it if the variable VERBS_LOG_LEVEL asks for
 * warnings. Releases before 37 have no log, and the warning is dropped.
 */
#define pvrdma_verbs_warn(context, format, ...)                                               \
	do {                                                                                  \
		if (libibverbs.__verbs_log)                                                   \
			libibverbs.__verbs_log(pvrdma_verbs_context(context), VERBS_LOG_WARN, \
					       "%s: %s:%d: " format, (context)->device->name, \
					       __func__, __LINE__, __VA_ARGS__);              \
	} while (0)

#endif
