// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rules. Each layer is judged only if the one below works, so that causes come, not symptoms.
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "diagnose.h"

/* UCX pins about 70 MiB in each process, and then the buffers that the program sends from. */
#define AMPLE_MEMLOCK (1024 * MIB)
#define RAISE_MEMLOCK                                                                     \
	"put \"* - memlock unlimited\" in /etc/security/limits.d/pvrdma.conf and log in " \
	"again. A service needs LimitMEMLOCK=infinity, a container --ulimit memlock=-1:-1"

#define STOCK_SERVES "the stock provider serves: "
#define REINSTALL "run \"sudo make install\" in the driver's source, or install its packages"
#define UPGRADE "install this release of the driver, whose provider needs no rebuilding"
#define ENABLE_PROVIDER                                                                    \
	"sudo " PROVIDER_DIR "/enable-provider; in a container or conda environment, set " \
	"RDMAV_DRIVERS=" PROVIDER_DIR "/libpvrdma"

void add_finding(struct diagnosis *diagnosis, enum severity severity, const char *id,
		 const char *what, const char *fix)
{
	for (size_t i = 0; i < diagnosis->findings.count; i++)
		if (equal(diagnosis->findings.at[i].what, what))
			return;

	*APPEND(diagnosis->findings) = (struct finding){ severity, id, what, fix };
	if (severity == PROBLEM)
		diagnosis->status = EXIT_PROBLEM;
}

static const char *install_for_kernel(const struct machine *machine, const char *pattern)
{
	return text("%s %s", machine->system->install, kernel_packages(pattern, machine->kernel));
}

static void explain_missing_rdma_modules(struct diagnosis *diagnosis, const struct machine *machine)
{
	add_finding(diagnosis, PROBLEM, "rdma-modules-missing",
		    text("the RDMA modules of kernel %s are not installed", machine->kernel),
		    text("%s; then reboot",
			 install_for_kernel(machine, machine->system->rdma_modules)));
}

static void explain_missing_module(struct diagnosis *diagnosis, const struct machine *machine)
{
	const char *kernel = machine->kernel;

	if (!machine->kernel_supported)
		add_finding(diagnosis, PROBLEM, "kernel-unsupported",
			    text("kernel %s is not supported", kernel),
			    "boot a newer kernel, or one that has the in-tree driver");
	else if (!machine->has_headers)
		add_finding(diagnosis, PROBLEM, "headers-missing",
			    text("kernel %s has no vmw_pvrdma, and no headers to build it with",
				 kernel),
			    text("%s; if DKMS builds nothing, " REINSTALL,
				 install_for_kernel(machine, machine->system->headers)));
	else
		add_finding(diagnosis, PROBLEM, "module-missing",
			    text("kernel %s has no vmw_pvrdma", kernel), REINSTALL);
}

static void explain_unloaded_module(struct diagnosis *diagnosis, const struct machine *machine)
{
	if (machine->replaced_core)
		add_finding(
			diagnosis, PROBLEM, "core-replaced",
			text("the RDMA core is replaced, as by MLNX_OFED (%s), and refuses vmw_pvrdma",
			     machine->replaced_core),
			"remove it (ofed_uninstall.sh) and reboot");
	else if (machine->lacks_rdma_modules)
		explain_missing_rdma_modules(diagnosis, machine);
	else if (!machine->module_file)
		explain_missing_module(diagnosis, machine);
	else if (machine->module_ban)
		add_finding(
			diagnosis, PROBLEM, "unsupported-modules",
			text("%s lets only modules that SUSE supports load", machine->module_ban),
			text("set \"allow_unsupported_modules 1\" in /etc/modprobe.d/%s, %s and reboot",
			     last_part(machine->module_ban), machine->system->refresh_initramfs));
	else if (machine->secure_boot)
		add_finding(
			diagnosis, PROBLEM, "secure-boot",
			"vmw_pvrdma is not loaded, and Secure Boot is on: its key may not be enrolled",
			text("if \"sudo modprobe vmw_pvrdma\" is rejected, enrol the key that signed it and reboot. For DKMS's usual key: sudo mokutil --import %s",
			     machine->system->dkms_certificate));
	else
		add_finding(
			diagnosis, PROBLEM, "module-not-loaded",
			"vmw_pvrdma is installed but not loaded",
			"sudo modprobe vmw_pvrdma; if it is gone after a reboot, look for a blacklist line in /etc/modprobe.d");
}

