// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <infiniband/driver.h>

int probe(struct ibv_fd_arr *fds)
{
	return ibv_cmd_get_context(NULL, NULL, 0, fds, NULL, 0);
}
