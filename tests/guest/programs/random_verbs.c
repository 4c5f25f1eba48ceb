// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * random_verbs SEED STEPS LARGEST: a careless program. As an ordinary user it calls verbs in
 * random order, with bad sizes and stale handles, scribbles on its own rings, sends datagrams of
 * any length to QP 1, and exits with its objects open. Any call may fail. It asks for no more
 * than LARGEST entries or SGEs in a queue. It prints how many objects it managed to create.
 */

#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/gsi.h"

#define NOBODY 65534
#define POOL 6
#define BUFFER_SIZE (1 << 16)
#define PAGE 4096

static struct ibv_context *context;
static struct ibv_pd *pds[POOL];
static struct ibv_mr *mrs[POOL];
static struct ibv_cq *cqs[POOL];
static struct ibv_srq *srqs[POOL];
static struct ibv_qp *qps[POOL];
static struct iovec rings[8 * POOL];
static size_t nrings;
static uint8_t buffer[BUFFER_SIZE];
static union ibv_gid own_gid;
static struct gsi_sender gsi_sender;
static uint32_t largest_queue;
static int ncreated;

#define ANY(pool) ((pool)[random() % POOL])

/* Mostly sensible. */
static uint32_t any_size(uint32_t sensible)
{
	static const uint32_t odd[] = { 0, 1023, 1025, 1 << 20, INT32_MAX, UINT32_MAX };

	return random() % 8 ? 1 + random() % sensible : odd[random() % ARRAY_SIZE(odd)];
}

static uint32_t queue_size(uint32_t sensible)
{
	uint32_t size = any_size(sensible);

	return MIN(size, largest_queue);
}

/* Destroys what a random slot holds, or fills it. */
#define TOGGLE(pool, create, destroy)                         \
	do {                                                  \
		__auto_type slot = &ANY(pool);                \
		if (!*slot) {                                 \
			*slot = (create);                     \
			ncreated += !!*slot;                  \
		} else if (random() % 2 && !destroy(*slot)) { \
			*slot = NULL;                         \
		}                                             \
	} while (0)

static void toggle_object(void)
{
	struct ibv_srq_init_attr srq = { .attr = { queue_size(64), queue_size(4), any_size(4) } };
	struct ibv_qp_init_attr qp = {
		.send_cq = ANY(cqs),
		.recv_cq = ANY(cqs),
		.srq = random() % 3 ? NULL : ANY(srqs),
		.cap = { queue_size(32), queue_size(32), queue_size(4), queue_size(4), 0 },
		.qp_type = random() % 4 ? IBV_QPT_RC : random() % 10,
	};
	struct ibv_pd *pd = ANY(pds);
	int kind = random() % 6;

	if (!pd || kind == 0)
		TOGGLE(pds, ibv_alloc_pd(context), ibv_dealloc_pd);
	else if (kind == 1)
		TOGGLE(mrs,
		       ibv_reg_mr(pd, buffer + random() % PAGE, any_size(BUFFER_SIZE - PAGE),
				  any_size(15)),
		       ibv_dereg_mr);
	else if (kind == 2)
		TOGGLE(cqs, ibv_create_cq(context, queue_size(256), NULL, NULL, 0), ibv_destroy_cq);
	else if (kind == 3)
		TOGGLE(srqs, ibv_create_srq(pd, &srq), ibv_destroy_srq);
	else if (qp.send_cq && qp.recv_cq)
		TOGGLE(qps, ibv_create_qp(pd, &qp), ibv_destroy_qp);
}

static void modify_qp(struct ibv_qp *qp)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC,
		[IBV_QPS_UNKNOWN] = 0,
	};
	struct ibv_qp_attr attr = {
		.qp_state = (random() % 4 ? qp->state + 1 : (unsigned int)random()) %
			    ARRAY_SIZE(masks),
		.port_num = any_size(1),
		.path_mtu = any_size(IBV_MTU_4096),
		.dest_qp_num = qp->qp_num,
		.qp_access_flags = ENDPOINT_ACCESS,
		.timeout = any_size(14),
		.ah_attr = route_to(context, &own_gid),
	};
	int stray_bit = random() % 8 ? 0 : 1 << random() % 26;
	uint32_t handle = qp->handle;

	if (!(random() % 8))
		qp->handle = any_size(32);
	ibv_modify_qp(qp, &attr, (IBV_QP_STATE | masks[attr.qp_state]) ^ stray_bit);
	qp->handle = handle;
}

