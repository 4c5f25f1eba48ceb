/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Adapts the ops that take a port number to an older RDMA core, in which that number is a u8. Each
 * COMPAT_*_OP() macro takes a function with the op's newest signature, and defines <function>_op
 * with the signature that this kernel has.
 */
#ifndef PVRDMA_COMPAT_RDMA_PORT_H
#define PVRDMA_COMPAT_RDMA_PORT_H

#include <rdma/ib_verbs.h>

#include "compat/probed.h"

#ifdef HAVE_RDMA_U32_PORT
#define COMPAT_PORT_NUM u32
#else
#define COMPAT_PORT_NUM u8
#endif

#define COMPAT_GET_LINK_LAYER_OP(fn)                                                       \
	static enum rdma_link_layer fn##_op(struct ib_device *ibdev, COMPAT_PORT_NUM port) \
	{                                                                                  \
		return fn(ibdev, port);                                                    \
	}

#define COMPAT_GET_PORT_IMMUTABLE_OP(fn)                                  \
	static int fn##_op(struct ib_device *ibdev, COMPAT_PORT_NUM port, \
			   struct ib_port_immutable *immutable)           \
	{                                                                 \
		return fn(ibdev, port, immutable);                        \
	}

#define COMPAT_PROCESS_MAD_OP(fn)                                                     \
	static int fn##_op(struct ib_device *ibdev, int flags, COMPAT_PORT_NUM port,  \
			   const struct ib_wc *wc, const struct ib_grh *grh,          \
			   const struct ib_mad *in, struct ib_mad *out, size_t *size, \
			   u16 *pkey_index)                                           \
	{                                                                             \
		return fn(ibdev, flags, port, wc, grh, in, out, size, pkey_index);    \
	}

#define COMPAT_QUERY_PKEY_OP(fn)                                                                \
	static int fn##_op(struct ib_device *ibdev, COMPAT_PORT_NUM port, u16 index, u16 *pkey) \
	{                                                                                       \
		return fn(ibdev, port, index, pkey);                                            \
	}

#define COMPAT_QUERY_PORT_OP(fn)                                          \
	static int fn##_op(struct ib_device *ibdev, COMPAT_PORT_NUM port, \
			   struct ib_port_attr *attr)                     \
	{                                                                 \
		return fn(ibdev, port, attr);                             \
	}

#define COMPAT_GET_HW_STATS_OP(fn)                                               \
	static int fn##_op(struct ib_device *ibdev, struct rdma_hw_stats *stats, \
			   COMPAT_PORT_NUM port, int index)                      \
	{                                                                        \
		return fn(ibdev, stats, port, index);                            \
	}

/*
 * An older RDMA core has one op for the counters of a port and for those of the device, which it
 * asks for as port 0. The driver has only port counters, so the wrapper returns NULL for port 0.
 */
#ifndef HAVE_RDMA_PORT_STATS
#define alloc_hw_port_stats alloc_hw_stats
#endif

#define COMPAT_ALLOC_HW_PORT_STATS_OP(fn)                                                   \
	static struct rdma_hw_stats *fn##_op(struct ib_device *ibdev, COMPAT_PORT_NUM port) \
	{                                                                                   \
		return port ? fn(ibdev, port) : NULL;                                       \
	}

/*
 * An older RDMA core takes an array of names. The structure below has only a name, so an array of
 * it has the same layout.
 */
#ifndef HAVE_RDMA_STAT_DESC
struct rdma_stat_desc {
	const char *name;
};

#define rdma_alloc_hw_stats_struct(descs, count, lifespan) \
	rdma_alloc_hw_stats_struct(&(descs)->name, count, lifespan)
#endif

#endif
