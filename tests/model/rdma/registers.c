// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "device.h"
#include "registers.h"

static int control(struct device *dev, uint32_t operation)
{
	switch (operation) {
	case PVRDMA_DEVICE_CTL_ACTIVATE:
		return device_activate(dev);
	case PVRDMA_DEVICE_CTL_UNQUIESCE:
		dev->counters.unquiesces++;
		return device_unquiesce(dev);
	case PVRDMA_DEVICE_CTL_RESET:
		dev->counters.resets++;
		device_report_leaks(dev);
		device_reset(dev);
		return 0;
	default:
		return complain(dev, "CTL written with %#x", operation);
	}
}

static int request(struct device *dev, uint32_t value)
{
	if (value)
		return complain(dev, "REQUEST written with %#x", value);
	if (dev->dead || (!dev->active && dev->faults.excused))
		return EIO;
	if (!dev->active)
		return complain(dev, "a command for an inactive device");
	return command_submit(dev);
}

uint32_t register_read(struct device *dev, uint32_t offset)
{
	switch (offset) {
	case PVRDMA_REG_VERSION:
		return dev->settings.version;
	case PVRDMA_REG_ERR:
		return dev->err;
	case PVRDMA_REG_ICR:
		return irq_read_icr(dev);
	case PVRDMA_REG_IMR:
		return dev->irq.imr;
	default:
		complain(dev, "a read of register %#x", offset);
		return 0;
	}
}

void register_write(struct device *dev, uint32_t offset, uint32_t value)
{
	switch (offset) {
	case PVRDMA_REG_DSRLOW:
		dev->dsr_low = value;
		dev->has_dsr_low = true;
		break;
	case PVRDMA_REG_DSRHIGH:
		if (dev->has_dsr_low)
			device_share(dev, (uint64_t)value << 32 | dev->dsr_low);
		else
			complain(dev, "DSRHIGH written before DSRLOW");
		dev->has_dsr_low = false;
		break;
	case PVRDMA_REG_CTL:
		dev->err = -control(dev, value);
		break;
	case PVRDMA_REG_REQUEST:
		dev->err = -request(dev, value);
		break;
	case PVRDMA_REG_IMR:
		irq_write_imr(dev, value);
		break;
	default:
		complain(dev, "a write of %#x to register %#x", value, offset);
	}
}
