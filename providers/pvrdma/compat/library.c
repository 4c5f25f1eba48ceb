// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Looks up libibverbs's private functions by name, which finds them under any symbol version. */

#include <dlfcn.h>
#include <stdio.h>

#include "library.h"

/* An ABI's number is that of the release that introduced it. */
#define PVRDMA_OLDEST_ABI 33
#define PVRDMA_HIGHEST_ABI 255

struct pvrdma_library libibverbs;

/*
 * Lookups go through this handle of libibverbs itself, and not through the global scope, because an
 * application may interpose its own wrappers of verbs. Those must not be given layout.c's scratch
 * objects, especially as we are loaded from within the application's ibv_get_device_list().
 */
static void *pvrdma_dl_handle;

static bool pvrdma_find_abi(void)
{
	char name[sizeof("verbs_register_driver_4294967295")];

	for (unsigned int abi = PVRDMA_OLDEST_ABI; abi <= PVRDMA_HIGHEST_ABI; abi++) {
		snprintf(name, sizeof(name), "verbs_register_driver_%u", abi);
		libibverbs.verbs_register_driver = dlsym(pvrdma_dl_handle, name);
		if (libibverbs.verbs_register_driver) {
			libibverbs.abi = abi;
			return true;
		}
	}
	return false;
}

static void *pvrdma_find_required(const char *name, const char **refusal, const char *if_missing)
{
	void *function = dlsym(pvrdma_dl_handle, name);

	if (!function)
		*refusal = if_missing;
	return function;
}

#define OPTIONAL(name) (libibverbs.name = dlsym(pvrdma_dl_handle, #name))
#define REQUIRED(name) \
	(libibverbs.name = pvrdma_find_required(#name, &refusal, "libibverbs lacks " #name))

static const char *pvrdma_find_functions(void)
{
	const char *refusal = NULL;

	REQUIRED(ibv_cmd_get_context);
	REQUIRED(_verbs_init_and_alloc_context);
	REQUIRED(verbs_uninit_context);
	REQUIRED(verbs_set_ops);
	REQUIRED(ibv_cmd_query_device_any);
	REQUIRED(ibv_cmd_query_port);
	REQUIRED(ibv_cmd_alloc_pd);
	REQUIRED(ibv_cmd_dealloc_pd);
	REQUIRED(ibv_cmd_reg_mr);
	REQUIRED(ibv_cmd_dereg_mr);
	REQUIRED(ibv_cmd_create_cq);
	REQUIRED(ibv_cmd_req_notify_cq);
	REQUIRED(ibv_cmd_destroy_cq);
	REQUIRED(ibv_cmd_create_srq);
	REQUIRED(ibv_cmd_modify_srq);
	REQUIRED(ibv_cmd_query_srq);
	REQUIRED(ibv_cmd_destroy_srq);
	REQUIRED(ibv_cmd_create_qp_ex);
	REQUIRED(ibv_cmd_modify_qp);
	REQUIRED(ibv_cmd_query_qp);
	REQUIRED(ibv_cmd_destroy_qp);
	REQUIRED(ibv_close_device);
	REQUIRED(ibv_qp_to_qp_ex);
	REQUIRED(ibv_query_port);
	OPTIONAL(__verbs_log);
	if (OPTIONAL(ibv_reg_dmabuf_mr))
		REQUIRED(ibv_cmd_reg_dmabuf_mr);
	return refusal;
}

const char *pvrdma_library_find(void)
{
	const char *refusal = "libibverbs has no verbs_register_driver of release 33 or later";

	pvrdma_dl_handle = dlopen("libibverbs.so.1", RTLD_NOW | RTLD_NOLOAD);
	if (pvrdma_dl_handle && pvrdma_find_abi())
		refusal = pvrdma_find_functions();
	/* The application should not find our failed lookups in its next dlerror(). */
	dlerror();
	return refusal;
}
