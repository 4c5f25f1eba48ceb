/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The counters that only the driver keeps, each with its ID and its name in "rdma statistic". They
 * follow those of <pvrdma/counter_list.h>. Each count is a field of the structure that it belongs
 * to, from which pvrdma_get_hw_stats() copies it.
 *
 * stats.c includes this list twice, to make the enum and the names, so it has no include guard.
 */
PVRDMA_STAT(PVRDMA_STAT_COMMANDS, "commands")
PVRDMA_STAT(PVRDMA_STAT_COMMAND_ERRORS, "command_errors")
PVRDMA_STAT(PVRDMA_STAT_ASYNC_EVENTS, "async_events")
PVRDMA_STAT(PVRDMA_STAT_CQ_NOTIFICATIONS, "cq_notifications")
PVRDMA_STAT(PVRDMA_STAT_RING_OVERRUNS, "event_ring_overruns")
PVRDMA_STAT(PVRDMA_STAT_RESETS, "resets")
PVRDMA_STAT(PVRDMA_STAT_BACKSTOP_STARTS, "backstop_starts")
PVRDMA_STAT(PVRDMA_STAT_BACKSTOP_TICKS, "backstop_ticks")
PVRDMA_STAT(PVRDMA_STAT_BACKSTOP_MISSES, "backstop_misses")
PVRDMA_STAT(PVRDMA_STAT_QUEUE_REPAIRS, "queue_repairs")
PVRDMA_STAT(PVRDMA_STAT_QUARANTINED, "quarantined")
