// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Sends bulk TCP and UDP to an echo server, and compares every byte that comes back.
 *
 * Usage: ip_echo listen
 *        ip_echo tcp|udp|both ADDRESS...
 */

#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/check.h"

#define PORT "18700"
#define STREAM_BYTES (256 << 10)
#define TIMEOUT_MS 20000

/* Each side of a frame's minimum, the copy limit, both MTUs and a receive buffer. */
static const size_t datagram_sizes[] = { 1,    17,   18,   66,	 67,   86,   87,   1452, 1453,
					 1472, 1473, 1602, 1623, 8952, 8972, 8973, 30000 };

static uint64_t sent[STREAM_BYTES / sizeof(uint64_t)];
static char received[STREAM_BYTES];

static int open_socket(const char *address, int type, bool server)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = type };
	struct addrinfo *info;
	int fd, on = 1;

	CHECK_EQ(getaddrinfo(address, PORT, &hints, &info), 0);
	fd = socket(info->ai_family, type, 0);
	CHECK(fd >= 0);
	CHECK(!setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	if (server)
		CHECK(!bind(fd, info->ai_addr, info->ai_addrlen));
	else
		CHECK(!connect(fd, info->ai_addr, info->ai_addrlen));
	freeaddrinfo(info);
	return fd;
}

static void echo_datagrams(int fd)
{
	for (;;) {
		struct sockaddr_storage from;
		socklen_t from_len = sizeof(from);
		ssize_t len = recvfrom(fd, received, sizeof(received), 0, (void *)&from, &from_len);

		CHECK(len >= 0);
		CHECK_EQ(sendto(fd, received, len, 0, (void *)&from, from_len), len);
	}
}

static void echo_stream(int fd)
{
	ssize_t len;

	while ((len = read(fd, received, sizeof(received))) > 0)
		CHECK_EQ(write(fd, received, len), len);
}

static void serve(void)
{
	int datagrams = open_socket("::", SOCK_DGRAM, true);
	int listener = open_socket("::", SOCK_STREAM, true);

	signal(SIGCHLD, SIG_IGN);
	CHECK(!listen(listener, 8));
	if (!fork())
		echo_datagrams(datagrams);

	for (;;) {
		int fd = accept(listener, NULL, NULL);

		CHECK(fd >= 0);
		if (!fork()) {
			echo_stream(fd);
			exit(0);
		}
		close(fd);
	}
}

static short wait_for(int fd, short events)
{
	struct pollfd waiting = { .fd = fd, .events = events };

	CHECK_EQ(poll(&waiting, 1, TIMEOUT_MS), 1);
	return waiting.revents;
}

static void check_stream(const char *address)
{
	int fd = open_socket(address, SOCK_STREAM, false);
	size_t nsent = 0, nreceived = 0;

	while (nreceived < STREAM_BYTES) {
		short ready = wait_for(fd, nsent < STREAM_BYTES ? POLLIN | POLLOUT : POLLIN);
		ssize_t len;

		if (ready & POLLOUT) {
			len = send(fd, (char *)sent + nsent, STREAM_BYTES - nsent, MSG_DONTWAIT);
			nsent += len;
		} else {
			len = read(fd, received + nreceived, STREAM_BYTES - nreceived);
			nreceived += len;
		}
		CHECK(len > 0);
	}
	CHECK(!memcmp(sent, received, STREAM_BYTES));
	close(fd);
}

/* One at a time, so that no queue overflows and any loss is a fault. */
static void check_datagrams(const char *address)
{
	int fd = open_socket(address, SOCK_DGRAM, false);

	for (size_t i = 0; i < ARRAY_SIZE(datagram_sizes); i++) {
		size_t size = datagram_sizes[i];

		CHECK_EQ(write(fd, sent + i, size), size);
		wait_for(fd, POLLIN);
		CHECK_EQ(read(fd, received, sizeof(received)), size);
		CHECK(!memcmp(sent + i, received, size));
	}
	close(fd);
}

int main(int argc, char **argv)
{
	CHECK(argc >= 2);
	if (!strcmp(argv[1], "listen"))
		serve();

	CHECK(argc >= 3);
	for (size_t i = 0; i < ARRAY_SIZE(sent); i++)
		sent[i] = (i + getpid()) * 0x9e3779b97f4a7c15;

	for (int i = 2; i < argc; i++) {
		if (strcmp(argv[1], "udp"))
			check_stream(argv[i]);
		if (strcmp(argv[1], "tcp"))
			check_datagrams(argv[i]);
	}
	return 0;
}
