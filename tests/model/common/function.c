// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "function.h"
#include "log.h"

struct function *functions;

void function_add(struct function *function, const struct function_kind *kind)
{
	struct function **end;

	for (end = &functions; *end; end = &(*end)->next)
		function->number += (*end)->kind == kind;
	*end = function;
	function->kind = kind;
	vectors_init(&function->vectors);
}

struct function *function_find(const struct function_kind *kind, unsigned int number)
{
	struct function *function = functions;

	while (function && (function->kind != kind || function->number != number))
		function = function->next;
	return function;
}

uint64_t function_region_size(const struct function *function, uint32_t region)
{
	if (region == VFIO_PCI_CONFIG_REGION_INDEX)
		return sizeof(function->config.bytes);
	return function->kind->bar_size(region);
}

void function_read(struct function *function, uint32_t region, uint32_t offset, void *data,
		   uint32_t size)
{
	memset(data, function->vanished ? UINT8_MAX : 0, size);
	if (region != VFIO_PCI_CONFIG_REGION_INDEX)
		function->kind->read_bar(function, region, offset, data, size);
	else if (!function->vanished)
		memcpy(data, &function->config.bytes[offset], size);
}

void function_write(struct function *function, uint32_t region, uint32_t offset, const void *data,
		    uint32_t size)
{
	if (region != VFIO_PCI_CONFIG_REGION_INDEX) {
		function->kind->write_bar(function, region, offset, data, size);
	} else if (config_write(&function->config, offset, data, size)) {
		log_note(function, "function-level reset");
		function->kind->reset(function);
	}
}
