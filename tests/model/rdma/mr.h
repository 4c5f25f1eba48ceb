/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Memory regions, their keys, and who may do what with them. */
#ifndef MODEL_MR_H
#define MODEL_MR_H

#include "context.h"

#define ALL_ACCESS                                                                            \
	(PVRDMA_ACCESS_LOCAL_WRITE | PVRDMA_ACCESS_REMOTE_WRITE | PVRDMA_ACCESS_REMOTE_READ | \
	 PVRDMA_ACCESS_REMOTE_ATOMIC)
#define REMOTE_ACCESS (ALL_ACCESS & ~PVRDMA_ACCESS_LOCAL_WRITE)

struct mr {
	struct object object;
	struct pd *pd;
	uint32_t flags;
	uint32_t lkey;
	uint32_t rkey;
	uint32_t access;
	uint64_t start;
	uint64_t length;
	bool valid;

	/* Of a fast-registration region. */
	struct pages mapped;
	uint32_t max_pages;
};

int mr_create(struct device *dev, struct command *cmd);

/* The region that lets a PD do @access to a range, or NULL. Remote access takes an rkey. */
const struct mr *mr_authorize(const struct pd *pd, uint32_t key, uint64_t address, uint32_t length,
			      uint32_t access);
/* For an authorized address. Valid to the end of its page. */
void *mr_at(const struct mr *mr, uint64_t address);

bool mr_fast_register(const struct pd *pd, const struct pvrdma_sq_wqe_hdr *wqe);
bool mr_invalidate(const struct pd *pd, uint32_t rkey);

#endif
