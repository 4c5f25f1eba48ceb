// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which provider serves a device and, if it is not ours, why not. */

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "facts.h"
#include "program.h"

#define OUR_LIBRARY "libpvrdma-rdmav"
#define STOCK_LIBRARY "libvmw_pvrdma-rdmav"

/* Providers are offered a device in the order in which they were loaded. */
struct load_order {
	const char *ours; /* the first copy that was loaded */
	bool stock_seen;
	bool ours_first;
};

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
	const char *name = last_part(library->dlpi_name);
	struct load_order *order = data;

	(void)size;
	order->stock_seen |= starts_with(name, STOCK_LIBRARY);
	if (!order->ours && starts_with(name, OUR_LIBRARY)) {
		order->ours = library->dlpi_name;
		order->ours_first = !order->stock_seen;
	}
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

static void explain_loaded(struct provider *provider, const struct load_order *order)
{
	void *library = dlopen(order->ours, RTLD_LAZY | RTLD_NOLOAD);
	const char *const *refusal = library ? dlsym(library, "pvrdma_provider_refusal") : NULL;

	if (refusal && *refusal) {
		provider->state = PROVIDER_REFUSED;
		provider->refusal = *refusal;
	} else if (!order->ours_first) {
		provider->state = PROVIDER_OUTRANKED;
		provider->rival = find_rival();
	} else if (refusal) {
		provider->state = PROVIDER_REFUSED;
		provider->refusal = "it did not take this device";
	} else {
		/* Release 0.1.0 lacks the symbol, and declines a device for no other reason. */
		provider->state = PROVIDER_OTHER_RELEASE;
	}
}

/* libibverbs looks for ours beside the stock one, by a name that ends in its ABI number. */
static const char *beside_stock(const struct provider *provider, const char *ending)
{
	int dir_length = last_part(provider->path) - provider->path;

	return text("%.*s" OUR_LIBRARY "%s", dir_length, provider->path, ending);
}

static void explain_not_loaded(struct provider *provider)
{
	struct reply check = program_ask((const char *[]){ PROVIDER_DIR "/check-provider", NULL });

	if (!check.succeeded || !check.line) {
		provider->state = PROVIDER_REFUSED;
		provider->refusal = check.line ?: "check-provider gave no answer";
	} else if (exists(beside_stock(provider, text("%s.so", check.line)))) {
		provider->state = PROVIDER_UNLISTED;
	} else {
		provider->state = PROVIDER_UNLINKED;
		provider->abi = check.line;
	}
}

/* Release 0.1.0 put the library itself beside the stock one. */
static enum provider_state look_for_old_release(const struct provider *provider)
{
	const char *stock = last_part(provider->path);
	const char *any = first_match(beside_stock(provider, "*.so"));

	if (!any || !exists(any))
		return PROVIDER_MISSING;
	if (starts_with(stock, STOCK_LIBRARY) &&
	    exists(beside_stock(provider, stock + strlen(STOCK_LIBRARY))))
		return PROVIDER_OLD_UNLISTED;
	return PROVIDER_OTHER_RELEASE;
}

void provider_examine(struct provider *provider, const struct ibv_context *context)
{
	int release = atoi(rdma_core_release());
	struct load_order order = {};
	Dl_info library;

	if (!dladdr(context->ops.post_send, &library))
		return;
	provider->path = text("%s", library.dli_fname);
	dl_iterate_phdr(note_library, &order);

	if (starts_with(last_part(provider->path), OUR_LIBRARY))
		provider->state = PROVIDER_OURS;
	else if (release && release < OLDEST_RDMA_CORE)
		provider->state = PROVIDER_OLD_RDMA_CORE;
	else if (order.ours)
		explain_loaded(provider, &order);
	else if (exists(PROVIDER_DIR "/libpvrdma.so"))
		explain_not_loaded(provider);
	else
		provider->state = look_for_old_release(provider);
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
