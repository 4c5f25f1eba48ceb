// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The tables of QPs and MRs. */

#include <search.h>

#include "table.h"

int pvrdma_qp_table_init(struct pvrdma_qp_table *table)
{
	/* Only the pages that are touched take up memory. */
	table->slots = calloc(PVRDMA_CQE_QP_MASK + 1, sizeof(*table->slots));
	if (!table->slots)
		return ENOMEM;
	pthread_mutex_init(&table->mutex, NULL);
	return 0;
}

void pvrdma_qp_table_fini(struct pvrdma_qp_table *table)
{
	pthread_mutex_destroy(&table->mutex);
	free(table->slots);
}

static void pvrdma_qp_table_set(struct pvrdma_qp_table *table, uint32_t handle,
				struct pvrdma_qp *qp)
{
	__atomic_store_n(&table->slots[handle & PVRDMA_CQE_QP_MASK], qp, __ATOMIC_RELEASE);
}

/* Removes a QP from the table, and its CQEs from its CQs. The caller holds the table's mutex. */
static void pvrdma_qp_table_unlink(struct pvrdma_qp_table *table, struct pvrdma_qp *qp)
{
	pvrdma_qp_purge(qp);
	pvrdma_qp_table_set(table, qp->handle, NULL);
	/* Taking the CQs' locks again waits for any poll that a stray CQE has led to the QP. */
	pvrdma_qp_purge(qp);
}

/*
 * The device may reuse a handle at once (U23), even before the thread that destroyed the old QP has
 * returned from the kernel. The old QP's CQEs must be purged before the new QP has any, so that is
 * done here. Waiting for the other thread could deadlock, since it may itself be waiting for an
 * event to be acknowledged.
 */
int pvrdma_qp_table_insert(struct pvrdma_qp_table *table, struct pvrdma_qp *qp)
{
	struct pvrdma_qp *old_qp;
	int err = 0;

	pthread_mutex_lock(&table->mutex);
	old_qp = pvrdma_qp_table_find(table->slots, qp->handle);
	if (old_qp && !atomic_load(&old_qp->dying)) {
		err = EIO;
	} else {
		if (old_qp)
			pvrdma_qp_table_unlink(table, old_qp);
		pvrdma_qp_table_set(table, qp->handle, qp);
	}
	pthread_mutex_unlock(&table->mutex);
	return err;
}

/* Removes a QP that the device has destroyed, and its CQEs, unless a new QP has done so already. */
void pvrdma_qp_table_remove(struct pvrdma_qp_table *table, struct pvrdma_qp *qp)
{
	pthread_mutex_lock(&table->mutex);
	if (pvrdma_qp_table_find(table->slots, qp->handle) == qp)
		pvrdma_qp_table_unlink(table, qp);
	pthread_mutex_unlock(&table->mutex);
}

void pvrdma_mr_table_init(struct pvrdma_mr_table *table)
{
	table->tree = NULL;
	pthread_mutex_init(&table->mutex, NULL);
}

/* tdestroy() must not free the MRs that were never deregistered: the application still has them. */
static void pvrdma_mr_keep(void *mr)
{
}

void pvrdma_mr_table_fini(struct pvrdma_mr_table *table)
{
	tdestroy(table->tree, pvrdma_mr_keep);
	pthread_mutex_destroy(&table->mutex);
}

static int pvrdma_mr_compare(const void *left, const void *right)
{
	const struct pvrdma_mr *left_mr = left, *right_mr = right;
	uint32_t left_key = left_mr->verbs.ibv_mr.lkey, right_key = right_mr->verbs.ibv_mr.lkey;

	if (left_mr->domain != right_mr->domain)
		return (uintptr_t)left_mr->domain < (uintptr_t)right_mr->domain ? -1 : 1;
	return (left_key > right_key) - (left_key < right_key);
}

/* If memory runs out, the MR still works, but pvrdma_mr_table_locate() does not find it. */
void pvrdma_mr_table_insert(struct pvrdma_mr_table *table, struct pvrdma_mr *mr)
{
	pthread_mutex_lock(&table->mutex);
	tsearch(mr, &table->tree, pvrdma_mr_compare);
	pthread_mutex_unlock(&table->mutex);
}

/* Call this before deregistering @mr, after which the device may give its key to another MR. */
void pvrdma_mr_table_remove(struct pvrdma_mr_table *table, struct pvrdma_mr *mr)
{
	pthread_mutex_lock(&table->mutex);
	tdelete(mr, &table->tree, pvrdma_mr_compare);
	pthread_mutex_unlock(&table->mutex);
}

static void *pvrdma_mr_translate(const struct pvrdma_mr *mr, uint64_t iova, size_t length)
{
	uint64_t offset = iova - mr->iova;

	return offset < mr->length && length <= mr->length - offset ? mr->addr + offset : NULL;
}

/*
 * Returns the address in the process at which @sge was mapped when its MR was registered. Returns
 * NULL unless both @sge and an MR of @pd cover @length bytes from there.
 */
void *pvrdma_mr_table_locate(struct pvrdma_mr_table *table, struct ibv_pd *pd,
			     const struct ibv_sge *sge, size_t length)
{
	const struct pvrdma_mr key = {
		.verbs.ibv_mr.lkey = sge->lkey,
		.domain = pvrdma_protection_domain(pd),
	};
	struct pvrdma_mr **mr;
	void *addr = NULL;

	pthread_mutex_lock(&table->mutex);
	mr = tfind(&key, &table->tree, pvrdma_mr_compare);
	if (mr && length <= sge->length)
		addr = pvrdma_mr_translate(*mr, sge->addr, length);
	pthread_mutex_unlock(&table->mutex);
	return addr;
}
