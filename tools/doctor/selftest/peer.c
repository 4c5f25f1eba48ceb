// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The TCP connection to a peer. Its local address chooses the adapter and the GID. */

#include <err.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "trial.h"

#define CONNECT_SECONDS 10

static int accept_one(int listener, const struct addrinfo *address)
{
	int on = 1;

	if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(listener, address->ai_addr, address->ai_addrlen) || listen(listener, 1))
		return -1;
	warnx("waiting for the peer");
	return accept(listener, NULL, NULL);
}

static int connect_in_time(int fd, const struct addrinfo *address)
{
	struct timeval limit = { .tv_sec = CONNECT_SECONDS };

	if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit)) ||
	    connect(fd, address->ai_addr, address->ai_addrlen))
		return -1;
	return dup(fd);
}

static void find_local_gid(int fd, union ibv_gid *gid)
{
	union {
		struct sockaddr any;
		struct sockaddr_in ipv4;
		struct sockaddr_in6 ipv6;
	} local = {};
	socklen_t size = sizeof(local);

	getsockname(fd, &local.any, &size);
	if (local.any.sa_family == AF_INET6)
		*gid = gid_of_address(AF_INET6, &local.ipv6.sin6_addr);
	else
		*gid = gid_of_address(AF_INET, &local.ipv4.sin_addr);
}

/* Returns a socket, or -1 after saying why not. */
int peer_connect(const struct selftest_plan *plan, union ibv_gid *local_gid)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *address;
	int error = getaddrinfo(plan->address, plan->port, &hints, &address);
	int fd, connection = -1, on = 1;

	if (error) {
		warnx("%s: %s", plan->address, gai_strerror(error));
		return -1;
	}

	fd = socket(address->ai_family, SOCK_STREAM, 0);
	if (fd >= 0)
		connection = plan->listen ? accept_one(fd, address) : connect_in_time(fd, address);
	if (connection < 0) {
		warn("%s, port %s", plan->address, plan->port);
	} else {
		setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
		find_local_gid(connection, local_gid);
	}
	if (fd >= 0)
		close(fd);
	freeaddrinfo(address);
	return connection;
}
