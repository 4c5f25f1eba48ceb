# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Puts the doctor on the guests' PATH.

RIG_TARGETS += build/rig/programs/pvrdma-doctor

build/rig/programs/pvrdma-doctor: build/pvrdma-doctor
	@install -D $< $@
