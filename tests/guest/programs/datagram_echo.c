// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The client sends a datagram from each of its GIDs to the server's of the same kind. The
 * server answers to the address in the completion. Both print each kind that worked.
 */

#include <netinet/in.h>
#include <stdio.h>

#include "lib/check.h"
#include "lib/loopback.h"

#define GRH_SIZE sizeof(struct ibv_grh)
#define PAYLOAD 64
#define RECEIVE_SIZE (GRH_SIZE + PAYLOAD)

/* As UCX reads it from the service level. */
enum packet_type {
	PACKET_ROCE_V1,
	PACKET_IPV6,
	PACKET_IPV4
};

static struct endpoint self;
static struct peer peer;

/* Checked last, so that these faults hide no address that cannot be reached. */
static int nwrong_flags, nwrong_types;

static bool is_ipv4(const union ibv_gid *gid)
{
	return IN6_IS_ADDR_V4MAPPED(gid->raw);
}

static bool is_link_local(const union ibv_gid *gid)
{
	return IN6_IS_ADDR_LINKLOCAL(gid->raw);
}

static bool is_global(const union ibv_gid *gid)
{
	return gid->raw[0] == 0x20;
}

static struct ibv_gid_entry find_gid(bool (*matches)(const union ibv_gid *gid))
{
	struct ibv_gid_entry entries[16];
	ssize_t count = ibv_query_gid_table(self.context, entries, ARRAY_SIZE(entries), 0), i = 0;

	while (i < count && !matches(&entries[i].gid))
		i++;
	CHECK(i < count);
	return entries[i];
}

static void send_to(struct ibv_ah *ah, uint32_t qpn, struct ibv_sge sge)
{
	struct ibv_send_wr wr = { .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad_wr;

	wr.wr.ud.ah = ah;
	wr.wr.ud.remote_qpn = qpn;
	wr.wr.ud.remote_qkey = ENDPOINT_QKEY;
	CHECK_EQ(ibv_post_send(self.qp, &wr, &bad_wr), 0);
}

static struct ibv_wc receive(const struct ibv_gid_entry *gid)
{
	enum packet_type type = is_ipv4(&gid->gid) ? PACKET_IPV4 : PACKET_IPV6;
	struct ibv_wc wc = next_completion(self.cq);

	CHECK_EQ(wc.status, IBV_WC_SUCCESS);
	CHECK_EQ(wc.byte_len, RECEIVE_SIZE);
	CHECK_EQ(wc.src_qp, self.remote.qpn);
	nwrong_flags += wc.wc_flags != IBV_WC_GRH;
	nwrong_types += wc.sl != (gid->gid_type == IBV_GID_TYPE_ROCE_V1 ? PACKET_ROCE_V1 : type);
	return wc;
}

static struct ibv_ah *answer(const struct ibv_gid_entry *ours)
{
	struct ibv_wc wc = receive(ours);
	struct ibv_ah *ah;

	ah = MUST(ibv_create_ah_from_wc(self.pd, &wc, (void *)self.buffer, ENDPOINT_PORT));
	send_to(ah, wc.src_qp, endpoint_sge(&self, GRH_SIZE, PAYLOAD));
	return ah;
}

static struct ibv_ah *ask(const struct ibv_gid_entry *ours, const union ibv_gid *theirs)
{
	struct ibv_ah_attr route = route_to(self.context, theirs);
	struct ibv_ah *ah;

	route.grh.sgid_index = ours->gid_index;
	ah = MUST(ibv_create_ah(self.pd, &route));
	memset(self.buffer + RECEIVE_SIZE, 1 + ours->gid_index, PAYLOAD);
	send_to(ah, self.remote.qpn, endpoint_sge(&self, RECEIVE_SIZE, PAYLOAD));
	receive(ours);
	CHECK(!memcmp(self.buffer + GRH_SIZE, self.buffer + RECEIVE_SIZE, PAYLOAD));
	return ah;
}

static void echo(const char *kind, bool (*matches)(const union ibv_gid *gid))
{
	struct ibv_gid_entry ours = find_gid(matches);
	union ibv_gid theirs;
	struct ibv_ah *ah;

	CHECK_EQ(try_receive(self.qp, 0, endpoint_sge(&self, 0, RECEIVE_SIZE)), 0);
	peer_exchange(&peer, &ours.gid, &theirs, sizeof(theirs));
	ah = peer.is_server ? answer(&ours) : ask(&ours, &theirs);
	peer_barrier(&peer);
	CHECK_EQ(ibv_destroy_ah(ah), 0);
	puts(kind);
}

int main(int argc, char **argv)
{
	CHECK_EQ(argc, 2);
	self = endpoint_open(IBV_QPT_UD, 4, 1, 2 * RECEIVE_SIZE);
	peer = peer_open(argv[1]);
	endpoint_connect_peer(&self, &peer);
	echo("ipv4", is_ipv4);
	echo("link-local", is_link_local);
	echo("global", is_global);
	CHECK_EQ(nwrong_flags, 0);
	CHECK_EQ(nwrong_types, 0);
	endpoint_close(&self);
	return 0;
}
