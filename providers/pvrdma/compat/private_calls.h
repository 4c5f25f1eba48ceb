/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The private functions of libibverbs that we use.
 *
 * Only ibv_dontfork_range() and ibv_dofork_range() are called directly. The other prototypes only
 * give types to the pointers in library.h: a direct call would bind the provider to the symbol
 * version of one private ABI, and the provider would then load with no other.
 */
#ifndef PVRDMA_COMPAT_PRIVATE_CALLS_H
#define PVRDMA_COMPAT_PRIVATE_CALLS_H

#include "private_types.h"

/* Only a private header declares these, but their symbol version is a public one. */
int ibv_dontfork_range(void *base, size_t size);
int ibv_dofork_range(void *base, size_t size);

/* The real symbol is verbs_register_driver_<N>, where N is the number of the private ABI. */
void verbs_register_driver(const struct verbs_device_ops *ops);

void *_verbs_init_and_alloc_context(struct ibv_device *device, int cmd_fd, size_t size,
				    struct verbs_context *offset, uint32_t driver_id);
void verbs_uninit_context(struct verbs_context *context);
void verbs_set_ops(struct verbs_context *context, const struct verbs_context_ops *ops);

/* Only releases from 37 on have this. */
void __verbs_log(struct verbs_context *context, uint32_t level, const char *format, ...);

/* ibv_cmd_get_context() gained an argument in the middle, along with a new ABI number. */
#define PVRDMA_ABI_WITH_FD_ARRAY 57
typedef int pvrdma_old_get_context(struct verbs_context *context, struct ibv_get_context *cmd,
				   size_t cmd_size, struct ib_uverbs_get_context_resp *resp,
				   size_t resp_size);
typedef int pvrdma_new_get_context(struct verbs_context *context, struct ibv_get_context *cmd,
				   size_t cmd_size, struct ibv_fd_arr *fds,
				   struct ib_uverbs_get_context_resp *resp, size_t resp_size);

/*
 * The type of ibv_cmd_reg_dmabuf_mr(), which exists from release 34 on. Release 54 added the last
 * argument, with no new ABI number. We always pass that argument. An older library safely ignores
 * it, because in C's calling conventions the caller removes the arguments.
 */
typedef int pvrdma_reg_dmabuf(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova,
			      int fd, int access, struct verbs_mr *mr,
			      struct ibv_command_buffer *driver);

int ibv_cmd_query_device_any(struct ibv_context *context,
			     const struct ibv_query_device_ex_input *input,
			     struct ibv_device_attr_ex *attr, size_t attr_size,
			     struct ib_uverbs_ex_query_device_resp *resp, size_t *resp_size);
int ibv_cmd_query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *attr,
		       struct ibv_query_port *cmd, size_t cmd_size);

int ibv_cmd_alloc_pd(struct ibv_context *context, struct ibv_pd *pd, struct ibv_alloc_pd *cmd,
		     size_t cmd_size, struct ib_uverbs_alloc_pd_resp *resp, size_t resp_size);
int ibv_cmd_dealloc_pd(struct ibv_pd *pd);

int ibv_cmd_reg_mr(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, int access,
		   struct verbs_mr *mr, struct ibv_reg_mr *cmd, size_t cmd_size,
		   struct ib_uverbs_reg_mr_resp *resp, size_t resp_size);
int ibv_cmd_dereg_mr(struct verbs_mr *mr);

int ibv_cmd_create_cq(struct ibv_context *context, int cqe, struct ibv_comp_channel *channel,
		      int comp_vector, struct ibv_cq *cq, struct ibv_create_cq *cmd,
		      size_t cmd_size, struct ib_uverbs_create_cq_resp *resp, size_t resp_size);
int ibv_cmd_req_notify_cq(struct ibv_cq *cq, int solicited_only);
int ibv_cmd_destroy_cq(struct ibv_cq *cq);

int ibv_cmd_create_srq(struct ibv_pd *pd, struct ibv_srq *srq, struct ibv_srq_init_attr *attr,
		       struct ibv_create_srq *cmd, size_t cmd_size,
		       struct ib_uverbs_create_srq_resp *resp, size_t resp_size);
int ibv_cmd_modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, int mask,
		       struct ibv_modify_srq *cmd, size_t cmd_size);
int ibv_cmd_query_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr, struct ibv_query_srq *cmd,
		      size_t cmd_size);
int ibv_cmd_destroy_srq(struct ibv_srq *srq);

int ibv_cmd_create_qp_ex(struct ibv_context *context, struct verbs_qp *qp,
			 struct ibv_qp_init_attr_ex *attr, struct ibv_create_qp *cmd,
			 size_t cmd_size, struct ib_uverbs_create_qp_resp *resp, size_t resp_size);
int ibv_cmd_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		      struct ibv_modify_qp *cmd, size_t cmd_size);
int ibv_cmd_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
		     struct ibv_qp_init_attr *init_attr, struct ibv_query_qp *cmd, size_t cmd_size);
int ibv_cmd_destroy_qp(struct ibv_qp *qp);

#endif
