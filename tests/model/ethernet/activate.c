// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "activate.h"
#include "coalesce.h"
#include "common/log.h"
#include "fault.h"
#include "nic.h"

static int check_driver_info(struct nic *nic, const struct Vmxnet3_DriverInfo *info)
{
	uint32_t bits = BITS_GET(VMXNET3_GOS_BITS, info->gos);

	if ((bits != VMXNET3_GOS_BITS_32 && bits != VMXNET3_GOS_BITS_64) ||
	    info->gos - bits != BITS_PUT(VMXNET3_GOS_TYPE, VMXNET3_GOS_TYPE_LINUX))
		return nic_complain(nic, "gos is %#x", info->gos);
	if (info->vmxnet3RevSpt != VMXNET3_REV1 || info->uptVerSpt != VMXNET3_REV1)
		return nic_complain(nic, "vmxnet3RevSpt and uptVerSpt are 1 at every revision");
	return 0;
}

static int check_features(struct nic *nic, uint64_t features, uint32_t rx_queues)
{
	uint64_t known = UPT1_F_RXCSUM | UPT1_F_RSS | UPT1_F_RXVLAN | UPT1_F_LRO;

	if (nic->revision >= 4)
		known |= UPT1_F_RXINNEROFLD;
	if (features & ~known)
		return nic_complain(nic, "uptFeatures is %#lx at revision %u", features,
				    nic->revision);
	if ((features & UPT1_F_LRO) && !(features & UPT1_F_RXCSUM))
		return nic_complain(nic, "LRO without RXCSUM");
	if (!(features & UPT1_F_RSS) != (rx_queues == 1))
		return nic_complain(nic, "RSS goes with several RX queues, and there are %u",
				    rx_queues);
	return 0;
}

static int check_queue_count(struct nic *nic, const char *direction, uint32_t count,
			     uint32_t old_limit, uint32_t offered)
{
	uint32_t limit = nic->revision >= 6 ? MIN(offered ?: old_limit, MAX_QUEUES) : old_limit;

	if (!count || count > limit || (nic->revision < 6 && !is_power_of_two(count)))
		return nic_complain(nic, "%u %s queues at revision %u, with a limit of %u", count,
				    direction, nic->revision, limit);
	return 0;
}

static int check_misc(struct nic *nic, const struct Vmxnet3_MiscConf *misc)
{
	uint32_t max_mtu = nic->revision >= 6 ? VMXNET3_V6_MAX_MTU : VMXNET3_MAX_MTU;

	if (misc->mtu < VMXNET3_MIN_MTU || misc->mtu > max_mtu)
		return nic_complain(nic, "mtu is %u at revision %u", misc->mtu, nic->revision);
	if (misc->ddLen && !nic_find(nic, "the driver's own block", misc->ddPA, misc->ddLen, 1))
		return EINVAL;
	if (!misc->maxNumRxSG)
		nic_quibble(nic, "maxNumRxSG is 0");
	return check_driver_info(nic, &misc->driverInfo) ?:
	       check_queue_count(nic, "TX", misc->numTxQueues, VMXNET3_MAX_TX_QUEUES, nic->offer.max_tx_queues) ?:
	       check_queue_count(nic, "RX", misc->numRxQueues, VMXNET3_MAX_RX_QUEUES, nic->offer.max_rx_queues) ?:
	       check_features(nic, misc->uptFeatures, misc->numRxQueues);
}

static int load_area(struct nic *nic)
{
	const struct Vmxnet3_DriverShared *area;
	struct Vmxnet3_MiscConf misc;

	area = nic_find(nic, "the shared area", nic->area, sizeof(*area), sizeof(uint64_t));
	if (!area)
		return EINVAL;
	if (area->magic != VMXNET3_REV1_MAGIC)
		return nic_complain(nic, "magic is %#x", area->magic);
	misc = area->devRead.misc;
	nic->ours = misc.driverInfo.version != nic->settings.stock_version;
	if (check_misc(nic, &misc))
		return EINVAL;

	nic->misc = misc;
	return intr_load(nic) ?: filter_load(nic) ?: rss_load(nic) ?: queues_open(nic);
}

static int check_function(struct nic *nic)
{
	if (nic->active)
		return nic_complain(nic, "ACTIVATE_DEV for an active device");
	if (!nic->has_upt_version)
		return nic_complain(nic, "ACTIVATE_DEV with no UPT version selected");
	if (!config_is_bus_master(&nic->function.config))
		return nic_complain(nic, "ACTIVATE_DEV while bus mastering is off");
	return 0;
}

uint32_t nic_activate(struct nic *nic)
{
	if (check_function(nic))
		return EINVAL;
	if (load_area(nic) || nic_fault_refuses_activation(nic)) {
		nic->counters.refusals++;
		nic_quiesce(nic);
		return EINVAL;
	}

	coalesce_reset(nic);
	nic->active = true;
	nic->counters.activations++;
	log_note(&nic->function, "active for %s driver, at revision %u with %u + %u queues",
		 nic->ours ? "our" : "the stock", nic->revision, nic->misc.numTxQueues,
		 nic->misc.numRxQueues);
	nic_fault_disable(nic);
	return 0;
}

uint32_t nic_load_features(struct nic *nic)
{
	uint64_t features = nic_area(nic)->devRead.misc.uptFeatures;

	if (check_features(nic, features, nic->misc.numRxQueues))
		return EINVAL;
	nic->misc.uptFeatures = features;
	return 0;
}
