/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver between the stand-in kernel and the stand-in device. */
#ifndef FIXTURE_H
#define FIXTURE_H

#include "host.h"
#include "net/net.h"

#define RING_SIZE 96 /* not a power of two */
#define QUEUES 4
#define QUEUE 2 /* the one that tests use: its numbers differ from every default */

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
#define RUNNING_TEST(function) cmocka_unit_test_setup_teardown(function, set_up_running, tear_down)

extern struct pvrdma_eth eth;
extern struct net_device netdev;
extern u32 restarts_reported;
extern u8 pattern[HOST_MAX_FRAME]; /* a frame in which any misplaced piece shows */

/* Tests run under the RTNL. Tearing down closes the netdev, and checks that nothing is left. */
int set_up(void **state);
int set_up_running(void **state);
int tear_down(void **state);

/* Does as a probe would, and opens the netdev. */
int bring_up(void);

/* Interrupts, and then runs whatever poll and work the handler asked for. */
void interrupt(u32 intr);
void interrupt_queue(u32 queue);

u64 count_of(enum pvrdma_eth_counter counter);

#endif
