/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Orders to misbehave, and the points at which the device asks whether one applies. */
#ifndef MODEL_FAULT_H
#define MODEL_FAULT_H

#include "common/orders.h"
#include "object.h"

enum fault_kind {
	/* These stand until they have struck often enough. */
	FAULT_REFUSE,
	FAULT_REFUSE_IN_REPLY,
	FAULT_DELAY_REPLY,
	FAULT_LOSE_REPLY,
	FAULT_BAD_HANDLE,
	FAULT_DUPLICATE_HANDLE,
	FAULT_PATCH_REPLY,
	FAULT_REFUSE_ACTIVATE,
	FAULT_REFUSE_UNQUIESCE,
	FAULT_DROP_INTERRUPT,
	FAULT_CORRUPT_DATA,
	FAULT_DROP_DATA,
	FAULT_POSTPONE_CQE,
	/* These act at once. */
	FAULT_FIRST_IMMEDIATE,
	FAULT_INTERRUPT = FAULT_FIRST_IMMEDIATE,
	FAULT_HOLD_INTERRUPTS,
	FAULT_EVENT,
	FAULT_NOTIFY,
	FAULT_CQE,
	FAULT_CORRUPT_INDEX,
	FAULT_QUIESCE,
	FAULT_FATAL,
	FAULT_VANISH,
	FAULT_EXCUSE,
	FAULT_KINDS,
};

/* As the subject of an order, this matches every command or opcode. */
#define ANY_SUBJECT UINT32_MAX

/* docs/model.md says which members each kind uses. */
struct order {
	struct terms terms;
	uint32_t subject; /* a command, an opcode or a cause */
	uint32_t fatal; /* each strike also kills the device */
	uint32_t delay_ms;
	uint32_t ring;
	uint32_t event;
	uint32_t handle;
	uint32_t offset;
	uint32_t value;
};

struct faults {
	struct orders orders;
	uint32_t held_causes;
	bool held_an_interrupt;
	bool seen_vanished; /* the guest has accessed a BAR since the function vanished */
	/* The driver has had cause to give up on its objects. Lasts until it next activates. */
	bool excused;
	/* The last bad handle of each kind, by which the guest may destroy the real object. */
	struct alias {
		bool valid;
		uint32_t told;
		uint32_t real;
	} aliases[OBJECT_KINDS];
};

/* Returns a failure(), or NULL. */
const char *fault_inject(struct device *dev, json_object *arguments);
/* Adds to @names each order that is in force and has yet to do what was ordered. */
void fault_list_unspent(const struct device *dev, json_object *names);
void fault_clear(struct device *dev);

/* For an access to a BAR, which is how the guest finds out. */
bool fault_has_vanished(struct device *dev);

/* Whether an order of this kind strikes now. If so, it is copied to @order, unless that is NULL. */
bool fault_strikes(struct device *dev, enum fault_kind kind, uint32_t subject, struct order *order);

/* In fault_act.c. */
const char *fault_act(struct device *dev, const struct order *order);
extern const char *const fault_ring_names[];

/* In fault_reply.c. The first returns false if the reply is to be lost. */
bool fault_alter_reply(struct device *dev, uint32_t code, union pvrdma_cmd_resp *resp,
		       uint32_t *delay_ms);
/* Whether the device itself gave the guest this wrong handle, so that using it is no fault. */
bool fault_told_handle(const struct device *dev, enum object_kind kind, uint32_t handle);
uint32_t fault_real_handle(struct device *dev, enum object_kind kind, uint32_t handle);

#endif
