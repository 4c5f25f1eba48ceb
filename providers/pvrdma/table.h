/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds a context's objects by the numbers that the device knows them by. */
#ifndef PVRDMA_TABLE_H
#define PVRDMA_TABLE_H

#include "provider.h"

int pvrdma_qp_table_init(struct pvrdma_qp_table *table);
void pvrdma_qp_table_fini(struct pvrdma_qp_table *table);
int pvrdma_qp_table_insert(struct pvrdma_qp_table *table, struct pvrdma_qp *qp);
void pvrdma_qp_table_remove(struct pvrdma_qp_table *table, struct pvrdma_qp *qp);

static inline struct pvrdma_qp *pvrdma_qp_table_find(struct pvrdma_qp **slots, uint64_t handle)
{
	return __atomic_load_n(&slots[handle & PVRDMA_CQE_QP_MASK], __ATOMIC_ACQUIRE);
}

void pvrdma_mr_table_init(struct pvrdma_mr_table *table);
void pvrdma_mr_table_fini(struct pvrdma_mr_table *table);
void pvrdma_mr_table_insert(struct pvrdma_mr_table *table, struct pvrdma_mr *mr);
void pvrdma_mr_table_remove(struct pvrdma_mr_table *table, struct pvrdma_mr *mr);
void *pvrdma_mr_table_locate(struct pvrdma_mr_table *table, struct ibv_pd *pd,
			     const struct ibv_sge *sge, size_t length);

#endif
