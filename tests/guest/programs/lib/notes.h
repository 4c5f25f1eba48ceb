/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The backstop's page and system call, for programs that go behind the provider's back. */
#ifndef NOTES_H
#define NOTES_H

#include <infiniband/verbs.h>

#include "../../../../include/uapi/pvrdma/backstop.h"

#define NOTES_TIMEOUT_S 30

struct pvrdma_backstop_page *map_notes(struct ibv_context *context);
int count_notes(const struct pvrdma_backstop_page *page);
/* Spins until the driver has cleared them all. */
void await_notes(const struct pvrdma_backstop_page *page);
/* Returns the errno. */
int start_backstop(struct ibv_context *context);

#endif
