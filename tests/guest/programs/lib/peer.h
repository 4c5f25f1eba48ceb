/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A TCP connection to the same program in the other guest, to set up and to keep in step. */
#ifndef PEER_H
#define PEER_H

#include <stdbool.h>
#include <stddef.h>

struct peer {
	int socket;
	bool is_server;
};

/* @address is the server's IPv4 address, or "listen" on the server. */
struct peer peer_open(const char *address);
void peer_exchange(const struct peer *peer, const void *ours, void *theirs, size_t size);
void peer_barrier(const struct peer *peer);

#endif
