// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The answer for a person. */

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "output.h"

#define LABEL_WIDTH 15
#define TEXT_WIDTH 65
#define MAX_HOLDER_ROWS 6

/* Long text wraps at spaces, and stays clear of the labels. */
static void PRINTF(2, 3) row(const char *label, const char *format, ...)
{
	char buffer[1024], *rest = buffer;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(buffer, sizeof(buffer), format, arguments);
	va_end(arguments);

	for (; strlen(rest) > TEXT_WIDTH; label = "") {
		char *space = memrchr(rest, ' ', TEXT_WIDTH + 1) ?: strchr(rest, ' ');

		if (!space)
			break;
		printf("%-*s%.*s\n", LABEL_WIDTH, label, (int)(space - rest), rest);
		rest = space + 1;
	}
	printf("%-*s%s\n", LABEL_WIDTH, label, rest);
}

static void print_functions(const struct machine *machine, const struct adapter *adapter)
{
	const struct netdev *nic = adapter->nic;
	const char *driver = adapter->ethernet.driver;

	row("Ethernet", "%s, %s%s", adapter->ethernet.address, driver ?: "no driver",
	    nic	   ? text(": %s, %s", nic->name, nic->mac) :
	    driver ? ", in another network namespace" :
		     "");
	if (equal(driver, "vmxnet3"))
		row("", "(fully supported: RDMA works the same beside vmxnet3)");
	if (machine->vmxnet3_reason)
		row("", "left to vmxnet3 because %s", machine->vmxnet3_reason);
	row("RDMA", "%s, %s%s", adapter->rdma.address, adapter->rdma.driver ?: "no driver",
	    adapter->device ? text(": %s", adapter->device) : "");
}

static void print_gid(const struct adapter *adapter)
{
	const struct gid *gid = &adapter->gid;

	if (!gid->kind)
		row("GID to use", "none");
	else
		row("GID to use", "index %d (%s%s)", gid->index, gid->address,
		    gid->netdev == adapter->nic ? "" : text(" on %s", gid->netdev->name));
}

static void print_port(const struct adapter *adapter)
{
	const struct netdev *netdev = adapter->gid.netdev ?: adapter->nic;
	const struct gid *gid = &adapter->gid;

	row("Provider", "%s: %s", provider_name(&adapter->provider),
	    adapter->provider.path ?: "unknown");
	row("Device", "version %s, firmware %s%s",
	    adapter->version < 0 ? "not shown by this driver" : text("%d", adapter->version),
	    adapter->limits.fw_ver, gid->kind ? text(", RoCE v%d", gid->roce_version) : "");
	row("Port", "%s, RDMA MTU %d%s", adapter->port.state == IBV_PORT_ACTIVE ? "active" : "down",
	    mtu_bytes(adapter->port.active_mtu),
	    netdev ? text(", Ethernet MTU %d", netdev->mtu) : "");
	if (gid->kind && adapter_mtus_agree(adapter))
		row("", "(these need not match; rdma_cm connections use %d)",
		    netdev_rdma_cm_mtu(netdev));
	print_gid(adapter);
}

static uint64_t count_errors(const struct adapter *adapter)
{
	static const char *const kinds[] = { "retry_errors", "rnr_errors", "remote_errors",
					     "local_errors" };
	uint64_t errors = 0;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		errors += adapter_counter(adapter, kinds[i]);
	return errors;
}

static void print_traffic(const struct machine *machine, const struct adapter *adapter)
{
	if (!adapter->counters.count) {
		row("Traffic", "%s",
		    machine->module == MODULE_OURS ? "the counters cannot be read from here" :
						     "not counted by this driver");
		return;
	}
	row("Traffic", "sent %" PRIu64 " (%s), received %" PRIu64 " (%s), errors %" PRIu64,
	    adapter_counter(adapter, "tx_messages"),
	    size_text(adapter_counter(adapter, "tx_bytes")),
	    adapter_counter(adapter, "rx_messages"),
	    size_text(adapter_counter(adapter, "rx_bytes")), count_errors(adapter));
	row("", "(a peer's RDMA writes and reads are counted only at the peer)");
	if (adapter->provider.state != PROVIDER_OURS)
		row("", "(programs on the stock provider are not counted)");
}

/* This is all that the target of RDMA writes and reads has to show for them. */
static void print_connections(const struct adapter *adapter)
{
	if (adapter->connected_qps >= 0)
		row("Connections", "%d QP connected now", adapter->connected_qps);
}

static const char *holder_title(const struct holder *holder)
{
	if (holder->pid)
		return text("%s (%u)", holder->name, holder->pid);
	return holder->in_kernel ? text("%s (kernel)", holder->name) : "programs not visible here";
}

