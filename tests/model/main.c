// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A strict model of the PVRDMA function, served to QEMU over vfio-user. See docs/model.md. */

#include <getopt.h>
#include <netinet/ether.h>
#include <stdio.h>

#include "control.h"
#include "device.h"
#include "vfio_user.h"

#define USAGE                                                                        \
	"usage: pvrdma-model --control SOCKET --device SOCKET,MAC[,INTERRUPTS]...\n" \
	"INTERRUPTS is msix3 (the default), msix2, msix1, msi or intx"

static void add_device(char *description)
{
	const char *path = strsep(&description, ",");
	const char *mac_text = strsep(&description, ",");
	const struct ether_addr *mac = mac_text ? ether_aton(mac_text) : NULL;
	const struct irq_wiring *wiring = irq_wiring_named(description ?: "msix3");

	if (!mac || !wiring)
		error(EXIT_FAILURE, 0, "bad description of the device at %s\n" USAGE, path);
	vfio_user_serve(device_create(mac->ether_addr_octet, wiring), path);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "control", required_argument, NULL, 'c' },
		{ "device", required_argument, NULL, 'd' },
		{},
	};
	const char *control_path = NULL;
	int option;

	loop_init();
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'c')
			control_path = optarg;
		else if (option == 'd')
			add_device(optarg);
		else
			error(EXIT_FAILURE, 0, USAGE);
	}
	if (!control_path || !devices || optind < argc)
		error(EXIT_FAILURE, 0, USAGE);
	control_serve(control_path);

	puts("ready");
	fflush(stdout);
	loop_run();
	return EXIT_SUCCESS;
}
