/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Interrupts and events: docs/abi/vmxnet3-device.md, 17 and 18. */
#ifndef MODEL_ETHERNET_INTR_H
#define MODEL_ETHERNET_INTR_H

#include "base.h"
#include "common/fields.h"
#include "common/loop.h"

struct intr {
	enum vmxnet3_intr_type type;
	bool extended; /* the settings are in the block that revision 6 adds */
	struct Vmxnet3_IntrConfExt conf; /* from either block */
	bool masked[VMXNET3_EXT_MAX_INTRS];
	bool pending[VMXNET3_EXT_MAX_INTRS];
	bool line_asserted; /* INTx, until ICR is read */
	bool muted; /* by a fault order */
	uint64_t interval_ns; /* the least between two interrupts of one index */
	uint64_t sent_ns[VMXNET3_EXT_MAX_INTRS];
	struct timer retry; /* for those that the gate or the interval holds back */
};

int intr_load(struct nic *nic);
/* Complains unless the driver has declared this index. */
int intr_check_index(struct nic *nic, const char *owner, uint32_t index);
void intr_stop(struct nic *nic);

void intr_raise(struct nic *nic, uint32_t index);
void intr_send_pending(struct nic *nic);
void intr_write_mask(struct nic *nic, uint32_t index, uint32_t value);
uint32_t intr_acknowledge_line(struct nic *nic);
/* INTx is a level, and QEMU must hear of it again for as long as it lasts. */
void intr_repeat_line(struct nic *nic);

void intr_post_events(struct nic *nic, uint32_t events);
void intr_clear_events(struct nic *nic, uint32_t events);

void intr_describe(json_object *object, struct nic *nic);

#endif
