// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Repeats a request, failing each of the kernel's allocations in turn, until none is left to fail.
 * Prints how many attempts were refused.
 *
 *	netdev_allocations open DEV	brings up a netdev that is down
 *	netdev_allocations rings DEV	doubles the rings of one that is up
 */

#include <errno.h>
#include <fcntl.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/check.h"

static const char *netdev;
static int control;
static struct ethtool_ringparam first_rings = { .cmd = ETHTOOL_GRINGPARAM };

static int request(unsigned long code, struct ifreq *argument)
{
	snprintf(argument->ifr_name, sizeof(argument->ifr_name), "%s", netdev);
	return ioctl(control, code, argument) ? errno : 0;
}

static int ethtool(void *command)
{
	return request(SIOCETHTOOL, &(struct ifreq){ .ifr_data = command });
}

static bool has_flag(short flag)
{
	struct ifreq argument = {};

	CHECK(!request(SIOCGIFFLAGS, &argument));
	return argument.ifr_flags & flag;
}

static int set_up(bool up)
{
	short flags = IFF_MULTICAST | (up ? IFF_UP : 0);

	return request(SIOCSIFFLAGS, &(struct ifreq){ .ifr_flags = flags });
}

static int set_doubled(bool doubled)
{
	struct ethtool_ringparam rings = first_rings;

	rings.cmd = ETHTOOL_SRINGPARAM;
	rings.tx_pending <<= doubled;
	rings.rx_pending <<= doubled;
	rings.rx_jumbo_pending <<= doubled;
	return ethtool(&rings);
}

static void check_still_down(void)
{
	CHECK(!has_flag(IFF_UP));
}

static void check_old_rings_run(void)
{
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };
	struct ethtool_value link = { .cmd = ETHTOOL_GLINK };

	CHECK(!ethtool(&rings) && !memcmp(&rings, &first_rings, sizeof(rings)));
	CHECK(!ethtool(&link) && link.data);
}

/* The kernel can do without some allocations, so a change may succeed early, and is then undone. */
static int sweep(int (*change)(bool), void (*check_unchanged)(void))
{
	int fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	char left[16] = "0";
	int nrefused = 0, err = 0;

	CHECK(fail_nth >= 0);
	for (int nth = 1; !atoi(left); nth++) {
		dprintf(fail_nth, "%d", nth);
		err = change(true);
		CHECK(pread(fail_nth, left, sizeof(left) - 1, 0) > 0);
		dprintf(fail_nth, "0");

		if (err) {
			CHECK(err == ENOMEM);
			check_unchanged();
			nrefused++;
		} else {
			CHECK(!change(false));
		}
	}
	CHECK(!err);
	return nrefused;
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	netdev = argv[2];
	control = socket(AF_INET, SOCK_DGRAM, 0);
	CHECK(control >= 0 && !ethtool(&first_rings));

	if (!strcmp(argv[1], "open"))
		printf("%d\n", sweep(set_up, check_still_down));
	else
		printf("%d\n", sweep(set_doubled, check_old_rings_run));
	return 0;
}