static void explain_missing_device(struct diagnosis *diagnosis, const struct machine *machine,
				   const struct function *rdma)
{
	if (rdma->driver && !equal(rdma->driver, RDMA_DRIVER))
		add_finding(diagnosis, PROBLEM, "foreign-driver",
			    text("%s is held by %s", rdma->address, rdma->driver),
			    "unbind it, and remove whatever sets its driver_override");
	else if (machine->module == MODULE_NOT_LOADED)
		explain_unloaded_module(diagnosis, machine);
	else if (rdma->driver)
		add_finding(
			diagnosis, unless_another_serves(machine), "other-namespace",
			text("the RDMA device of %s is in another network namespace",
			     rdma->address),
			"run pvrdma-doctor there, with that namespace's sysfs, as \"ip netns exec\" does");
	else if (machine->module == MODULE_IN_TREE)
		add_finding(
			diagnosis, PROBLEM, "probe-failed",
			text("the in-tree driver did not take %s", rdma->address),
			"it must load after vmxnet3: sudo rmmod vmw_pvrdma; sudo modprobe -a vmxnet3 vmw_pvrdma");
	else
		add_finding(
			diagnosis, PROBLEM, "probe-failed",
			text("vmw_pvrdma did not take %s", rdma->address),
			"\"sudo dmesg | grep vmw_pvrdma\" says why. If the device refused, check in vSphere that all guest memory is reserved and the adapter is on a distributed switch");
}

/*
 * vmxnet3 is worth a word only where the installer chose ours, since ours may then have failed.
 * Only the kernel's log tells, and a user may not be let read it.
 */
static void explain_stock_ethernet(struct diagnosis *diagnosis, const struct adapter *adapter)
{
	add_finding(
		diagnosis, ADVICE, "stock-ethernet",
		text("vmxnet3 has %s, though our driver was chosen for it. That is fully supported, and RDMA loses nothing",
		     adapter->ethernet.address),
		"none is needed; \"sudo pvrdma-ethernet off\" keeps it so. If \"sudo dmesg | grep vmw_pvrdma\" shows that ours handed over, please report that");
}

static void check_drivers(struct diagnosis *diagnosis, const struct machine *machine,
			  const struct adapter *adapter)
{
	if (machine->module == MODULE_IN_TREE)
		add_finding(diagnosis, ADVICE, "in-tree-driver",
			    "the in-tree driver is loaded, not ours",
			    machine->ours_installed ? "reboot" : REINSTALL);
	else if (equal(adapter->ethernet.driver, "vmxnet3") && machine->ours_goes_first &&
		 !machine->vmxnet3_expected)
		explain_stock_ethernet(diagnosis, adapter);

	if (machine->versions_differ)
		add_finding(diagnosis, ADVICE, "reboot-due",
			    "the module that is loaded is not the one that is installed",
			    text("reboot; if this stays, %s and reboot again",
				 machine->system->refresh_initramfs));
}

static void explain_closed_device(struct diagnosis *diagnosis, const struct machine *machine,
				  const struct adapter *adapter)
{
	const char *what = text("cannot open %s: %s", adapter->device,
				strerror(adapter->open_error));

	if (!adapter->open_error && machine->lacks_rdma_modules)
		explain_missing_rdma_modules(diagnosis, machine);
	else if (!adapter->open_error)
		add_finding(
			diagnosis, PROBLEM, "no-provider",
			text("libibverbs does not list %s", adapter->device),
			text("%s %s; sudo modprobe ib_uverbs. A container also needs /dev/infiniband",
			     machine->system->install, machine->system->verbs_packages));
	else if (adapter->open_error == EACCES || adapter->open_error == EPERM)
		add_finding(
			diagnosis, PROBLEM, "no-permission", what,
			"install rdma-core, whose udev rules open /dev/infiniband to all, and reboot");
	else
		add_finding(diagnosis, PROBLEM, "open-failed", what,
			    "see any message above, and \"sudo dmesg | grep vmw_pvrdma\"");
}

