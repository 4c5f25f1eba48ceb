// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which provider serves a device and, if it is not ours, why not. */

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "facts.h"

#define OUR_LIBRARY "libpvrdma-rdmav"
#define STOCK_LIBRARY "libvmw_pvrdma-rdmav"

/* Providers are offered a device in the order in which they were loaded. */
struct load_order {
	bool stock_seen;
	bool ours_seen;
	bool ours_first;
};

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
	const char *name = last_part(library->dlpi_name);
	struct load_order *order = data;

	(void)size;
	order->stock_seen |= starts_with(name, STOCK_LIBRARY);
	order->ours_seen |= starts_with(name, OUR_LIBRARY);
	order->ours_first |= order->ours_seen && !order->stock_seen;
	return 0;
}

static const char *find_rival(void)
{
	const char *variable = getenv("RDMAV_DRIVERS") ? "RDMAV_DRIVERS" : "IBV_DRIVERS";
	const char *value = getenv(variable), *rival = NULL;
	glob_t files;

	if (value && strstr(value, RDMA_DRIVER))
		return text("the variable %s", variable);
	if (glob("/etc/libibverbs.d/*", 0, NULL, &files))
		return NULL;
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *file = files.gl_pathv[i];

		if (!equal(file, STOCK_DRIVER_FILE) && find_line(file, "driver " RDMA_DRIVER))
			rival = text("%s", file);
	}
	globfree(&files);
	return rival;
}

/* Ours is installed beside the stock one, and its name ends in the same private ABI number. */
static enum provider_state why_not_loaded(const char *stock_path)
{
	const char *name = last_part(stock_path);
	const char *ours = text("%.*s" OUR_LIBRARY, (int)(name - stock_path), stock_path);

	if (!first_match(text("%s*.so", ours)))
		return PROVIDER_MISSING;
	if (starts_with(name, STOCK_LIBRARY) &&
	    exists(text("%s%s", ours, name + strlen(STOCK_LIBRARY))))
		return PROVIDER_UNLISTED;
	return PROVIDER_OTHER_RELEASE;
}

void provider_examine(struct provider *provider, const struct ibv_context *context)
{
	struct load_order order = {};
	Dl_info library;

	if (!dladdr(context->ops.post_send, &library))
		return;
	provider->path = text("%s", library.dli_fname);
	dl_iterate_phdr(note_library, &order);

	if (starts_with(last_part(provider->path), OUR_LIBRARY)) {
		provider->state = PROVIDER_OURS;
	} else if (order.ours_first) {
		/* It declines a device for no other reason. */
		provider->state = PROVIDER_OTHER_RELEASE;
	} else if (order.ours_seen) {
		provider->state = PROVIDER_OUTRANKED;
		provider->rival = find_rival();
	} else {
		provider->state = why_not_loaded(provider->path);
	}
}

const char *provider_name(const struct provider *provider)
{
	if (provider->state == PROVIDER_NONE)
		return "none";
	return provider->state == PROVIDER_OURS ? "ours" : "stock";
}

/* The library's name ends in the release, as in libibverbs.so.1.14.56.1. */
const char *rdma_core_release(void)
{
	static const char prefix[] = "libibverbs.so.1.";
	const char *name = NULL;
	Dl_info library;

	if (dladdr(ibv_open_device, &library))
		name = last_part(resolve(library.dli_fname));
	name = starts_with(name, prefix) ? strchr(name + strlen(prefix), '.') : NULL;
	return name ? name + 1 : "unknown";
}
