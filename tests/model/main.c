// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A strict model of both functions of a PVRDMA adapter, served to QEMU over vfio-user. */

#include <getopt.h>
#include <netinet/ether.h>
#include <stdio.h>

#include "common/control.h"
#include "common/vfio_user.h"
#include "ethernet/nic.h"
#include "rdma/device.h"

#define USAGE                                                                          \
	"usage: pvrdma-model --control SOCKET [--device SOCKET,MAC[,INTERRUPTS]]...\n" \
	"                    [--nic SOCKET,MAC]...\n"                                  \
	"INTERRUPTS is msix3 (the default), msix2, msix1, msi or intx"

static const uint8_t *parse_mac(const char *text)
{
	const struct ether_addr *mac = text ? ether_aton(text) : NULL;

	if (!mac)
		error(EXIT_FAILURE, 0, "a function needs a MAC address\n" USAGE);
	return mac->ether_addr_octet;
}

static void add_device(char *description)
{
	const char *path = strsep(&description, ",");
	const uint8_t *mac = parse_mac(strsep(&description, ","));
	const struct irq_wiring *wiring = irq_wiring_named(description ?: "msix3");

	if (!wiring)
		error(EXIT_FAILURE, 0, "bad interrupts for the device at %s\n" USAGE, path);
	vfio_user_serve(&device_create(mac, wiring)->function, path);
}

static void add_nic(char *description)
{
	const char *path = strsep(&description, ",");

	vfio_user_serve(&nic_create(parse_mac(description))->function, path);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "control", required_argument, NULL, 'c' },
		{ "device", required_argument, NULL, 'd' },
		{ "nic", required_argument, NULL, 'n' },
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
		else if (option == 'n')
			add_nic(optarg);
		else
			error(EXIT_FAILURE, 0, USAGE);
	}
	if (!control_path || !functions || optind < argc)
		error(EXIT_FAILURE, 0, USAGE);
	control_serve(control_path);

	puts("ready");
	fflush(stdout);
	loop_run();
	return EXIT_SUCCESS;
}
