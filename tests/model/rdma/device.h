/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One PVRDMA function: its state, and its life from activation to reset. */
#ifndef MODEL_DEVICE_H
#define MODEL_DEVICE_H

#include "command.h"
#include "event.h"
#include "fault.h"
#include "irq.h"
#include "common/loop.h"
#include "object.h"
#include "pci.h"
#include "port.h"
#include "report.h"
#include "settings.h"

enum exit_kind {
	EXIT_TOTAL,
	EXIT_REGISTER,
	EXIT_SEND,
	EXIT_RECV,
	EXIT_SRQ_RECV,
	EXIT_POLL,
	EXIT_ARM,
	EXIT_KINDS,
};

/* These outlive resets. */
struct counters {
	uint64_t exits[EXIT_KINDS];
	uint64_t doorbells_by_context[UAR_PAGES];
	uint64_t commands[PVRDMA_CMD_MAX];
	uint64_t messages;
	uint64_t bytes;
	uint64_t resets;
	uint64_t unquiesces;
	struct pvrdma_global_route last_route;
};

struct device {
	struct function function;
	uint8_t mac[MAC_SIZE];
	struct settings settings;
	struct counters counters;
	struct irq irq;
	struct faults faults;

	/* A reset clears the rest. */
	uint32_t dsr_low;
	bool has_dsr_low;
	uint32_t err;
	struct pvrdma_device_shared_region shared; /* as it was when DSRHIGH was written */
	bool has_shared;
	bool active;
	bool quiesced; /* moves no data until UNQUIESCE */
	bool dead; /* does nothing until RESET */
	struct reply_list late_replies;
	struct event_ring async;
	struct event_ring notifications;
	struct port port;
	struct table tables[OBJECT_KINDS];
	struct context *uar_owners[UAR_PAGES];
	struct qp *gsi;
	uint8_t generation; /* tells apart the keys and QP numbers that one handle has had */
};

static inline struct device *device_of(struct function *function)
{
	return container_of(function, struct device, function);
}

/* The one numbered next after @dev, or with NULL the first. NULL after the last. */
struct device *device_after(const struct device *dev);

struct device *device_create(const uint8_t *mac, const struct irq_wiring *wiring);
/* The lower of the device's and the driver's. */
uint32_t device_version(const struct device *dev);

void device_share(struct device *dev, uint64_t address);
int device_activate(struct device *dev);
int device_unquiesce(struct device *dev);
void device_report_leaks(const struct device *dev);
void device_reset(struct device *dev);

static inline bool device_moves_data(const struct device *dev)
{
	return !dev->quiesced && !dev->dead;
}

#endif
