/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pointers to the private functions of the libibverbs that is loaded. */
#ifndef PVRDMA_COMPAT_LIBRARY_H
#define PVRDMA_COMPAT_LIBRARY_H

#include "private_calls.h"

/*
 * Each pointer has the name of the function that it points to, so a call reads
 * libibverbs.ibv_cmd_alloc_pd(...). No member changes once the provider has registered.
 */
struct pvrdma_library {
	unsigned int abi; /* the number of the private ABI */
	typeof(&verbs_register_driver) verbs_register_driver;
	void *ibv_cmd_get_context; /* its type depends on abi: see pvrdma_verbs_get_context() */
	typeof(&_verbs_init_and_alloc_context) _verbs_init_and_alloc_context;
	typeof(&verbs_uninit_context) verbs_uninit_context;
	typeof(&verbs_set_ops) verbs_set_ops;
	typeof(&ibv_cmd_query_device_any) ibv_cmd_query_device_any;
	typeof(&ibv_cmd_query_port) ibv_cmd_query_port;
	typeof(&ibv_cmd_alloc_pd) ibv_cmd_alloc_pd;
	typeof(&ibv_cmd_dealloc_pd) ibv_cmd_dealloc_pd;
	typeof(&ibv_cmd_reg_mr) ibv_cmd_reg_mr;
	typeof(&ibv_cmd_dereg_mr) ibv_cmd_dereg_mr;
	typeof(&ibv_cmd_create_cq) ibv_cmd_create_cq;
	typeof(&ibv_cmd_req_notify_cq) ibv_cmd_req_notify_cq;
	typeof(&ibv_cmd_destroy_cq) ibv_cmd_destroy_cq;
	typeof(&ibv_cmd_create_srq) ibv_cmd_create_srq;
	typeof(&ibv_cmd_modify_srq) ibv_cmd_modify_srq;
	typeof(&ibv_cmd_query_srq) ibv_cmd_query_srq;
	typeof(&ibv_cmd_destroy_srq) ibv_cmd_destroy_srq;
	typeof(&ibv_cmd_create_qp_ex) ibv_cmd_create_qp_ex;
	typeof(&ibv_cmd_modify_qp) ibv_cmd_modify_qp;
	typeof(&ibv_cmd_query_qp) ibv_cmd_query_qp;
	typeof(&ibv_cmd_destroy_qp) ibv_cmd_destroy_qp;

	/* Public functions, which layout.c calls on its scratch objects. */
	typeof(&ibv_close_device) ibv_close_device;
	typeof(&ibv_qp_to_qp_ex) ibv_qp_to_qp_ex;
	typeof(&ibv_query_port) ibv_query_port;

	/* Each of these is NULL in a release that lacks the function. */
	typeof(&__verbs_log) __verbs_log;
	pvrdma_reg_dmabuf *ibv_cmd_reg_dmabuf_mr;
	struct ibv_mr *(*ibv_reg_dmabuf_mr)(struct ibv_pd *pd, uint64_t offset, size_t length,
					    uint64_t iova, int fd, int access);
};

extern struct pvrdma_library libibverbs;

/**
 * pvrdma_library_find() - look up the library's functions, and fill in the variable libibverbs
 *
 * Return: NULL, or the reason why the provider cannot use this libibverbs.
 */
const char *pvrdma_library_find(void);

#endif
