/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the doctor learns about a machine. NULL, or -1, stands for "none" or "unknown". */
#ifndef DOCTOR_FACTS_H
#define DOCTOR_FACTS_H

#include <infiniband/verbs.h>
#include <sys/resource.h>

#include "system.h"
#include "util.h"

#define PORT_NUMBER 1
#define ROCE_HEADER_BYTES 96 /* what the kernel allows for them in an Ethernet MTU */
#define RDMA_DRIVER "vmw_pvrdma"
#define OUR_ETHERNET_DRIVER "vmw_pvrdma_eth"
#define PROVIDER_DIR "/usr/lib/pvrdma"
#define OLDEST_RDMA_CORE 33
#define STOCK_DRIVER_FILE "/etc/libibverbs.d/vmw_pvrdma.driver"

enum module_kind {
	MODULE_NOT_LOADED,
	MODULE_OURS,
	MODULE_IN_TREE,
};

enum provider_state {
	PROVIDER_NONE,
	PROVIDER_OURS,
	/* The stock one serves, because: */
	PROVIDER_OLD_RDMA_CORE,
	PROVIDER_MISSING,
	PROVIDER_REFUSED, /* ours did not check out with this libibverbs */
	PROVIDER_UNLINKED, /* ours has no name with this libibverbs's ABI number */
	PROVIDER_UNLISTED,
	PROVIDER_OUTRANKED,
	/* Ours is of release 0.1.0, which serves one release of rdma-core, and: */
	PROVIDER_OTHER_RELEASE,
	PROVIDER_OLD_UNLISTED,
};

struct provider {
	enum provider_state state;
	const char *path;
	const char *refusal;
	const char *abi; /* the number that lacks a link */
	const char *rival; /* the file or variable that puts the stock one first */
};

struct function {
	const char *address;
	const char *driver;
};

/* An interface of this network namespace. An index of 0 stands for none. */
struct netdev {
	const char *name;
	const char *mac;
	const char *bus_address;
	int index;
	int master_index; /* of its bond or bridge */
	int lower_index; /* of what a VLAN, macvlan or the like stands on */
	bool lower_elsewhere; /* that is in another namespace */
	int mtu;
	bool up;
	bool carrier;

	LIST_OF(union ibv_gid) addresses;
};

/* From the worst to the best. */
enum gid_kind {
	GID_NONE,
	GID_LINK_LOCAL,
	GID_IPV6,
	GID_IPV4,
};

struct gid {
	enum gid_kind kind;
	int index;
	int roce_version;
	union ibv_gid raw;
	const char *address;
	const struct netdev *netdev;
};

/* A kernel module, a process, or with a pid of 0 all processes outside our PID namespace. */
struct holder {
	bool in_kernel;
	uint32_t pid;
	const char *name;
	int64_t pinned_bytes;
	unsigned int qps, connected_qps, cqs, srqs, mrs;
};

struct counter {
	const char *name;
	uint64_t value;
};

struct adapter {
	struct function ethernet, rdma;
	const struct netdev *nic; /* the Ethernet function's interface, if in this namespace */
	bool bond_standby;

	/* The NIC and all above it. Without the NIC, those that may stand on it. */
	LIST_OF(const struct netdev *) netdevs;

	const char *device;
	int device_index; /* netlink's */
	int version;
	int64_t dma_bytes;

	LIST_OF(struct counter) counters;

	/* The rest is valid only if libibverbs could open the device. */
	bool opened;
	int open_error; /* 0 if no provider took it */
	struct provider provider;
	struct ibv_device_attr limits;
	struct ibv_port_attr port;
	struct gid gid; /* the best of those below */
	bool gid_table_full;

	LIST_OF(struct gid) gids; /* this namespace's */

	LIST_OF(struct holder) holders;
	int connected_qps;
	bool srqs_tracked; /* Linux 5.10 does not say who holds an SRQ */
};

struct memlock {
	rlim_t limit;
	bool exempt;
	/* Only if root asks: */
	const char *user; /* who became root */
	rlim_t users_limit; /* that user's, or else an estimate for a login */
};

struct machine {
	const struct system *system;
	const char *kernel;
	bool kernel_supported;
	bool has_headers;
	bool lacks_rdma_modules;
	bool secure_boot;
	const char *replaced_core;
	const char *module_ban; /* the file that tells modprobe to refuse ours */

	enum module_kind module;
	const char *loaded_version; /* release 0.1.0 has none */
	bool vmxnet3_expected; /* ours cannot, or was told not to, take the Ethernet function */
	const char *vmxnet3_reason; /* why it was told not to */
	bool ours_goes_first; /* the installer has it load before vmxnet3 */

	bool has_module_index; /* a container has none */
	const char *module_file; /* what modprobe would load, under the kernel's directory */
	bool ours_installed;
	const char *installed_version;
	bool versions_differ; /* ours is loaded, and another release of it is installed */

	const char *rdma_core;
	bool has_rdma_cm;
	struct memlock memlock;

	unsigned int plain_nics;

	LIST_OF(struct netdev) netdevs;
	LIST_OF(struct adapter) adapters;
};

void machine_examine(struct machine *machine);
const char *module_kind_name(enum module_kind kind);

void modules_examine(struct machine *machine);

void memlock_examine(struct memlock *memlock);
rlim_t memlock_in_force(const struct memlock *memlock);
int64_t pinned_bytes(const char *process_dir);

void adapters_find(struct machine *machine);

void netdevs_find(struct machine *machine);
void netdevs_attach(struct adapter *adapter, const struct machine *machine,
		    const char *ethernet_dir);
const struct netdev *adapter_interface(const struct adapter *adapter);
int netdev_rdma_cm_mtu(const struct netdev *netdev);

void gids_find(struct adapter *adapter, struct ibv_context *context);
int adapter_gid_index(const struct adapter *adapter, const union ibv_gid *gid);
union ibv_gid gid_of_address(int family, const void *address);
enum gid_kind gid_kind_of(const union ibv_gid *gid);

void counters_read(struct adapter *adapter, const char *device_dir);
uint64_t adapter_counter(const struct adapter *adapter, const char *name);
bool adapter_has_backstop(const struct adapter *adapter);

struct ibv_context *device_open(const char *name);
void device_examine(struct adapter *adapter);
int mtu_bytes(enum ibv_mtu mtu);

void provider_examine(struct provider *provider, const struct ibv_context *context);
const char *provider_name(const struct provider *provider);
const char *rdma_core_release(void);

void holders_find(struct adapter *adapter);

#endif
