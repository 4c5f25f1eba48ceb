// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The facts that belong to no one adapter: kernel, module and limits. */

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "facts.h"

#define MODULE_DIR "/sys/module/vmw_pvrdma"
#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

static bool secure_boot_is_on(void)
{
	struct {
		uint8_t attributes[4];
		uint8_t value;
	} variable;
	FILE *file = fopen(SECURE_BOOT, "re");
	bool on;

	if (!file)
		return false;
	on = fread(&variable, sizeof(variable), 1, file) == 1 && variable.value == 1;
	fclose(file);
	return on;
}

/* Each line of modules.dep is a module's file, a colon, and the files that it needs. */
static const char *installed_module(const char *kernel, const char *name)
{
	static const char *const endings[] = { "ko", "ko.xz", "ko.zst", "ko.gz" };
	const char *index = text("/lib/modules/%s/modules.dep", kernel);

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		char *line = find_line(index, text("/%s.%s:", name, endings[i]));

		if (line)
			return strsep(&line, ":");
	}
	return NULL;
}

static void examine_modules(struct machine *machine)
{
	/* Only our module has this parameter. */
	const char *ethernet = read_line(MODULE_DIR, "parameters/ethernet");
	const char *core = installed_module(machine->kernel, "ib_core");

	if (exists(MODULE_DIR))
		machine->module = ethernet ? MODULE_OURS : MODULE_IN_TREE;
	machine->ethernet_declined = equal(ethernet, "N");
	machine->module_file = installed_module(machine->kernel, RDMA_DRIVER);
	machine->replaced_core = starts_with(core, "kernel/") ? NULL : core;
}

void machine_examine(struct machine *machine)
{
	struct rlimit memlock;
	struct utsname names;

	uname(&names);
	getrlimit(RLIMIT_MEMLOCK, &memlock);
	*machine = (struct machine){
		.kernel = text("%s", names.release),
		.has_headers = exists(text("/lib/modules/%s/build/.config", names.release)),
		.secure_boot = secure_boot_is_on(),
		.rdma_core = rdma_core_release(),
		.has_rdma_cm = exists("/dev/infiniband/rdma_cm"),
		.memlock = memlock.rlim_cur,
		.memlock_applies = memlock.rlim_cur != RLIM_INFINITY && geteuid(),
	};
	examine_modules(machine);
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
