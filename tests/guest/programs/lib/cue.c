// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "check.h"
#include "cue.h"

#define PAUSE_US 20000

static char path[NAME_MAX];

void say_ready(void)
{
	snprintf(path, sizeof(path), "%s.ready", program_invocation_short_name);
	CHECK(!close(creat(path, 0600)));
}

void await_cue(void)
{
	while (!access(path, F_OK))
		usleep(PAUSE_US);
}
