// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "actions.h"
#include "device.h"
#include "status.h"

static const char *do_status(struct function *function, json_object *request UNUSED,
			     json_object *reply)
{
	status_write(reply, device_of(function));
	return NULL;
}

static const char *do_queues(struct function *function, json_object *request UNUSED,
			     json_object *reply)
{
	status_write_queues(reply, device_of(function));
	return NULL;
}

static const char *do_configure(struct function *function, json_object *request,
				json_object *reply UNUSED)
{
	json_object *object = get_object(request, "settings");
	struct device *dev = device_of(function);
	struct settings settings;
	const char *problem;

	if (!object)
		return failure("\"settings\" must be an object");
	problem = settings_parse(&settings, dev->mac, object);
	if (problem)
		return problem;

	if (dev->active && !dev->faults.excused)
		complain(dev, "configured while active: no driver has reset it");
	device_reset(dev);
	fault_clear(dev);
	dev->settings = settings;
	return NULL;
}

static const char *do_inject(struct function *function, json_object *request,
			     json_object *reply UNUSED)
{
	json_object *order = get_object(request, "order");

	if (!order)
		return failure("\"order\" must be an object");
	return fault_inject(device_of(function), order);
}

static const char *do_clear(struct function *function, json_object *request UNUSED,
			    json_object *reply)
{
	fault_list_unspent(device_of(function), put_array(reply, "unspent"));
	fault_clear(device_of(function));
	return NULL;
}

const struct action device_actions[] = {
	{ "status", do_status }, { "queues", do_queues }, { "configure", do_configure },
	{ "inject", do_inject }, { "clear", do_clear },	  {},
};