static void print_holders(const struct adapter *adapter)
{
	size_t count = adapter->holders.count;
	uint64_t pinned = 0;

	for (size_t i = 0; i < count; i++)
		pinned += MAX(adapter->holders.at[i].pinned_bytes, 0);
	row("Memory", "%s%s pinned by programs",
	    adapter->dma_bytes < 0 ? "" : text("%s in the driver, ", size_text(adapter->dma_bytes)),
	    size_text(pinned));

	for (size_t i = 0; i < MIN(count, MAX_HOLDER_ROWS); i++) {
		const struct holder *holder = &adapter->holders.at[i];

		row(i ? "" : "Held by", "%s: %u QP%s, %u CQ, %s%u MR%s", holder_title(holder),
		    holder->qps,
		    holder->connected_qps ? text(" (%u connected)", holder->connected_qps) : "",
		    holder->cqs, adapter->srqs_tracked ? text("%u SRQ, ", holder->srqs) : "",
		    holder->mrs,
		    holder->pinned_bytes < 0 ? "" : text(", %s", size_text(holder->pinned_bytes)));
	}
	if (count > MAX_HOLDER_ROWS)
		row("", "and %zu more, which --json lists", count - MAX_HOLDER_ROWS);
}

/* The installed version is shown only where it is news. */
static void print_module(const struct machine *machine)
{
	const char *loaded = machine->loaded_version, *installed = machine->installed_version;

	row("Module", "%s%s (on disk: %s%s)", module_kind_name(machine->module),
	    loaded ? text(", %s", loaded) : "",
	    machine->module_file	      ?:
		    machine->has_module_index ? "none" :
						"none visible here",
	    installed && !equal(loaded, installed) ? text(", %s", installed) : "");
}

static const char *limit_text(rlim_t limit)
{
	return limit == RLIM_INFINITY ? "unlimited" : size_text(limit);
}

static void print_memlock(const struct memlock *memlock)
{
	bool waived = memlock->exempt && memlock->limit != RLIM_INFINITY;

	row("Locked memory", "%s%s%s", limit_text(memlock->limit),
	    waived ? ", waived by CAP_IPC_LOCK" : "",
	    memlock->user ?
		    text("; %s for user %s", limit_text(memlock->users_limit), memlock->user) :
		    "");
}

static void print_machine(const struct machine *machine)
{
	row("System", "Linux %s, rdma-core %s", machine->kernel, machine->rdma_core);
	print_module(machine);
	print_memlock(&machine->memlock);
}

void screen_print(const struct machine *machine, const struct diagnosis *diagnosis)
{
	print_machine(machine);
	for (size_t i = 0; i < machine->adapters.count; i++) {
		const struct adapter *adapter = &machine->adapters.at[i];

		putchar('\n');
		print_functions(machine, adapter);
		if (adapter->opened) {
			print_port(adapter);
			print_traffic(machine, adapter);
			print_connections(adapter);
			print_holders(adapter);
		}
	}

	putchar('\n');
	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		const struct finding *finding = &diagnosis->findings.at[i];

		row(finding->severity == PROBLEM ? "PROBLEM" : "Advice", "%s", finding->what);
		row("  Fix", "%s", finding->fix);
	}
	puts(diagnosis->status == EXIT_READY ? "RDMA is ready." : "RDMA is not ready.");
}

void screen_print_commands(const struct machine *machine)
{
	for (size_t i = 0; i < machine->adapters.count; i++) {
		const struct adapter *adapter = &machine->adapters.at[i];
		const struct gid *gid = &adapter->gid;
		const char *family = gid->kind == GID_IPV6 ? " --ipv6-addr" : "";

		if (!adapter_is_ready(adapter) || gid->kind == GID_LINK_LOCAL)
			continue;
		row("Try here", "ib_write_bw -d %s -x %d%s", adapter->device, gid->index, family);
		row("and on a peer", "ib_write_bw -d %s -x %d%s %s", adapter->device, gid->index,
		    family, gid->address);
		row("", "(there, with its own device and GID index)");
	}
}

void screen_print_results(const struct results *results)
{
	size_t failures = results_count(results, OUTCOME_FAILED);

	printf("\nSelf-test, %s:\n", results->mode);
	for (size_t i = 0; i < results->all.count; i++) {
		const struct result *result = &results->all.at[i];

		printf("  %-22s%s%s%s\n", result->name, outcome_name(result->outcome),
		       *result->detail ? ": " : "", result->detail);
	}
	if (failures)
		printf("The self-test FAILED: %zu of %zu.\n", failures, results->all.count);
	else if (results_count(results, OUTCOME_PASSED))
		puts("The self-test passed.");
	else
		puts("The self-test could try nothing.");
}
