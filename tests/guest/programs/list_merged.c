// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Runs a command, and then prints the IP version and the MSS of each merged TCP packet that a
 * netdev gave to the stack meanwhile.
 *
 * Usage: list_merged DEV COMMAND
 */

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/virtio_net.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/socket.h>

#include "lib/check.h"

#define BACKLOG_BYTES (64 << 20)

static void set_option(int fd, int level, int name, int value)
{
	CHECK(!setsockopt(fd, level, name, &value, sizeof(value)));
}

static int open_tap(const char *netdev)
{
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(ETH_P_ALL),
		.sll_ifindex = MUST(if_nametoindex(netdev)),
	};
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);

	CHECK(fd >= 0);
	set_option(fd, SOL_SOCKET, SO_RCVBUFFORCE, BACKLOG_BYTES);
	set_option(fd, SOL_PACKET, PACKET_VNET_HDR, 1);
	set_option(fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, 1);
	CHECK(!bind(fd, (void *)&address, sizeof(address)));
	return fd;
}

int main(int argc, char **argv)
{
	struct virtio_net_hdr header;
	int fd;

	CHECK_EQ(argc, 3);
	fd = open_tap(argv[1]);
	CHECK_EQ(system(argv[2]), 0);

	while (recv(fd, &header, sizeof(header), MSG_DONTWAIT) >= 0) {
		if (header.gso_type == VIRTIO_NET_HDR_GSO_NONE)
			continue;
		CHECK(header.gso_type == VIRTIO_NET_HDR_GSO_TCPV4 ||
		      header.gso_type == VIRTIO_NET_HDR_GSO_TCPV6);
		printf("%d %d\n", header.gso_type == VIRTIO_NET_HDR_GSO_TCPV4 ? 4 : 6,
		       header.gso_size);
	}
	CHECK_EQ(errno, EAGAIN);
	return 0;
}
