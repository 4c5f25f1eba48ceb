// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The facts that belong to no one adapter: system, kernel and limits. */

#include <regex.h>
#include <sys/utsname.h>

#include "facts.h"

/* SUPPORTED_KERNELS is the pattern by which dkms.conf tells DKMS which to build for. */
static bool is_supported(const char *release)
{
	regex_t pattern;
	bool matches;

	if (regcomp(&pattern, SUPPORTED_KERNELS, REG_EXTENDED | REG_NOSUB))
		out_of_memory();
	matches = !regexec(&pattern, release, 0, NULL, 0);
	regfree(&pattern);
	return matches;
}

void machine_examine(struct machine *machine)
{
	struct utsname names;

	uname(&names);
	*machine = (struct machine){
		.system = system_identify(),
		.kernel = text("%s", names.release),
		.kernel_supported = is_supported(names.release),
		.rdma_core = rdma_core_release(),
		.has_rdma_cm = exists("/dev/infiniband/rdma_cm"),
	};
	memlock_examine(&machine->memlock);
	modules_examine(machine);
	netdevs_find(machine);
	adapters_find(machine);
}

const char *module_kind_name(enum module_kind kind)
{
	static const char *const names[] = {
		[MODULE_NOT_LOADED] = "not loaded",
		[MODULE_OURS] = "ours",
		[MODULE_IN_TREE] = "in-tree",
	};

	return names[kind];
}
