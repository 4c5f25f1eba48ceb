// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the library that really serves the first device's data path. */

#include <dlfcn.h>
#include <stdio.h>

#include "lib/check.h"
#include "lib/endpoint.h"

int main(void)
{
	struct ibv_context *context = open_device();
	Dl_info library;

	CHECK(dladdr(context->ops.post_send, &library));
	printf("%s: %s\n", ibv_get_device_name(context->device), library.dli_fname);
	return ibv_close_device(context);
}
