// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rules. Each layer is judged only if the one below works, so that causes come, not symptoms.
 */

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "diagnose.h"

/* Debian's default is 8 MiB, which few programs besides perftest fit in. */
#define AMPLE_MEMLOCK (64 * MIB)

#define STOCK_SERVES "the stock provider serves: "
#define REINSTALL "run \"sudo make install\" in the driver's source, or install its packages"
#define UPGRADE "install this release of the driver, whose provider needs no rebuilding"
#define ENABLE_PROVIDER                                                                    \
	"sudo " PROVIDER_DIR "/enable-provider; in a container or conda environment, set " \
	"RDMAV_DRIVERS=" PROVIDER_DIR "/libpvrdma"
#define HOST_SETUP                                                                       \
	"on each ESXi host, name a VMkernel adapter in Net.PVRDMAVmknic and enable the " \
	"firewall rule for PVRDMA; put the guests on one distributed switch"

static void find(struct diagnosis *diagnosis, enum severity severity, const char *id,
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
	find(diagnosis, PROBLEM, "rdma-modules-missing",
	     text("the RDMA modules of kernel %s are not installed", machine->kernel),
	     text("%s; then reboot", install_for_kernel(machine, machine->system->rdma_modules)));
}

static void explain_missing_module(struct diagnosis *diagnosis, const struct machine *machine)
{
	const char *kernel = machine->kernel;

	if (!machine->kernel_supported)
		find(diagnosis, PROBLEM, "kernel-unsupported",
		     text("kernel %s is not supported", kernel),
		     "boot a newer kernel, or one that has the in-tree driver");
	else if (!machine->has_headers)
		find(diagnosis, PROBLEM, "headers-missing",
		     text("kernel %s has no vmw_pvrdma, and no headers to build it with", kernel),
		     text("%s; if DKMS builds nothing, " REINSTALL,
			  install_for_kernel(machine, machine->system->headers)));
	else
		find(diagnosis, PROBLEM, "module-missing",
		     text("kernel %s has no vmw_pvrdma", kernel), REINSTALL);
}

static void explain_unloaded_module(struct diagnosis *diagnosis, const struct machine *machine)
{
	if (machine->replaced_core)
		find(diagnosis, PROBLEM, "core-replaced",
		     text("the RDMA core is replaced, as by MLNX_OFED (%s), and refuses vmw_pvrdma",
			  machine->replaced_core),
		     "remove it (ofed_uninstall.sh) and reboot");
	else if (machine->lacks_rdma_modules)
		explain_missing_rdma_modules(diagnosis, machine);
	else if (!machine->module_file)
		explain_missing_module(diagnosis, machine);
	else if (machine->module_ban)
		find(diagnosis, PROBLEM, "unsupported-modules",
		     text("%s lets only modules that SUSE supports load", machine->module_ban),
		     text("set \"allow_unsupported_modules 1\" in /etc/modprobe.d/%s, %s and reboot",
			  last_part(machine->module_ban), machine->system->refresh_initramfs));
	else if (machine->secure_boot)
		find(diagnosis, PROBLEM, "secure-boot",
		     "vmw_pvrdma is not loaded, and Secure Boot is on: its key may not be enrolled",
		     text("if \"sudo modprobe vmw_pvrdma\" is rejected, enrol the key that signed it and reboot. For DKMS's usual key: sudo mokutil --import %s",
			  machine->system->dkms_certificate));
	else
		find(diagnosis, PROBLEM, "module-not-loaded",
		     "vmw_pvrdma is installed but not loaded",
		     "sudo modprobe vmw_pvrdma; if it is gone after a reboot, look for a blacklist line in /etc/modprobe.d");
}

static void explain_missing_device(struct diagnosis *diagnosis, const struct machine *machine,
				   const struct function *rdma)
{
	if (rdma->driver && !equal(rdma->driver, RDMA_DRIVER))
		find(diagnosis, PROBLEM, "foreign-driver",
		     text("%s is held by %s", rdma->address, rdma->driver),
		     "unbind it, and remove whatever sets its driver_override");
	else if (machine->module == MODULE_NOT_LOADED)
		explain_unloaded_module(diagnosis, machine);
	else if (rdma->driver)
		find(diagnosis, PROBLEM, "other-namespace",
		     text("the RDMA device of %s is in another network namespace", rdma->address),
		     "run pvrdma-doctor there");
	else if (machine->module == MODULE_IN_TREE)
		find(diagnosis, PROBLEM, "probe-failed",
		     text("the in-tree driver did not take %s", rdma->address),
		     "it must load after vmxnet3: sudo rmmod vmw_pvrdma; sudo modprobe -a vmxnet3 vmw_pvrdma");
	else
		find(diagnosis, PROBLEM, "probe-failed",
		     text("vmw_pvrdma did not take %s", rdma->address),
		     "\"sudo dmesg | grep vmw_pvrdma\" says why. If the device refused, check in vSphere that all guest memory is reserved and the adapter is on a distributed switch");
}

