/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The private functions of the libibverbs that has loaded us. */
#ifndef PVRDMA_COMPAT_LIBRARY_H
#define PVRDMA_COMPAT_LIBRARY_H

#include "private_calls.h"

/* Each member is named for its symbol. None changes once the provider has registered. */
struct pvrdma_library {
	unsigned int abi; /* the number of the private ABI */
	typeof(&verbs_register_driver) verbs_register_driver;
	void *ibv_cmd_get_context; /* its type depends on the number */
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

	/* Public functions, for learning the layout. */
	typeof(&ibv_close_device) ibv_close_device;
	typeof(&ibv_qp_to_qp_ex) ibv_qp_to_qp_ex;
	typeof(&ibv_query_port) ibv_query_port;

	/* NULL in a release that lacks them. */
	typeof(&__verbs_log) __verbs_log;
	pvrdma_reg_dmabuf *ibv_cmd_reg_dmabuf_mr;
	struct ibv_mr *(*ibv_reg_dmabuf_mr)(struct ibv_pd *pd, uint64_t offset, size_t length,
					    uint64_t iova, int fd, int access);
};

extern struct pvrdma_library libibverbs;

/* Fills in libibverbs. Returns NULL, or the reason why the provider cannot use this library. */
const char *pvrdma_library_find(void);

#endif
