// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tells what kind of packet a datagram came in: from its CQE, or else from its GRH. */

#include <netinet/in.h>
#include <netinet/ip.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "grh.h"
#include "table.h"

/*
 * The first 40 bytes of a datagram's buffer. For IPv4, the bytes before the header are undefined.
 */
union pvrdma_grh_area {
	struct ibv_grh grh;
	struct {
		uint8_t undefined[sizeof(struct ibv_grh) - sizeof(struct iphdr)];
		struct iphdr ipv4;
	};
	uint16_t words[sizeof(struct ibv_grh) / sizeof(uint16_t)];
};

/* The device speaks one version of RoCE, so any GID tells which. */
bool pvrdma_port_speaks_roce_v1(struct ibv_context *context)
{
	struct ibv_gid_entry gid;

	return !ibv_query_gid_ex(context, PVRDMA_PORT, 0, &gid, 0) &&
	       gid.gid_type == IBV_GID_TYPE_ROCE_V1;
}

/*
 * The application may have unmapped the buffer, since an MR pins pages and not their mapping. So
 * the kernel does the copy: a bad address then gives an error instead of SIGSEGV.
 */
static bool pvrdma_grh_area_read(struct ibv_pd *pd, const struct ibv_sge *sge,
				 union pvrdma_grh_area *area)
{
	struct iovec to = { .iov_base = area, .iov_len = sizeof(*area) }, from = to;

	from.iov_base = pvrdma_mr_table_locate(&to_context(pd->context)->mrs, pd, sge,
					       sizeof(*area));
	/* Name this thread, since the process's ID stops working once its first thread exits. */
	return from.iov_base &&
	       process_vm_readv(syscall(SYS_gettid), &to, 1, &from, 1, 0) == sizeof(*area);
}

/*
 * What looks like an IPv4 header could be part of the two GIDs of a GRH. If the area also starts
 * like a GRH, the IPv4 checksum decides.
 */
static bool pvrdma_grh_area_is_ipv4(const union pvrdma_grh_area *area)
{
	uint32_t sum = 0;

	if (area->ipv4.version != IPVERSION)
		return false;
	if (be32toh(area->grh.version_tclass_flow) >> 28 != 6)
		return true;
	for (size_t i = sizeof(area->undefined) / sizeof(uint16_t); i < ARRAY_SIZE(area->words);
	     i++)
		sum += area->words[i];
	return sum % UINT16_MAX == 0;
}

static noinline enum pvrdma_packet_type pvrdma_packet_type_of_grh(struct ibv_pd *pd,
								  const struct ibv_sge *sge)
{
	union pvrdma_grh_area area;

	/* The port speaks RoCE v2, so if the GRH cannot be read, IPv4 is the best guess. */
	if (!pvrdma_grh_area_read(pd, sge, &area) || pvrdma_grh_area_is_ipv4(&area))
		return PVRDMA_PACKET_IPV4;
	return area.grh.next_hdr == IPPROTO_UDP ? PVRDMA_PACKET_IPV6 : PVRDMA_PACKET_ROCE_V1;
}

/* @sge is the first SGE of the receive that @cqe completes. */
enum pvrdma_packet_type pvrdma_packet_type(struct pvrdma_qp *qp, const struct pvrdma_cqe *cqe,
					   const struct ibv_sge *sge)
{
	struct ibv_qp *ibqp = &qp->verbs.qp;

	if (qp->speaks_roce_v1)
		return PVRDMA_PACKET_ROCE_V1;
	if (!(le32toh(cqe->wc_flags) & PVRDMA_WC_WITH_NETWORK_HDR_TYPE))
		return pvrdma_packet_type_of_grh(ibqp->srq ? ibqp->srq->pd : ibqp->pd, sge);
	if (cqe->network_hdr_type == PVRDMA_NETWORK_IPV4)
		return PVRDMA_PACKET_IPV4;
	if (cqe->network_hdr_type == PVRDMA_NETWORK_IPV6)
		return PVRDMA_PACKET_IPV6;
	return PVRDMA_PACKET_ROCE_V1;
}
