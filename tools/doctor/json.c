// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The answer for a script, and the report. Each object starts with what may be published;
 * the identify functions add names and addresses, and the report never calls them.
 */

#include <json.h>
#include <sys/param.h>

#include "output.h"

#define JSON_STYLE \
	(JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

static struct json_object *put(struct json_object *parent, const char *key,
			       struct json_object *child)
{
	must_have(child);
	if (key ? json_object_object_add(parent, key, child) : json_object_array_add(parent, child))
		out_of_memory();
	return child;
}

static struct json_object *put_object(struct json_object *parent, const char *key)
{
	return put(parent, key, json_object_new_object());
}

static void put_string(struct json_object *parent, const char *key, const char *value)
{
	if (value)
		put(parent, key, json_object_new_string(value));
	else
		json_object_object_add(parent, key, NULL);
}

/* Negative numbers are unknown ones. */
static void put_number(struct json_object *parent, const char *key, int64_t value)
{
	if (value >= 0)
		put(parent, key, json_object_new_int64(value));
	else
		json_object_object_add(parent, key, NULL);
}

static void put_memlock(struct json_object *parent, const char *key, rlim_t limit)
{
	put_number(parent, key, limit > INT64_MAX ? -1 : (int64_t)limit);
}

static void put_limits(struct json_object *object, const struct ibv_device_attr *limits)
{
	put_number(object, "device_cap_flags", limits->device_cap_flags);
	put_number(object, "atomic_cap", limits->atomic_cap);
	put_number(object, "page_size_cap", limits->page_size_cap);
	put_number(object, "max_mr_size", limits->max_mr_size);
	put_number(object, "max_mr", limits->max_mr);
	put_number(object, "max_pd", limits->max_pd);
	put_number(object, "max_ah", limits->max_ah);
	put_number(object, "max_cq", limits->max_cq);
	put_number(object, "max_cqe", limits->max_cqe);
	put_number(object, "max_qp", limits->max_qp);
	put_number(object, "max_qp_wr", limits->max_qp_wr);
	put_number(object, "max_sge", limits->max_sge);
	put_number(object, "max_sge_rd", limits->max_sge_rd);
	put_number(object, "max_qp_rd_atom", limits->max_qp_rd_atom);
	put_number(object, "max_qp_init_rd_atom", limits->max_qp_init_rd_atom);
	put_number(object, "max_srq", limits->max_srq);
	put_number(object, "max_srq_wr", limits->max_srq_wr);
	put_number(object, "max_srq_sge", limits->max_srq_sge);
	put_number(object, "max_pkeys", limits->max_pkeys);
	put_number(object, "local_ca_ack_delay", limits->local_ca_ack_delay);
}

static void put_port(struct json_object *object, const struct ibv_port_attr *port)
{
	put_string(object, "state", port->state == IBV_PORT_ACTIVE ? "active" : "down");
	put_number(object, "active_mtu", mtu_bytes(port->active_mtu));
	put_number(object, "max_mtu", mtu_bytes(port->max_mtu));
	put_number(object, "max_msg_sz", port->max_msg_sz);
	put_number(object, "gid_tbl_len", port->gid_tbl_len);
	put_number(object, "active_speed", port->active_speed);
	put_number(object, "active_width", port->active_width);
}

static void put_adapter(struct json_object *object, const struct adapter *adapter)
{
	const struct netdev *interface = adapter_interface(adapter);
	struct json_object *counters;

	put_string(object, "ethernet_driver", adapter->ethernet.driver);
	put_string(object, "rdma_driver", adapter->rdma.driver);
	put_string(object, "provider", provider_name(&adapter->provider));
	put_number(object, "device_version", adapter->version);
	put_number(object, "roce_version", adapter->gid.kind ? adapter->gid.roce_version : -1);
	put_number(object, "ethernet_mtu", interface ? interface->mtu : -1);
	put_number(object, "rdma_cm_mtu",
		   adapter->gid.kind ? netdev_rdma_cm_mtu(adapter->gid.netdev) : -1);
	put_number(object, "connected_qps", adapter->connected_qps);
	put_number(object, "dma_bytes", adapter->dma_bytes);

	/* json-c has no unsigned numbers before 0.14. */
	counters = put_object(object, "counters");
	for (size_t i = 0; i < adapter->counters.count; i++)
		put_number(counters, adapter->counters.at[i].name,
			   MIN(adapter->counters.at[i].value, (uint64_t)INT64_MAX));

	if (adapter->opened) {
		put_string(object, "firmware", adapter->limits.fw_ver);
		put_port(put_object(object, "port"), &adapter->port);
		put_limits(put_object(object, "limits"), &adapter->limits);
	}
}

static void identify_holder(struct json_object *object, const struct holder *holder,
			    bool srqs_tracked)
{
	put_string(object, "name", holder->name);
	put_number(object, "pid", holder->pid ?: INT64_C(-1));
	put_number(object, "qps", holder->qps);
	put_number(object, "connected_qps", holder->connected_qps);
	put_number(object, "cqs", holder->cqs);
	put_number(object, "srqs", srqs_tracked ? holder->srqs : INT64_C(-1));
	put_number(object, "mrs", holder->mrs);
	put_number(object, "pinned_bytes", holder->pinned_bytes);
}

static void identify_adapter(struct json_object *object, const struct adapter *adapter)
{
	const struct netdev *interface = adapter_interface(adapter);
	struct json_object *holders;

	put_string(object, "ethernet_function", adapter->ethernet.address);
	put_string(object, "rdma_function", adapter->rdma.address);
	put_string(object, "interface", interface ? interface->name : NULL);
	put_string(object, "mac", interface ? interface->mac : NULL);
	put_string(object, "device", adapter->device);
	put_string(object, "provider_path", adapter->provider.path);
	put_number(object, "gid_index", adapter->gid.kind ? adapter->gid.index : -1);
	put_string(object, "gid_interface", adapter->gid.kind ? adapter->gid.netdev->name : NULL);
	put_string(object, "address", adapter->gid.address);

	holders = put(object, "holders", json_object_new_array());
	for (size_t i = 0; i < adapter->holders.count; i++)
		identify_holder(put_object(holders, NULL), &adapter->holders.at[i],
				adapter->srqs_tracked);
}

static void put_findings(struct json_object *array, const struct diagnosis *diagnosis,
			 bool identify)
{
	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		const struct finding *finding = &diagnosis->findings.at[i];
		struct json_object *object = put_object(array, NULL);

		put_string(object, "id", finding->id);
		put_string(object, "severity", finding->severity == PROBLEM ? "problem" : "advice");
		if (identify) {
			put_string(object, "what", finding->what);
			put_string(object, "fix", finding->fix);
		}
	}
}

