// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a program sees of an adapter through libibverbs. */

#include <errno.h>
#include <unistd.h>

#include "facts.h"

/* libibverbs tries several ways to open the node, and keeps only the last one's error. */
static int open_error(const struct ibv_device *device, int reported)
{
	if (access(text("/dev/infiniband/%s", device->dev_name), R_OK | W_OK))
		return errno;
	return reported ?: EIO;
}

/* Sets errno to 0 if no provider lists the device. */
struct ibv_context *device_open(const char *name)
{
	struct ibv_device **devices = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;
	int error = 0;

	for (struct ibv_device **device = devices; device && *device; device++) {
		if (equal(ibv_get_device_name(*device), name)) {
			context = ibv_open_device(*device);
			error = context ? 0 : open_error(*device, errno);
		}
	}
	if (devices)
		ibv_free_device_list(devices);
	errno = error;
	return context;
}

void device_examine(struct adapter *adapter)
{
	struct ibv_context *context = device_open(adapter->device);

	if (!context) {
		adapter->open_error = errno;
		return;
	}

	adapter->open_error = ibv_query_device(context, &adapter->limits) ?:
				      ibv_query_port(context, PORT_NUMBER, &adapter->port);
	adapter->opened = !adapter->open_error;
	provider_examine(&adapter->provider, context);
	gids_find(adapter, context);
	holders_find(adapter);
	ibv_close_device(context);
}

int mtu_bytes(enum ibv_mtu mtu)
{
	return mtu >= IBV_MTU_256 && mtu <= IBV_MTU_4096 ? 256 << (mtu - IBV_MTU_256) : 0;
}