/* Only the kernel's log tells a hand-over from a lost race, and a user may not be let read it. */
static void explain_stock_ethernet(struct diagnosis *diagnosis, const struct machine *machine,
				   const struct adapter *adapter)
{
	const char *remedy = machine->ours_goes_first ?
				     machine->system->refresh_initramfs :
				     "choose with \"sudo pvrdma-ethernet on\" or \"off\",";

	find(diagnosis, ADVICE, "stock-ethernet",
	     text("vmxnet3 has %s: it came first, or ours handed over. RDMA works beside it",
		  adapter->ethernet.address),
	     text("if \"sudo dmesg | grep vmw_pvrdma\" shows a hand-over, report it and run \"sudo pvrdma-ethernet off\"; otherwise %s and reboot",
		  remedy));
}

static void check_drivers(struct diagnosis *diagnosis, const struct machine *machine,
			  const struct adapter *adapter)
{
	if (machine->module == MODULE_IN_TREE)
		find(diagnosis, ADVICE, "in-tree-driver", "the in-tree driver is loaded, not ours",
		     machine->ours_installed ? "reboot" : REINSTALL);
	else if (equal(adapter->ethernet.driver, "vmxnet3") && !machine->vmxnet3_expected)
		explain_stock_ethernet(diagnosis, machine, adapter);

	if (machine->versions_differ)
		find(diagnosis, ADVICE, "reboot-due",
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
		find(diagnosis, PROBLEM, "no-provider",
		     text("libibverbs does not list %s", adapter->device),
		     text("%s %s; sudo modprobe ib_uverbs. A container also needs /dev/infiniband",
			  machine->system->install, machine->system->verbs_packages));
	else if (adapter->open_error == EACCES || adapter->open_error == EPERM)
		find(diagnosis, PROBLEM, "no-permission", what,
		     "install rdma-core, whose udev rules open /dev/infiniband to all, and reboot");
	else
		find(diagnosis, PROBLEM, "open-failed", what,
		     "see any message above, and \"sudo dmesg | grep vmw_pvrdma\"");
}

static void check_provider(struct diagnosis *diagnosis, const struct machine *machine,
			   const struct provider *provider)
{
	switch (provider->state) {
	case PROVIDER_OLD_RDMA_CORE:
		find(diagnosis, ADVICE, "rdma-core-old",
		     text(STOCK_SERVES "rdma-core %s is too old for ours", machine->rdma_core),
		     text("use rdma-core %d or later", OLDEST_RDMA_CORE));
		break;
	case PROVIDER_MISSING:
		find(diagnosis, ADVICE, "provider-missing", STOCK_SERVES "ours is not installed",
		     REINSTALL "; in a container, mount " PROVIDER_DIR
			       " and set RDMAV_DRIVERS=" PROVIDER_DIR "/libpvrdma");
		break;
	case PROVIDER_REFUSED:
		find(diagnosis, ADVICE, "provider-refused",
		     text(STOCK_SERVES "ours did not check out with rdma-core %s: %s",
			  machine->rdma_core, provider->refusal),
		     "install a newer release of the driver; if there is none, report this");
		break;
	case PROVIDER_UNLINKED:
		find(diagnosis, ADVICE, "provider-unlinked",
		     text(STOCK_SERVES "ours checks out, but has no link for libibverbs's ABI %s",
			  provider->abi),
		     ENABLE_PROVIDER);
		break;
	case PROVIDER_OTHER_RELEASE:
		find(diagnosis, ADVICE, "provider-other-release",
		     text(STOCK_SERVES "ours was not built for rdma-core %s", machine->rdma_core),
		     UPGRADE);
		break;
	case PROVIDER_UNLISTED:
	case PROVIDER_OLD_UNLISTED:
		find(diagnosis, ADVICE, "provider-unlisted",
		     STOCK_SERVES "ours has no line in " STOCK_DRIVER_FILE,
		     provider->state == PROVIDER_UNLISTED ? ENABLE_PROVIDER : UPGRADE);
		break;
	case PROVIDER_OUTRANKED:
		find(diagnosis, ADVICE, "provider-outranked",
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

static void check_link(struct diagnosis *diagnosis, const struct adapter *adapter)
{
	const char *name = adapter->netdev.name;

	if (!adapter->ethernet.driver)
		find(diagnosis, PROBLEM, "no-ethernet-driver",
		     text("no driver has %s, the Ethernet function", adapter->ethernet.address),
		     "sudo modprobe vmxnet3");
	else if (!name)
		find(diagnosis, PROBLEM, "no-interface",
		     text("%s has no interface in this network namespace",
			  adapter->ethernet.address),
		     "run pvrdma-doctor in the interface's namespace");
	else if (!adapter->netdev.up)
		find(diagnosis, PROBLEM, "interface-down", text("%s is down", name),
		     text("sudo ip link set %s up", name));
	else if (!adapter->netdev.carrier)
		find(diagnosis, PROBLEM, "no-carrier", text("%s has no carrier", name),
		     "in vSphere, connect the adapter to a distributed port group");
	else if (adapter->port.state != IBV_PORT_ACTIVE)
		find(diagnosis, PROBLEM, "port-down",
		     text("%s is up, but the device keeps its RDMA port down", name), HOST_SETUP);
	else if (adapter->gid.kind == GID_NONE)
		find(diagnosis, PROBLEM, "no-gid",
		     text("the device took none of %s's addresses as a GID", name), HOST_SETUP);
	else if (adapter->gid.kind == GID_LINK_LOCAL)
		find(diagnosis, PROBLEM, "no-address", text("%s has no IP address to use", name),
		     text("give it one, as in \"sudo ip address add ADDRESS/PREFIX dev %s\"",
			  name));
}

static void check_history(struct diagnosis *diagnosis, const struct adapter *adapter)
{
	uint64_t unanswered = adapter_counter(adapter, "retry_errors");
	uint64_t resets = adapter_counter(adapter, "resets");

	if (unanswered)
		find(diagnosis, ADVICE, "peer-unreachable",
		     text("requests on %s that got no answer: %" PRIu64, adapter->device,
			  unanswered),
		     "if the peer was running, give both the same RoCE version; " HOST_SETUP);
	if (resets)
		find(diagnosis, ADVICE, "device-reset",
		     text("times that %s failed and was reset: %" PRIu64, adapter->device, resets),
		     "\"sudo dmesg | grep vmw_pvrdma\" says why; look in the host's vmkernel.log too");
}

static void check_programs_needs(struct diagnosis *diagnosis, const struct machine *machine)
{
	if (!machine->has_rdma_cm)
		find(diagnosis, ADVICE, "no-rdma-cm",
		     "/dev/infiniband/rdma_cm is missing, and most programs connect through it",
		     "sudo modprobe rdma_ucm; the package rdma-core does that at boot");
	if (machine->memlock_applies && machine->memlock < AMPLE_MEMLOCK)
		find(diagnosis, ADVICE, "memlock-low",
		     text("you may lock only %s, which queues and regions count against",
			  size_text(machine->memlock)),
		     "add \"USER - memlock unlimited\" to /etc/security/limits.conf and log in again; for a service, set LimitMEMLOCK=infinity");
}

static void check_adapter(struct diagnosis *diagnosis, const struct machine *machine,
			  const struct adapter *adapter)
{
	if (!adapter->device) {
		explain_missing_device(diagnosis, machine, &adapter->rdma);
		return;
	}

	if (adapter->opened) {
		check_link(diagnosis, adapter);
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

	find(diagnosis, PROBLEM, "no-adapter",
	     machine->plain_nics ? "this machine has no PVRDMA adapter, only plain VMXNET3" :
				   "this machine has no PVRDMA adapter",
	     "in vSphere, power the guest off and add a network adapter of type PVRDMA on a distributed port group. It needs hardware version 13 or later and all guest memory reserved");
	diagnosis->status = EXIT_NO_ADAPTER;
}

bool adapter_is_ready(const struct adapter *adapter)
{
	return adapter->opened && adapter->port.state == IBV_PORT_ACTIVE &&
	       adapter->gid.kind != GID_NONE;
}
