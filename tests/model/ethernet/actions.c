// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "actions.h"
#include "fault.h"
#include "nic.h"
#include "status.h"

static const char *do_status(struct function *function, json_object *request UNUSED,
			     json_object *reply)
{
	nic_describe(reply, nic_of(function));
	return NULL;
}

static const char *do_configure(struct function *function, json_object *request,
				json_object *reply UNUSED)
{
	struct nic_settings settings = nic_of(function)->settings;
	json_object *object = get_object(request, "settings");
	const char *problem;

	if (!object)
		return failure("\"settings\" must be an object");
	problem = nic_settings_parse(&settings, object);
	if (!problem)
		nic_apply_settings(nic_of(function), &settings);
	return problem;
}

static const char *do_restore(struct function *function, json_object *request UNUSED,
			      json_object *reply UNUSED)
{
	struct nic *nic = nic_of(function);

	nic_apply_settings(nic, &nic_default_settings);
	/* Stock shows these as they are, so one test's errors would be the next one's. */
	for (int queue = 0; queue < MAX_QUEUES; queue++) {
		nic->tx[queue].stats = (struct UPT1_TxStats){};
		nic->rx[queue].stats = (struct UPT1_RxStats){};
	}
	return NULL;
}

static const char *do_inject(struct function *function, json_object *request,
			     json_object *reply UNUSED)
{
	json_object *order = get_object(request, "order");

	if (!order)
		return failure("\"order\" must be an object");
	return nic_fault_inject(nic_of(function), order);
}

static const char *do_clear(struct function *function, json_object *request UNUSED,
			    json_object *reply)
{
	nic_fault_clear(nic_of(function), put_array(reply, "unspent"));
	return NULL;
}

const struct action nic_actions[] = {
	{ "status", do_status }, { "configure", do_configure }, { "restore", do_restore },
	{ "inject", do_inject }, { "clear", do_clear },		{},
};
