// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Fails if either query of the device offers MEM_MGT_EXTENSIONS. They use different commands. */

#include "lib/check.h"
#include "lib/endpoint.h"

int main(void)
{
	struct ibv_context *context = open_device();
	struct ibv_device_attr_ex extended;
	struct ibv_device_attr plain;

	CHECK_EQ(ibv_query_device_ex(context, NULL, &extended), 0);
	CHECK_EQ(extended.device_cap_flags_ex & IBV_DEVICE_MEM_MGT_EXTENSIONS, 0);
	CHECK_EQ(ibv_query_device(context, &plain), 0);
	CHECK_EQ(plain.device_cap_flags & IBV_DEVICE_MEM_MGT_EXTENSIONS, 0);
	CHECK_EQ(plain.device_cap_flags, extended.orig_attr.device_cap_flags);
	return ibv_close_device(context);
}
