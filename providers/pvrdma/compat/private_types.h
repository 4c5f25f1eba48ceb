/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The private structs that libibverbs shares with a provider, as far as all releases agree.
 *
 * The provider allocates them and the library writes to them, so each ends in room for what a
 * release has added or may add. tests/libibverbs compares them with the real ones.
 */
#ifndef PVRDMA_COMPAT_PRIVATE_TYPES_H
#define PVRDMA_COMPAT_PRIVATE_TYPES_H

#include <stdatomic.h>
#include <stdbool.h>

#include <infiniband/verbs.h>
#include <rdma/ib_user_verbs.h>

/* Only the library looks inside these. */
struct ibv_command_buffer;
struct ibv_fd_arr;
struct verbs_context_ops;
struct verbs_sysfs_dev;

enum {
	VERBS_MATCH_PCI = 1,
	VERBS_MATCH_DRIVER_ID = 3,
};

/* A table of these ends in one that is all zeros. */
struct verbs_match_ent {
	void *driver_data;
	union {
		uint64_t driver_id;
	} u;
	uint16_t vendor;
	uint16_t device;
	uint8_t kind;
};

struct verbs_device {
	struct ibv_device device;
	const struct verbs_device_ops *ops;
	atomic_int refcount;
	void *entry[2];
	struct verbs_sysfs_dev *sysfs;
	uint64_t room[16];
};

struct verbs_device_ops {
	const char *name;
	uint32_t match_min_abi_version;
	uint32_t match_max_abi_version;
	const struct verbs_match_ent *match_table;
	const struct verbs_device_ops **static_providers;
	bool (*match_device)(struct verbs_sysfs_dev *sysfs_dev);
	struct verbs_context *(*alloc_context)(struct ibv_device *device, int cmd_fd,
					       void *private_data);
	struct verbs_context *(*import_context)(struct ibv_device *device, int cmd_fd);
	struct verbs_device *(*alloc_device)(struct verbs_sysfs_dev *sysfs_dev);
	void (*uninit_device)(struct verbs_device *device);
	void *room[8];
};

enum ibv_mr_type {
	IBV_MR_TYPE_MR = 0,
};

struct verbs_mr {
	struct ibv_mr ibv_mr;
	enum ibv_mr_type mr_type;
	int access;
	uint64_t room[4];
};

struct verbs_cq {
	union {
		struct ibv_cq cq;
		struct ibv_cq_ex cq_ex;
		uint64_t room[48];
	};
};

/* The bit of a QP's private mask without which ibv_qp_to_qp_ex() returns NULL. */
enum {
	VERBS_QP_EX = 1 << 1,
};

/*
 * The library keeps a private mask after its struct ibv_qp_ex. That struct may be longer or shorter
 * than the one that we were compiled with, so layout.c finds out which of @words is the mask.
 */
struct verbs_qp {
	union {
		struct ibv_qp qp;
		struct ibv_qp_ex qp_ex;
		uint32_t words[128];
	};
};

enum {
	VERBS_LOG_WARN = 2,
};

/* Declares room for a uverbs request without its driver data. The library fills it in. */
#define PVRDMA_DECLARE_REQUEST(name)                                               \
	struct ibv_##name {                                                        \
		struct ib_uverbs_cmd_hdr hdr;                                      \
		uint64_t core[sizeof(struct ib_uverbs_##name) / sizeof(uint64_t)]; \
	}

PVRDMA_DECLARE_REQUEST(alloc_pd);
PVRDMA_DECLARE_REQUEST(create_cq);
PVRDMA_DECLARE_REQUEST(create_qp);
PVRDMA_DECLARE_REQUEST(create_srq);
PVRDMA_DECLARE_REQUEST(get_context);
PVRDMA_DECLARE_REQUEST(modify_qp);
PVRDMA_DECLARE_REQUEST(modify_srq);
PVRDMA_DECLARE_REQUEST(query_port);
PVRDMA_DECLARE_REQUEST(query_qp);
PVRDMA_DECLARE_REQUEST(query_srq);
PVRDMA_DECLARE_REQUEST(reg_mr);

#endif
