// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inttypes.h>

#include "context.h"
#include "device.h"
#include "send.h"
#include "trace.h"

struct device *device_after(const struct device *dev)
{
	struct function *next = function_find(&rdma_kind, dev ? dev->function.number + 1 : 0);

	return next ? device_of(next) : NULL;
}

struct device *device_create(const uint8_t *mac, const struct irq_wiring *wiring)
{
	struct device *dev = zalloc(1, sizeof(*dev));

	function_add(&dev->function, &rdma_kind);
	memcpy(dev->mac, mac, MAC_SIZE);
	settings_parse(&dev->settings, mac, NULL);
	orders_init(&dev->faults.orders);
	irq_init(dev, wiring);
	pci_init(dev);
	device_reset(dev);
	return dev;
}

uint32_t device_version(const struct device *dev)
{
	return MIN(dev->settings.version, dev->shared.driver_version);
}

void device_share(struct device *dev, uint64_t address)
{
	struct pvrdma_device_shared_region *shared = ram_find(&dev->function.ram, address,
							      sizeof(*shared));

	if (dev->active) {
		complain(dev, "a new shared region for an active device");
		device_reset(dev);
	}
	if (!config_is_bus_master(&dev->function.config))
		complain(dev, "a shared region while bus mastering is off");

	dev->has_shared = shared && address % sizeof(uint64_t) == 0;
	if (!dev->has_shared) {
		complain(dev, "a shared region at %#" PRIx64, address);
		return;
	}
	dev->shared = *shared;
	trace_shared_region(dev);
	shared->caps = dev->settings.caps;
}

static int check_shared(struct device *dev)
{
	const struct pvrdma_device_shared_region *shared = &dev->shared;
	uint32_t guest = shared->gos_info.gos_bits;
	uint32_t bits = guest & ((1 << GOS_TYPE_SHIFT) - 1);

	if (shared->driver_version < PVRDMA_ROCEV1_VERSION ||
	    shared->driver_version > PVRDMA_VERSION)
		return complain(dev, "driver version %u", shared->driver_version);
	if ((bits != PVRDMA_GOS_BITS_32 && bits != PVRDMA_GOS_BITS_64) ||
	    guest - bits != (PVRDMA_GOS_TYPE_LINUX << GOS_TYPE_SHIFT | 1 << GOS_VER_SHIFT))
		return complain(dev, "gos_info is %#x", guest);
	if (!dma_is_page(dev, shared->cmd_slot_dma) || !dma_is_page(dev, shared->resp_slot_dma))
		return complain(dev, "the command slot or the response slot is not a page");
	if (context_uar_page(dev, shared->uar_pfn64))
		return complain(dev, "the shared region does not name the first doorbell page");
	return 0;
}

static void open_tables(struct device *dev)
{
	const struct pvrdma_device_caps *caps = &dev->settings.caps;

	table_open(&dev->tables[OBJECT_UC], KERNEL_CONTEXT + 1, UAR_PAGES);
	table_open(&dev->tables[OBJECT_PD], 0, caps->max_pd);
	table_open(&dev->tables[OBJECT_MR], 0, caps->max_mr);
	table_open(&dev->tables[OBJECT_CQ], 0, caps->max_cq);
	table_open(&dev->tables[OBJECT_SRQ], 0, caps->max_srq);
	table_open(&dev->tables[OBJECT_QP], qp_numbers_are_handles(dev) ? GSI_QPN + 1 : 0,
		   MIN(caps->max_qp, PVRDMA_CQE_QP_MASK + 1));
}

int device_activate(struct device *dev)
{
	int err;

	if (dev->active)
		return complain(dev, "ACTIVATE on an active device");
	if (!dev->has_shared)
		return complain(dev, "ACTIVATE without a shared region");
	if (fault_strikes(dev, FAULT_REFUSE_ACTIVATE, ANY_SUBJECT, NULL))
		return EIO;
	err = check_shared(dev) ?: events_open(dev);
	if (err)
		return err;

	open_tables(dev);
	dev->active = true;
	dev->faults.excused = false;
	memset(dev->faults.aliases, 0, sizeof(dev->faults.aliases));
	note(dev, "active, at version %u", device_version(dev));
	return 0;
}

int device_unquiesce(struct device *dev)
{
	const struct table *qps = &dev->tables[OBJECT_QP];

	if (!dev->active)
		return dev->faults.excused ? EIO : quibble(dev, "UNQUIESCE on an inactive device");
	if (dev->dead || fault_strikes(dev, FAULT_REFUSE_UNQUIESCE, ANY_SUBJECT, NULL))
		return EIO;

	dev->quiesced = false;
	for (uint32_t handle = 0; handle < qps->size; handle++)
		if (qps->slots[handle])
			send_run(container_of(qps->slots[handle], struct qp, object));
	return 0;
}

void device_report_leaks(const struct device *dev)
{
	if (dev->faults.excused)
		return;
	for (int kind = 0; kind < OBJECT_KINDS; kind++)
		if (dev->tables[kind].count)
			complain(dev, "leaked at RESET: %u %s", dev->tables[kind].count,
				 object_names[kind]);
	if (dev->port.nbound)
		complain(dev, "leaked at RESET: %u gid", dev->port.nbound);
}

void device_reset(struct device *dev)
{
	if (dev->active)
		note(dev, "reset");
	command_cancel_replies(dev);
	for (int kind = OBJECT_KINDS; kind--;)
		table_close(&dev->tables[kind]);
	events_close(dev);
	irq_reset(&dev->irq);
	dev->port = (struct port){};
	dev->has_dsr_low = false;
	dev->has_shared = false;
	dev->active = false;
	dev->quiesced = false;
	dev->dead = false;
	dev->err = 0;
}
