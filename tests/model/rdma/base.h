/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every part of the RDMA function uses. */
#ifndef MODEL_RDMA_BASE_H
#define MODEL_RDMA_BASE_H

#include <pvrdma/queue.h>
#include <pvrdma_hw.h>
#include <pvrdma_hw_cmd.h>

#include "common/base.h"

#define GID_SIZE 16

struct device;

static inline uint64_t pages_for(uint64_t bytes)
{
	return howmany(bytes, PVRDMA_PAGE_SIZE);
}

#endif
