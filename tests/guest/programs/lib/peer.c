// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "peer.h"

#define PEER_PORT 18600

static const int on = 1;

static int accept_one(int listener, const struct sockaddr_in *address)
{
	int connection;

	CHECK(!setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	CHECK(!bind(listener, address, sizeof(*address)));
	CHECK(!listen(listener, 1));
	connection = accept(listener, NULL, NULL);
	CHECK(connection >= 0);
	close(listener);
	return connection;
}

struct peer peer_open(const char *address)
{
	struct sockaddr_in server = { .sin_family = AF_INET, .sin_port = htons(PEER_PORT) };
	struct peer peer = {
		.socket = socket(AF_INET, SOCK_STREAM, 0),
		.is_server = !strcmp(address, "listen"),
	};

	CHECK(peer.socket >= 0);
	if (peer.is_server) {
		peer.socket = accept_one(peer.socket, &server);
	} else {
		CHECK(inet_aton(address, &server.sin_addr));
		CHECK(!connect(peer.socket, &server, sizeof(server)));
	}
	CHECK(!setsockopt(peer.socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
	return peer;
}

void peer_exchange(const struct peer *peer, const void *ours, void *theirs, size_t size)
{
	CHECK_EQ(send(peer->socket, ours, size, MSG_NOSIGNAL), size);
	CHECK_EQ(recv(peer->socket, theirs, size, MSG_WAITALL), size);
}

void peer_barrier(const struct peer *peer)
{
	char ours = 0, theirs;

	peer_exchange(peer, &ours, &theirs, 1);
}
