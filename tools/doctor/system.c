// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The families of distributions, and which of them this is. */

#include <string.h>

#include "system.h"
#include "util.h"

#define DKMS_CERTIFICATE "/var/lib/dkms/mok.pub"

/* The first that matches counts: Ubuntu is also "like" Debian. Every EL is "like" Fedora. */
static const struct system systems[] = {
	{
		.id = "ubuntu",
		.install = "sudo apt install",
		.verbs_packages = "ibverbs-providers rdma-core",
		.refresh_initramfs = "run \"sudo update-initramfs -u\"",
		.dkms_certificate = "/var/lib/shim-signed/mok/MOK.der",
		.headers = "linux-headers-{release}",
		.rdma_modules = "linux-modules-extra-{release}",
	},
	{
		.id = "debian",
		.install = "sudo apt install",
		.verbs_packages = "ibverbs-providers rdma-core",
		.refresh_initramfs = "run \"sudo update-initramfs -u\"",
		.dkms_certificate = DKMS_CERTIFICATE,
		.headers = "linux-headers-{release}",
		.rdma_modules = "--reinstall linux-image-{release}",
	},
	{
		.id = "fedora",
		.install = "sudo dnf install",
		.verbs_packages = "libibverbs rdma-core",
		.refresh_initramfs = "run \"sudo dracut --force\"",
		.dkms_certificate = DKMS_CERTIFICATE,
		.headers = "'kernel-devel-uname-r = {release}'",
		.rdma_modules = "'kernel-modules-uname-r = {release}'",
	},
	{
		.id = "suse",
		.install = "sudo zypper install",
		.verbs_packages = "libibverbs rdma-core",
		.refresh_initramfs = "run \"sudo dracut --force\"",
		.dkms_certificate = DKMS_CERTIFICATE,
		.restricts_modules = true,
		/* A package's version has one number more than its kernel's. */
		.headers = "'kernel-{flavour}-devel={version}.1'",
		.rdma_modules = "'kernel-{flavour}={version}.1'",
	},
};

static const struct system other_system = {
	.install = "install",
	.verbs_packages = "rdma-core with its providers",
	.refresh_initramfs = "rebuild the initramfs",
	.dkms_certificate = DKMS_CERTIFICATE,
	.headers = "the headers of kernel {release}",
	.rdma_modules = "the InfiniBand modules of kernel {release}",
};

/* Names that some systems give without their family's. */
static const char *family_of(const char *id)
{
	if (equal(id, "rhel"))
		return "fedora";
	return equal(id, "sles") ? "suse" : id;
}

static bool is_like(const char *id)
{
	const char *path = exists("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release";
	char *names = text("%s %s", find_value(path, "ID=") ?: "",
			   find_value(path, "ID_LIKE=") ?: "");

	while (names)
		if (equal(family_of(strsep(&names, " \"'")), id))
			return true;
	return false;
}

const struct system *system_identify(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
		if (is_like(systems[i].id))
			return &systems[i];
	return &other_system;
}

static const char *fill_in(const char *pattern, const char *name, const char *value)
{
	const char *at = strstr(pattern, name);

	return at ? text("%.*s%s%s", (int)(at - pattern), pattern, value, at + strlen(name)) :
		    pattern;
}

/* A {release} is a {version} and a {flavour}, as in 6.4.0-150600.23.25 and default. */
const char *kernel_packages(const char *pattern, const char *release)
{
	char *version = text("%s", release), *dash = strrchr(version, '-');

	if (dash)
		*dash = '\0';
	pattern = fill_in(pattern, "{release}", release);
	pattern = fill_in(pattern, "{version}", version);
	return fill_in(pattern, "{flavour}", dash ? dash + 1 : "default");
}
