# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# cm_echo_server and cm_echo_client, the only test programs that need librdmacm.

ECHO_PROGRAMS := $(addprefix build/rig/programs/cm_echo_,server client)
ECHO_SOURCES := tests/guest/echo/connection.c \
	$(addprefix tests/guest/programs/lib/,cue.c endpoint.c peer.c)
ECHO_HEADERS := $(wildcard tests/guest/echo/*.h tests/guest/programs/lib/*.h)

RIG_TARGETS += $(ECHO_PROGRAMS)

$(ECHO_PROGRAMS): build/rig/programs/cm_echo_%: tests/guest/echo/%.c $(ECHO_SOURCES) $(ECHO_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(RIG_CFLAGS) -Itests/guest/programs -o $@ $< $(ECHO_SOURCES) -lrdmacm -libverbs
