# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# play_verbs, which runs the scripts of the parity test.

PLAYER_SOURCES := $(wildcard tests/guest/player/*.c) \
	$(addprefix tests/guest/programs/lib/,endpoint.c loopback.c peer.c)
PLAYER_HEADERS := $(wildcard tests/guest/player/*.h tests/guest/programs/lib/*.h)

RIG_TARGETS += build/rig/programs/play_verbs

# Symbols are bound at the start, and pthread_exit()'s unwinder is loaded then. Done on first use,
# either would put a pause between a post and the step that must follow it closely.
build/rig/programs/play_verbs: $(PLAYER_SOURCES) $(PLAYER_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(RIG_CFLAGS) -Itests/guest/programs -o $@ $(PLAYER_SOURCES) -libverbs -pthread \
		-Wl,-z,now,--no-as-needed -lgcc_s
