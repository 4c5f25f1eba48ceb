/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A device's personality: its version, its limits and its answers to the unknowns. */
#ifndef MODEL_SETTINGS_H
#define MODEL_SETTINGS_H

#include <json-c/json.h>

#include "base.h"

enum completion_mode {
	COMPLETIONS_AT_ONCE,
	COMPLETIONS_HELD,
	COMPLETIONS_HELD_PAST_ARM,
};

/* docs/model.md says what each does. Zero is the default of all but the first two. */
struct settings {
	uint32_t version;
	uint8_t roce;
	uint8_t pedantic;
	uint8_t completions;
	uint8_t poll_limit;
	uint8_t physical_ids;
	uint8_t reuse_handles;
	uint8_t stray_interrupts;
	uint8_t no_cookie;
	uint8_t late_slots;
	uint8_t lazy_flush;
	uint8_t no_last_wqe;
	uint8_t no_header_type;
	uint8_t early_lkey_check;
	uint8_t early_rkey_check;
	uint8_t long_datagram_fails;
	uint32_t reply_delay_ms;
	struct pvrdma_device_caps caps;
	struct pvrdma_port_attr port;
};

/* Takes the default for whatever @object, which may be NULL, leaves out. Returns a failure(). */
const char *settings_parse(struct settings *settings, const uint8_t *mac, json_object *object);

#endif
