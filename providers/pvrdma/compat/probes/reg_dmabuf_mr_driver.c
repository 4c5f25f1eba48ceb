// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <infiniband/driver.h>

int probe(struct ibv_command_buffer *driver)
{
	return ibv_cmd_reg_dmabuf_mr(NULL, 0, 0, 0, 0, 0, NULL, driver);
}
