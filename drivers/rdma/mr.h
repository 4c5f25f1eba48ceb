/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Memory regions: user MRs, the kernel's DMA MRs, and fast-registration MRs. */
#ifndef PVRDMA_RDMA_MR_H
#define PVRDMA_RDMA_MR_H

#include "rdma/pvrdma.h"

struct ib_mr *pvrdma_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *pvrdma_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata);
struct ib_mr *pvrdma_reg_user_mr_dmabuf(struct ib_pd *ibpd, u64 offset, u64 length, u64 iova,
					int fd, int access, struct ib_dmah *dmah,
					struct uverbs_attr_bundle *attrs);
struct ib_mr *pvrdma_alloc_mr(struct ib_pd *ibpd, enum ib_mr_type type, u32 max_num_sg);
int pvrdma_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset);
int pvrdma_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);

#endif
