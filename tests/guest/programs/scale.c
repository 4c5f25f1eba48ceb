// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Holds many objects at once, and prints what they cost.
 *
 *	scale qps|cqs|mib COUNT		seconds and the driver's DMA bytes; the last one is used
 *	scale limit			how many CQs there can be, and why no more
 */

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/check.h"
#include "lib/timing.h"

#define MIB (1UL << 20)

static long bytes_held(struct ibv_context *context)
{
	char path[512], text[32];
	FILE *file;

	snprintf(path, sizeof(path), "%s/dma_bytes", context->device->ibdev_path);
	file = MUST(fopen(path, "r"));
	MUST(fgets(text, sizeof(text), file));
	fclose(file);
	return atol(text);
}

static struct ibv_qp *new_qp(struct endpoint *endpoint, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr attr = {
		.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 }
	};

	return MUST(ibv_create_qp(endpoint->pd, &attr));
}

/* Writes one byte through @qp, to the end of @mr. */
static void use(struct endpoint *endpoint, struct ibv_qp *qp, struct ibv_mr *mr)
{
	struct address self = endpoint_address(endpoint);
	struct ibv_ah_attr route = route_to(endpoint->context, &self.gid);
	uint8_t *last = (uint8_t *)mr->addr + mr->length - 1;
	struct ibv_sge sge = endpoint_sge(endpoint, 0, 1);
	struct ibv_send_wr *bad_wr, wr = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { (uintptr_t)last, mr->rkey },
	};

	endpoint->buffer[0] = 42;
	qp_to_init(qp);
	qp_to_rts(qp, &route, qp->qp_num);
	CHECK_EQ(ibv_post_send(qp, &wr, &bad_wr), 0);
	CHECK_EQ(next_completion(qp->send_cq).status, IBV_WC_SUCCESS);
	CHECK_EQ(*last, 42);
}

/* Faulted in, or registering it would time the guest and the host at finding pages. */
static void *resident_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

/* Returns the seconds that it took. */
static double hold(struct endpoint *endpoint, const char *kind, size_t count)
{
	void *memory = strcmp(kind, "mib") ? NULL : resident_memory(count * MIB);
	struct ibv_mr *mr = endpoint->mr;
	struct ibv_cq *cq = endpoint->cq;
	double start_us = now_us();

	if (memory) {
		mr = MUST(ibv_reg_mr(endpoint->pd, memory, count * MIB, ENDPOINT_ACCESS));
	} else if (!strcmp(kind, "cqs")) {
		while (count--)
			cq = MUST(ibv_create_cq(endpoint->context, 1, NULL, NULL, 0));
	} else {
		while (--count)
			new_qp(endpoint, cq);
	}
	use(endpoint, new_qp(endpoint, cq), mr);
	return (now_us() - start_us) / 1e6;
}

int main(int argc, char **argv)
{
	struct endpoint endpoint = endpoint_open(IBV_QPT_RC, 1, 1, 4096);
	long bytes_before = bytes_held(endpoint.context);
	int count = 1;

	if (argc == 3) {
		double seconds = hold(&endpoint, argv[1], atol(argv[2]));

		printf("%.3f %ld\n", seconds, bytes_held(endpoint.context) - bytes_before);
		return 0;
	}

	while (ibv_create_cq(endpoint.context, 1, NULL, NULL, 0))
		count++;
	printf("%d %s\n", count, strerrorname_np(errno));
	return 0;
}
