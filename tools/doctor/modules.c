// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which modules are loaded and installed, and what could keep ours from loading. */

#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "facts.h"
#include "program.h"

#define MODULE_DIR "/sys/module/vmw_pvrdma"
#define ETHERNET_SETTING "/etc/modprobe.d/00-vmw_pvrdma.conf"
#define RESCUE_ARGUMENT "vmw_pvrdma.ethernet=0"
#define EFI_VARIABLES "/sys/firmware/efi/efivars/"

static bool efi_flag_is_set(const char *path)
{
	struct {
		uint8_t attributes[4];
		uint8_t value;
	} variable;
	FILE *file = fopen(path, "re");
	bool set;

	if (!file)
		return false;
	set = fread(&variable, sizeof(variable), 1, file) == 1 && variable.value == 1;
	fclose(file);
	return set;
}

/* With shim's validation turned off, the kernel loads unsigned modules. */
static bool secure_boot_is_on(void)
{
	return efi_flag_is_set(EFI_VARIABLES "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c") &&
	       !efi_flag_is_set(EFI_VARIABLES "MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23");
}

/*
 * The file, if any, by which SUSE's modprobe refuses modules that SUSE does not support.
 * modprobe reads its files in the order of their names, and of each name only the first.
 */
static const char *find_module_ban(void)
{
	const char *deciding_name = "", *ban = NULL;
	glob_t files;

	if (glob("{/etc,/run,/usr/local/lib,/usr/lib,/lib}/modprobe.d/*.conf", GLOB_BRACE, NULL,
		 &files))
		return NULL;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = files.gl_pathv[i], *name = last_part(file);
		const char *value = find_value(file, "allow_unsupported_modules");
		bool passed_over = !value || strcmp(name, deciding_name) < 0;

		for (size_t earlier = 0; earlier < i; earlier++)
			passed_over |= equal(last_part(files.gl_pathv[earlier]), name);
		if (passed_over)
			continue;
		deciding_name = name;
		ban = starts_with(value, "0") || starts_with(value, "no") ? text("%s", file) : NULL;
	}
	globfree(&files);
	return ban;
}

/* Each line of modules.dep is a module's file, a colon, and the files that it needs. */
static const char *installed_module(const char *dir, const char *name)
{
	static const char *const endings[] = { "ko", "ko.xz", "ko.zst", "ko.gz" };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		char *line = find_line(text("%s/modules.dep", dir),
				       text("/%s.%s:", name, endings[i]));

		if (line)
			return strsep(&line, ":");
	}
	return NULL;
}

static bool is_built_in(const char *dir, const char *name)
{
	return find_line(text("%s/modules.builtin", dir), text("/%s.ko", name));
}

/* Others are in updates/, or on EL in extra/. */
static bool came_with_kernel(const char *file)
{
	return starts_with(file, "kernel/");
}

/* The file may be compressed, which modinfo knows how to undo. A user's PATH may lack it. */
static struct reply ask_modinfo(const char *dir, const char *file, const char *field)
{
	const char *modinfo = exists("/sbin/modinfo") ? "/sbin/modinfo" : "/usr/sbin/modinfo";
	const char *path = text("%s/%s", dir, file);

	return program_ask((const char *[]){ modinfo, "-F", field, path, NULL });
}

/* On a system that it does not know, DKMS puts ours in the place of the in-tree module. */
static bool is_ours(const char *dir, const char *file)
{
	return !came_with_kernel(file) ||
	       starts_with(ask_modinfo(dir, file, "parm").line, "ethernet:");
}

static void read_installed_version(struct machine *machine, const char *dir)
{
	struct reply reply = ask_modinfo(dir, machine->module_file, "version");

	if (!reply.succeeded)
		return;
	machine->installed_version = reply.line;
	machine->versions_differ = machine->module == MODULE_OURS && machine->ours_installed &&
				   !equal(reply.line ?: "", machine->loaded_version ?: "");
}

/* pvrdma-ethernet writes each of its reasons after a tag. This gives the first. */
static const char *find_vmxnet3_reason(void)
{
	const char *line = find_line(ETHERNET_SETTING, "# Left: ") ?:
				   find_line(ETHERNET_SETTING, "# Off: ");

	if (find_line("/proc/cmdline", RESCUE_ARGUMENT))
		return "this boot has " RESCUE_ARGUMENT;
	return line ? strstr(line, ": ") + strlen(": ") : NULL;
}

void modules_examine(struct machine *machine)
{
	const char *dir = text("/lib/modules/%s", machine->kernel);
	const char *core = installed_module(dir, "ib_core");
	/* Only our module has this parameter. It reads N if the Ethernet half was not built. */
	const char *ethernet = read_line(MODULE_DIR, "parameters/ethernet");

	if (exists(MODULE_DIR))
		machine->module = ethernet ? MODULE_OURS : MODULE_IN_TREE;
	machine->loaded_version = read_line(MODULE_DIR, "version");
	machine->vmxnet3_expected = equal(ethernet, "N") || is_built_in(dir, "vmxnet3");
	machine->vmxnet3_reason = equal(ethernet, "N") ? find_vmxnet3_reason() : NULL;
	machine->ours_goes_first = find_line(ETHERNET_SETTING, "softdep vmxnet3 ");

	machine->module_file = installed_module(dir, RDMA_DRIVER);
	machine->ours_installed = machine->module_file && is_ours(dir, machine->module_file);
	if (machine->module_file)
		read_installed_version(machine, dir);

	machine->has_headers = exists(text("%s/build/.config", dir));
	machine->replaced_core = came_with_kernel(core) ? NULL : core;
	machine->has_module_index = exists(text("%s/modules.dep", dir));
	machine->lacks_rdma_modules = machine->has_module_index &&
				      !installed_module(dir, "ib_uverbs") &&
				      !is_built_in(dir, "ib_uverbs");
	machine->secure_boot = secure_boot_is_on();
	if (machine->system->restricts_modules && machine->ours_installed)
		machine->module_ban = find_module_ban();
}
