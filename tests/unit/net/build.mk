# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Builds the Ethernet driver for the host, on a stand-in kernel and a strict stand-in device.

NET_UNIT := tests/unit/net
NET_BUILD := build/rig/unit/net

NET_DRIVER := $(addprefix drivers/net/,channel.c control.c filter.c intr.c nic.c offload.c rx.c \
	rxring.c shared.c tx.c)
NET_SUPPORT := $(NET_UNIT)/fixture.c $(NET_UNIT)/host.c $(wildcard $(NET_UNIT)/kernel/*.c)
NET_OBJECTS := $(patsubst %.c,$(NET_BUILD)/%.o,$(NET_DRIVER) $(NET_SUPPORT))
NET_HEADERS := $(wildcard drivers/net/*.h drivers/pair/*.h drivers/hw/vmxnet3_hw.h \
	$(NET_UNIT)/*.h $(NET_UNIT)/kernel/*.h)
NET_TESTS := $(patsubst $(NET_UNIT)/test_%.c,build/rig/unit/net_%,$(wildcard $(NET_UNIT)/test_*.c))

# kernel/net.h stands in for all of these, so they need only exist.
NET_EMPTY_HEADERS := $(patsubst %,$(NET_BUILD)/include/%.h,compat/net net/ip6_checksum net/tcp \
	$(addprefix linux/,bitfield cache dma-mapping etherdevice ethtool interrupt io log2 \
	netdevice rtnetlink sizes skbuff spinlock u64_stats_sync workqueue))

NET_CFLAGS := $(RIG_CFLAGS) -O1 -Wno-unused-parameter -Wno-sign-compare -fno-strict-aliasing \
	-fsanitize=address,undefined -fno-sanitize=alignment -fno-sanitize-recover \
	$(COVERAGE_FLAGS) -I$(NET_BUILD)/include -Idrivers -include $(NET_UNIT)/kernel/net.h

UNIT_TESTS += $(NET_TESTS)

$(NET_EMPTY_HEADERS):
	@mkdir -p $(@D) && touch $@

$(NET_OBJECTS): $(NET_BUILD)/%.o: %.c $(NET_HEADERS) | $(NET_EMPTY_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(NET_CFLAGS) -c -o $@ $<

$(NET_TESTS): build/rig/unit/net_%: $(NET_UNIT)/test_%.c $(NET_OBJECTS)
	@$(CC) $(NET_CFLAGS) -o $@ $^ -lcmocka
