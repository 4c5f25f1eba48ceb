/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the fake kernel and the fake device share. An object's handle is its index. */
#ifndef FAKE_OBJECTS_H
#define FAKE_OBJECTS_H

#include <pthread.h>

#include <pvrdma/abi.h>

#include "fake.h"

#define FAKE_MAX_HELD 4096
#define FAKE_MAX_STRIDE 256

struct fake_wq {
	struct pvrdma_ring *shared;
	uint8_t *slots;
	uint32_t nslots;
	uint32_t stride;
	uint32_t next; /* the index to fetch from */
	uint32_t nfetched;
	uint32_t ndone;
	uint64_t fetched[FAKE_MAX_WR][FAKE_MAX_STRIDE / sizeof(uint64_t)];
};

struct fake_cq {
	struct pvrdma_ring *shared;
	struct pvrdma_cqe *slots;
	uint32_t nslots;
	uint32_t nevents;
	uint32_t device_arm; /* enum pvrdma_arm */
	struct fake_cq *base; /* itself, unless it has joined another */
	uint32_t earlier_arms; /* how many of the header's earlier_arms have had their event */
	uint32_t ndelayed; /* notifications that wait for fake_interrupt() */
	bool has_parts;
	bool is_to_be_woken;
	uint64_t answer_ns; /* when a POLL is to be answered; 0 if none is */
	uint32_t nheld;
	struct fake_held {
		struct pvrdma_cqe cqe;
		uint64_t since_ns;
	} held[FAKE_MAX_HELD];
};

struct fake_qp {
	enum ibv_qp_state state;
	bool is_ud;
	bool signals_all;
	struct fake_cq *send_cq, *recv_cq;
	struct fake_wq sq, own_rq, *rq;
};

struct fake_mr {
	uint8_t *addr;
	uint64_t iova;
	uint64_t length;
};

enum fake_kind {
	FAKE_PD,
	FAKE_MR,
	FAKE_CQ,
	FAKE_QP,
	FAKE_SRQ,
	FAKE_KINDS
};

struct fake_objects {
	pthread_mutex_t mutex;
	bool live[FAKE_KINDS][FAKE_MAX_OBJECTS];
	bool dead[FAKE_KINDS][FAKE_MAX_OBJECTS]; /* a queue that dates from before a reset */
	struct pvrdma_queue_header *headers[FAKE_KINDS][FAKE_MAX_OBJECTS];
	unsigned int nresets;
	unsigned int nnotify_commands;
	struct fake_mr mrs[FAKE_MAX_OBJECTS]; /* by key */
	struct fake_cq cqs[FAKE_MAX_OBJECTS];
	struct fake_qp qps[FAKE_MAX_OBJECTS];
	struct fake_wq srqs[FAKE_MAX_OBJECTS];
};

extern struct fake_objects objects;

/* Takes the objects' mutex until the end of the block. */
#define LOCK_OBJECTS() \
	pthread_mutex_t *held __attribute__((cleanup(fake_unlock), unused)) = fake_lock()

static inline pthread_mutex_t *fake_lock(void)
{
	pthread_mutex_lock(&objects.mutex);
	return &objects.mutex;
}

static inline void fake_unlock(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Turns a PD's or MR's index into the device's present handle or key for it, and back. */
static inline uint32_t fake_renumber(uint32_t number)
{
	return number ^ objects.nresets % 2;
}

int fake_open_command_file(void);
/* Every command begins here. It needs the objects' mutex. */
bool fake_command_fails(void);

/* These need the objects' mutex. */
void fake_qp_set_state(struct fake_qp *qp, enum ibv_qp_state state);
/* What the driver does with the device's notification. */
void fake_cq_notified(struct fake_cq *cq);
/* Returns false, and does nothing, if the queue is lost. */
bool fake_ring(uint32_t offset, uint32_t value);
/* Returns how many of the notes were not being rung for already. */
unsigned int fake_ring_notes(void);

#endif
