// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* register_often COUNT BYTES: registers fresh memory, deregisters it and unmaps it, COUNT times. */

#include <sys/mman.h>

#include "lib/check.h"
#include "lib/endpoint.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = MUST(ibv_alloc_pd(open_device()));
	size_t size;

	CHECK_EQ(argc, 3);
	size = atol(argv[2]);
	for (int count = atoi(argv[1]); count > 0; count--) {
		void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				   -1, 0);

		CHECK(start != MAP_FAILED);
		CHECK_EQ(ibv_dereg_mr(MUST(ibv_reg_mr(pd, start, size, ENDPOINT_ACCESS))), 0);
		CHECK(!munmap(start, size));
	}
	return 0;
}