static void post(struct ibv_qp *qp, struct ibv_mr *mr)
{
	struct ibv_sge sge = { (uintptr_t)mr->addr + any_size(64), any_size(512), mr->lkey };
	struct ibv_recv_wr *bad_recv, recv = { .sg_list = &sge, .num_sge = 1 };
	struct ibv_send_wr *bad_send, send = {
		.sg_list = &sge,
		.num_sge = 1,
		.opcode = random() % 12,
		.send_flags = random() % 32,
		.wr.rdma = { (uintptr_t)mr->addr, mr->rkey },
	};

	if (random() % 2 && qp->qp_type == IBV_QPT_RC)
		ibv_post_send(qp, &send, &bad_send);
	else if (qp->srq)
		ibv_post_srq_recv(qp->srq, &recv, &bad_recv);
	else
		ibv_post_recv(qp, &recv, &bad_recv);
}

/* These two replace the C library's. What a provider maps anonymously is a ring. */
void *mmap(void *hint, size_t size, int protection, int flags, int fd, off_t offset)
{
	void *start = (void *)syscall(SYS_mmap, hint, size, protection, flags, fd, offset);

	if (start != MAP_FAILED && flags & MAP_ANONYMOUS) {
		CHECK(nrings < ARRAY_SIZE(rings));
		rings[nrings++] = (struct iovec){ start, size };
	}
	return start;
}

int munmap(void *start, size_t size)
{
	for (size_t i = 0; i < nrings; i++) {
		if (rings[i].iov_base == start)
			rings[i] = rings[--nrings];
	}
	return syscall(SYS_munmap, start, size);
}

/* Needs a QP. Most rings have their indices at the start of a page. */
static void scribble(void)
{
	CHECK(nrings);
	for (size_t i = 0; i < nrings; i++) {
		uint32_t *page = rings[i].iov_base + random() % rings[i].iov_len / PAGE * PAGE;

		if (!(random() % 3))
			page[random() % 8] = any_size(64);
	}
}

static void step(void)
{
	struct ibv_qp *qp = ANY(qps);
	struct ibv_mr *mr = ANY(mrs);
	int choice = random() % 100;
	struct ibv_wc wcs[4];

	if (!qp || choice < 15)
		toggle_object();
	else if (choice < 45)
		modify_qp(qp);
	else if (choice < 80 && mr)
		post(qp, mr);
	else if (choice < 93)
		ibv_poll_cq(qp->send_cq, ARRAY_SIZE(wcs), wcs);
	else if (choice < 97)
		ibv_req_notify_cq(qp->recv_cq, random() % 2);
	else if (choice < 98)
		gsi_send(&gsi_sender, random() % (random() % 2 ? 512 : GSI_MAX_DATAGRAM + 1));
	else
		scribble();
}

int main(int argc, char **argv)
{
	CHECK_EQ(argc, 4);
	largest_queue = strtoul(argv[3], NULL, 0);
	gsi_sender = gsi_sender_open();
	gsi_sender_set_qkey(&gsi_sender);
	/* Its datagrams must arrive, so its rings are kept from scribble(). */
	nrings = 0;

	CHECK(!setgid(NOBODY) && !setuid(NOBODY));
	context = open_device();
	CHECK(!ibv_query_gid(context, ENDPOINT_PORT, ipv4_gid_index(context), &own_gid));

	srandom(atoi(argv[1]));
	for (int steps = atoi(argv[2]); steps > 0; steps--)
		step();
	printf("%d\n", ncreated);
	return 0;
}
