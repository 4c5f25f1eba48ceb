// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <infiniband/driver.h>

int probe(struct ibv_pd *pd)
{
#ifdef PROBE_MUST_FAIL
	return ibv_cmd_no_such_function(pd);
#else
	return ibv_cmd_dealloc_pd(pd);
#endif
}