static void check_provider(struct diagnosis *diagnosis, const struct machine *machine,
			   const struct provider *provider)
{
	switch (provider->state) {
	case PROVIDER_OLD_RDMA_CORE:
		add_finding(diagnosis, ADVICE, "rdma-core-old",
			    text(STOCK_SERVES "rdma-core %s is too old for ours",
				 machine->rdma_core),
			    text("use rdma-core %d or later", OLDEST_RDMA_CORE));
		break;
	case PROVIDER_MISSING:
		add_finding(diagnosis, ADVICE, "provider-missing",
			    STOCK_SERVES "ours is not installed",
			    REINSTALL "; in a container, mount " PROVIDER_DIR
				      " and set RDMAV_DRIVERS=" PROVIDER_DIR "/libpvrdma");
		break;
	case PROVIDER_REFUSED:
		add_finding(diagnosis, ADVICE, "provider-refused",
			    text(STOCK_SERVES "ours did not check out with rdma-core %s: %s",
				 machine->rdma_core, provider->refusal),
			    "install a newer release of the driver; if there is none, report this");
		break;
	case PROVIDER_UNLINKED:
		add_finding(diagnosis, ADVICE, "provider-unlinked",
			    text(STOCK_SERVES
				 "ours checks out, but has no link for libibverbs's ABI %s",
				 provider->abi),
			    ENABLE_PROVIDER);
		break;
	case PROVIDER_OTHER_RELEASE:
		add_finding(diagnosis, ADVICE, "provider-other-release",
			    text(STOCK_SERVES "ours was not built for rdma-core %s",
				 machine->rdma_core),
			    UPGRADE);
		break;
	case PROVIDER_UNLISTED:
	case PROVIDER_OLD_UNLISTED:
		add_finding(diagnosis, ADVICE, "provider-unlisted",
			    STOCK_SERVES "ours has no line in " STOCK_DRIVER_FILE,
			    provider->state == PROVIDER_UNLISTED ? ENABLE_PROVIDER : UPGRADE);
		break;
	case PROVIDER_OUTRANKED:
		add_finding(diagnosis, ADVICE, "provider-outranked",
			    STOCK_SERVES "it is loaded before ours",
			    provider->rival ?
				    text("remove %s", provider->rival) :
				    "make \"driver pvrdma\" the last line of " STOCK_DRIVER_FILE);
		break;
	case PROVIDER_NONE:
	case PROVIDER_OURS:
		break;
	}
}

static void check_history(struct diagnosis *diagnosis, const struct adapter *adapter)
{
	uint64_t unanswered = adapter_counter(adapter, "retry_errors");
	uint64_t resets = adapter_counter(adapter, "resets");

	if (unanswered)
		add_finding(
			diagnosis, ADVICE, "peer-unreachable",
			text("requests on %s that got no answer: %" PRIu64, adapter->device,
			     unanswered),
			"if the peer was running, give both the same RoCE version; " HOST_SETUP);
	if (resets)
		add_finding(
			diagnosis, ADVICE, "device-reset",
			text("times that %s failed and was reset: %" PRIu64, adapter->device,
			     resets),
			"\"sudo dmesg | grep vmw_pvrdma\" says why; look in the host's vmkernel.log too");
}

static void check_memlock(struct diagnosis *diagnosis, const struct memlock *memlock)
{
	rlim_t limit = memlock->exempt ? memlock->users_limit : memlock->limit;
	const char *who = memlock->user ? text("user %s", memlock->user) : "ordinary users";

	if (limit < AMPLE_MEMLOCK)
		add_finding(
			diagnosis, ADVICE, "memlock-low",
			text("%s may lock only %s, which queues and regions count against. %s",
			     memlock->exempt ? who : "you", size_text(limit),
			     limit ? "MPI needs about 70 MiB for each rank, besides its buffers" :
				     "No queue can be made"),
			RAISE_MEMLOCK);
}

static void check_programs_needs(struct diagnosis *diagnosis, const struct machine *machine)
{
	if (!machine->has_rdma_cm)
		add_finding(
			diagnosis, ADVICE, "no-rdma-cm",
			"/dev/infiniband/rdma_cm is missing, and most programs connect through it",
			"sudo modprobe rdma_ucm; the package rdma-core does that at boot. A container must be given the file");
	check_memlock(diagnosis, &machine->memlock);
}

static void check_adapter(struct diagnosis *diagnosis, const struct machine *machine,
			  const struct adapter *adapter)
{
	if (!adapter->device) {
		explain_missing_device(diagnosis, machine, &adapter->rdma);
		return;
	}

	if (adapter->opened) {
		check_link(diagnosis, machine, adapter);
		check_provider(diagnosis, machine, &adapter->provider);
		check_programs_needs(diagnosis, machine);
	} else {
		explain_closed_device(diagnosis, machine, adapter);
	}
	check_drivers(diagnosis, machine, adapter);
	check_history(diagnosis, adapter);
}

void diagnose(struct diagnosis *diagnosis, const struct machine *machine)
{
	*diagnosis = (struct diagnosis){ .status = EXIT_READY };
	for (size_t i = 0; i < machine->adapters.count; i++)
		check_adapter(diagnosis, machine, &machine->adapters.at[i]);
	if (machine->adapters.count)
		return;

	add_finding(
		diagnosis, PROBLEM, "no-adapter",
		machine->plain_nics ? "this machine has no PVRDMA adapter, only plain VMXNET3" :
				      "this machine has no PVRDMA adapter",
		"in vSphere, power the guest off and add a network adapter of type PVRDMA on a distributed port group. It needs hardware version 13 or later and all guest memory reserved");
	diagnosis->status = EXIT_NO_ADAPTER;
}
