/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A receive queue, a QP's own or a shared one, which may be deeper than the device's ring. */
#ifndef PVRDMA_RQ_H
#define PVRDMA_RQ_H

#include <infiniband/verbs.h>

#include "doorbell.h"
#include "lock.h"

#define PVRDMA_MAX_RECV_DEPTH 32768

struct pvrdma_recv_record {
	uint64_t wr_id;
	uint64_t cookie; /* zero while the record is free */
	struct ibv_sge first_sge; /* where a datagram's GRH lands */
};

struct pvrdma_rq_attr {
	struct pvrdma_ring *shared;
	void *slots;
	uint32_t nslots;
	uint32_t depth; /* a power of two, at least nslots */
	uint32_t max_sge;
	atomic_uint *outstanding; /* counts the WRs that are posted and not yet retired */
	bool single_threaded;
};

struct pvrdma_rq {
	struct pvrdma_lock lock; /* guards all that changes */
	struct pvrdma_producer ring;
	uint32_t in_device; /* WRs that went into the ring and are not yet retired */
	uint32_t sequence;
	bool paused;

	/* An SRQ's receives complete in any order, so records come from a stack. */
	struct pvrdma_recv_record *records;
	uint16_t *free_records;
	uint32_t nfree;

	/* Finished WQEs that wait for room in the ring. NULL if depth equals nslots. */
	void *backlog;
	uint32_t backlog_head;
	uint32_t backlog_tail;

	uint32_t stride;
	struct pvrdma_rq_attr attr;
	struct pvrdma_doorbell doorbell;
};

int pvrdma_rq_size(struct pvrdma_rq_attr *attr, uint32_t max_wr, uint32_t device_max_wr);
int pvrdma_rq_init(struct pvrdma_rq *rq, const struct pvrdma_rq_attr *attr);
void pvrdma_rq_fini(struct pvrdma_rq *rq);
void pvrdma_rq_reset(struct pvrdma_rq *rq);
void pvrdma_rq_pause(struct pvrdma_rq *rq, bool paused);
int pvrdma_rq_post(struct pvrdma_rq *rq, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad_wr);
bool pvrdma_rq_retire(struct pvrdma_rq *rq, uint64_t cookie, struct pvrdma_recv_record *record);

#endif
