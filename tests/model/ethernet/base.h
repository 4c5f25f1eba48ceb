/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every part of the Ethernet function uses. */
#ifndef MODEL_ETHERNET_BASE_H
#define MODEL_ETHERNET_BASE_H

#include <vmxnet3_hw.h>

#include "common/base.h"

/* Of a field in a word, given its mask. */
#define BITS_GET(mask, word) (((word) & (mask)) >> __builtin_ctz(mask))
#define BITS_PUT(mask, value) (((uint32_t)(value) << __builtin_ctz(mask)) & (mask))

/* The guest's CPUs run meanwhile. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

#define MAX_QUEUES VMXNET3_EXT_MAX_TX_QUEUES
#define DESCRIPTOR_SIZE 16

/* As much of revision 7 as a host needs that grants no capability. Our driver uses none of it. */
#define MAX_REVISION 7
#define REG_DCR 0x48
#define REG_PTCR 0x88
#define PTCR_NO_PASSTHROUGH 0x80000000
#define CMD_SET_RING_BUFFER_SIZE 0xcafe0013
#define CMD_GET_DCR0_REG 0xf00d0012

struct nic;

#endif
