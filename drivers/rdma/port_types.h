/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The structures of the port and its GID table, which port.c, port_attr.c and gid.c share. */
#ifndef PVRDMA_RDMA_PORT_TYPES_H
#define PVRDMA_RDMA_PORT_TYPES_H

#include "compat/rdma.h"
#include "dev/cmd.h"
#include "pair/pair.h"
#include "rdma/backoff.h"

/**
 * struct pvrdma_gid_slot - one entry of the GID table
 * @gid: the address
 * @wanted: the RDMA core has @gid in this slot
 * @bound: the device has @gid in this slot
 */
struct pvrdma_gid_slot {
	union ib_gid gid;
	bool wanted;
	bool bound;
};

/**
 * struct pvrdma_gids - the port's GID table
 * @slots: the entries, indexed as the RDMA core indexes them
 * @len: the number of @slots; constant
 * @is_incomplete: the RDMA core may lack a GID, and should scan the netdev's addresses again
 * @work: asks the RDMA core for that scan, and repeats the commands that the device has refused
 * @backoff: the delay before the next run of @work
 * @loopback_index: the slot whose GID last sent a MAD to itself, for ulp/vlan.c; needs no lock
 *
 * The device's lock guards the contents of @slots, @is_incomplete and @backoff.
 */
struct pvrdma_gids {
	struct pvrdma_gid_slot *slots;
	u32 len;
	bool is_incomplete;
	struct delayed_work work;
	struct pvrdma_backoff backoff;
	u8 loopback_index;
};

/**
 * struct pvrdma_port - the adapter's only port
 * @pair: reports what happens to the Ethernet function's netdev
 * @work: acts on @pending_events, @pending_tasks and @nlink_changes, which interrupts and the
 *	netdev's notifier change with no lock
 * @report_work: reports PORT_ACTIVE or PORT_ERR for each of @nunreported_changes
 * @pending_events: a bit for each &enum ib_event_type that the device has raised and @work has not
 *	yet reported. PORT_ACTIVE and PORT_ERR are never set here.
 * @pending_tasks: a bit for each &enum pvrdma_port_task that is due
 * @nlink_changes: how often the netdev's link has come up or gone down
 * @pkeys: the P_Key table; constant
 * @npkeys: the number of @pkeys
 * @gids: the GID table
 * @attr: the device's last answer to QUERY_PORT
 * @attr_expiry: when @attr becomes too old to answer a query with, in jiffies
 * @max_mtu: the largest MTU, from the last answer that had a valid one
 * @active_mtu: the MTU in use, from the last answer that had a valid one
 * @nlink_changes_seen: how many of @nlink_changes have been acted on
 * @is_active: whether the port's state is ACTIVE rather than DOWN
 * @nunreported_changes: how many changes of @is_active the RDMA core has not yet been told of
 * @ndowns: how often @is_active has become false
 * @sent_bytes: the count of sent bytes that the standard port counters last showed
 *
 * The device's lock guards the fields from @gids to @sent_bytes. @is_active and @ndowns are also
 * read without it.
 */
struct pvrdma_port {
	struct pvrdma_pair pair;
	struct work_struct work;
	struct work_struct report_work;
	unsigned long pending_events;
	unsigned long pending_tasks;
	atomic_t nlink_changes;
	u16 *pkeys;
	u32 npkeys;

	struct pvrdma_gids gids;
	struct pvrdma_port_attr attr;
	unsigned long attr_expiry;
	enum ib_mtu max_mtu;
	enum ib_mtu active_mtu;
	u32 nlink_changes_seen;
	bool is_active;
	u32 nunreported_changes;
	u32 ndowns;
	u64 sent_bytes;
};

#endif