static void put_results(struct json_object *object, const struct results *results)
{
	struct json_object *all;

	put_string(object, "mode", results->mode);
	put(object, "passed", json_object_new_boolean(results_passed(results)));
	all = put_object(object, "results");
	for (size_t i = 0; i < results->all.count; i++) {
		const struct result *result = &results->all.at[i];
		struct json_object *entry = put_object(all, result->name);

		put_string(entry, "outcome", outcome_name(result->outcome));
		put_string(entry, "detail", result->detail);
	}
}

static void write_json(FILE *file, const struct machine *machine, const struct diagnosis *diagnosis,
		       const struct results *results, bool identify)
{
	struct json_object *root = must_have(json_object_new_object()), *adapters;
	const char *string;

	put_string(root, "doctor_version", VERSION);
	put(root, "ready", json_object_new_boolean(diagnosis->status == EXIT_READY));
	put_string(root, "kernel", machine->kernel);
	put_string(root, "rdma_core", machine->rdma_core);
	put_string(root, "module", module_kind_name(machine->module));
	put_string(root, "module_version", machine->loaded_version);
	put_string(root, "installed_module_version", machine->installed_version);
	put_string(root, "vmxnet3_reason", machine->vmxnet3_reason);
	put_memlock(root, "memlock_bytes", machine->memlock.limit);
	put(root, "memlock_exempt", json_object_new_boolean(machine->memlock.exempt));
	put_memlock(root, "users_memlock_bytes", machine->memlock.users_limit);

	adapters = put(root, "adapters", json_object_new_array());
	for (size_t i = 0; i < machine->adapters.count; i++) {
		struct json_object *object = put_object(adapters, NULL);

		if (identify)
			identify_adapter(object, &machine->adapters.at[i]);
		put_adapter(object, &machine->adapters.at[i]);
	}
	put_findings(put(root, "findings", json_object_new_array()), diagnosis, identify);
	if (results)
		put_results(put_object(root, "self_test"), results);

	string = json_object_to_json_string_ext(root, JSON_STYLE);
	if (!string)
		out_of_memory();
	fprintf(file, "%s\n", string);
	json_object_put(root);
}

void json_print(const struct machine *machine, const struct diagnosis *diagnosis,
		const struct results *results)
{
	write_json(stdout, machine, diagnosis, results, true);
}

void json_write_report(FILE *file, const struct machine *machine, const struct diagnosis *diagnosis,
		       const struct results *results)
{
	write_json(file, machine, diagnosis, results, false);
}
