// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* send_to_gsi LENGTH: as an ordinary user, sends one datagram to this guest's own QP 1. */

#include <unistd.h>

#include "lib/check.h"
#include "lib/gsi.h"

#define NOBODY 65534

int main(int argc, char **argv)
{
	struct gsi_sender sender;

	CHECK_EQ(argc, 2);
	CHECK(!setgid(NOBODY) && !setuid(NOBODY));
	sender = gsi_sender_open();
	gsi_send(&sender, atoi(argv[1]));
	return 0;
}
