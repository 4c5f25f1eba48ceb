// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "nic.h"
#include "pci.h"

static const uint32_t vfio_types[] = {
	[VMXNET3_IT_INTX] = VFIO_PCI_INTX_IRQ_INDEX,
	[VMXNET3_IT_MSI] = VFIO_PCI_MSI_IRQ_INDEX,
	[VMXNET3_IT_MSIX] = VFIO_PCI_MSIX_IRQ_INDEX,
};

static struct Vmxnet3_IntrConfExt widen(const struct Vmxnet3_IntrConf *old)
{
	struct Vmxnet3_IntrConfExt conf = {
		.autoMask = old->autoMask,
		.numIntrs = old->numIntrs,
		.eventIntrIdx = old->eventIntrIdx,
		.intrCtrl = old->intrCtrl,
	};

	memcpy(conf.modLevels, old->modLevels, sizeof(old->modLevels));
	return conf;
}

static uint32_t max_indices(const struct intr *intr)
{
	if (intr->type != VMXNET3_IT_MSIX)
		return 1;
	return intr->extended ? VMXNET3_EXT_MAX_INTRS : VMXNET3_MAX_INTRS;
}

int intr_check_index(struct nic *nic, const char *owner, uint32_t index)
{
	const struct intr *intr = &nic->intr;

	if (index >= intr->conf.numIntrs)
		return nic_complain(nic, "%s has interrupt index %u, and numIntrs is %u", owner,
				    index, intr->conf.numIntrs);
	if (!vector_is_connected(&nic->function.vectors, vfio_types[intr->type], index))
		return nic_complain(nic, "%s has interrupt index %u, whose vector is not enabled",
				    owner, index);
	return 0;
}

static int check(struct nic *nic)
{
	const struct intr *intr = &nic->intr;
	const struct Vmxnet3_IntrConfExt *conf = &intr->conf;

	if (!conf->numIntrs || conf->numIntrs > max_indices(intr))
		return nic_complain(nic, "numIntrs is %u with %s", conf->numIntrs,
				    interrupt_type_names[intr->type]);
	if (conf->autoMask != (nic->offer.mask_mode == VMXNET3_IMM_AUTO))
		return nic_complain(nic, "autoMask is %u in mask mode %u", conf->autoMask,
				    nic->offer.mask_mode);
	if (conf->intrCtrl != VMXNET3_IC_DISABLE_ALL)
		return nic_complain(nic, "intrCtrl is %#x at activation", conf->intrCtrl);
	if (nic->misc.numRxQueues > 1 && intr->type != VMXNET3_IT_MSIX)
		return nic_complain(nic, "several RX queues without MSI-X");
	for (int index = 0; index < conf->numIntrs; index++)
		if (conf->modLevels[index] > UPT1_IML_ADAPTIVE)
			return nic_complain(nic, "modLevels has %u", conf->modLevels[index]);
	return intr_check_index(nic, "the event", conf->eventIntrIdx);
}

int intr_load(struct nic *nic)
{
	const struct Vmxnet3_DriverShared *area = nic_area(nic);
	struct intr *intr = &nic->intr;

	intr->type = nic_pci_interrupt_type(nic);
	intr->extended = nic->misc.numTxQueues > VMXNET3_MAX_TX_QUEUES ||
			 nic->misc.numRxQueues > VMXNET3_MAX_RX_QUEUES;
	intr->conf = intr->extended ? area->devReadExt.intrConfExt : widen(&area->devRead.intrConf);
	memset(intr->masked, true, sizeof(intr->masked));
	if (intr->extended && area->devRead.intrConf.numIntrs)
		return nic_complain(nic,
				    "the old interrupt block is filled in, with so many queues");
	return check(nic);
}

void intr_stop(struct nic *nic)
{
	timer_stop(&nic->intr.retry);
	memset(nic->intr.pending, false, sizeof(nic->intr.pending));
	nic->intr.muted = false;
}

static bool gate_is_closed(struct nic *nic)
{
	struct Vmxnet3_DriverShared *area = nic_area(nic);

	return (nic->intr.extended ? LOAD(area->devReadExt.intrConfExt.intrCtrl) :
				     LOAD(area->devRead.intrConf.intrCtrl)) &
	       VMXNET3_IC_DISABLE_ALL;
}

static void retry(struct timer *timer)
{
	intr_send_pending(container_of(timer, struct nic, intr.retry));
}

static void retry_within(struct intr *intr, uint64_t delay_ns)
{
	if (!intr->retry.running || intr->retry.deadline_ns > loop_now_ns() + delay_ns)
		timer_start(&intr->retry, delay_ns, retry);
}

static void send_if_due(struct nic *nic, uint32_t index)
{
	struct intr *intr = &nic->intr;
	uint64_t quiet_ns;

	if (!intr->pending[index] || intr->masked[index] || intr->muted || !nic_is_running(nic))
		return;
	if (gate_is_closed(nic)) {
		/* It opens with a store to memory, of which the device is not told. */
		retry_within(intr, NS_PER_MS);
		return;
	}
	quiet_ns = loop_now_ns() - intr->sent_ns[index];
	if (quiet_ns < intr->interval_ns) {
		retry_within(intr, intr->interval_ns - quiet_ns);
		return;
	}
	intr->sent_ns[index] += quiet_ns;
	intr->pending[index] = false;
	intr->masked[index] = intr->conf.autoMask;
	intr->line_asserted = intr->type == VMXNET3_IT_INTX;
	nic->counters.interrupts++;
	vector_signal(&nic->function.vectors, vfio_types[intr->type], index);
}

void intr_send_pending(struct nic *nic)
{
	for (uint32_t index = 0; index < VMXNET3_EXT_MAX_INTRS; index++)
		send_if_due(nic, index);
}

void intr_raise(struct nic *nic, uint32_t index)
{
	nic->intr.pending[index] = true;
	send_if_due(nic, index);
}

void intr_write_mask(struct nic *nic, uint32_t index, uint32_t value)
{
	if (value > 1)
		nic_complain(nic, "IMR written with %#x", value);
	if (nic->active && index >= nic->intr.conf.numIntrs)
		nic_complain(nic, "IMR %u written, and numIntrs is %u", index,
			     nic->intr.conf.numIntrs);
	if (nic->active && !value && gate_is_closed(nic))
		nic_quibble(nic, "an interrupt unmasked while DISABLE_ALL is set");
	nic->intr.masked[index] = value;
	send_if_due(nic, index);
}

uint32_t intr_acknowledge_line(struct nic *nic)
{
	bool asserted = nic->intr.line_asserted;

	if (nic_pci_interrupt_type(nic) != VMXNET3_IT_INTX)
		nic_quibble(nic, "a read of ICR without INTx");
	nic->intr.line_asserted = false;
	return asserted;
}

void intr_repeat_line(struct nic *nic)
{
	if (nic->intr.line_asserted)
		vector_signal(&nic->function.vectors, VFIO_PCI_INTX_IRQ_INDEX, 0);
}

void intr_post_events(struct nic *nic, uint32_t events)
{
	if (!nic_is_running(nic))
		return;
	__atomic_fetch_or(&nic_area(nic)->ecr, events, __ATOMIC_SEQ_CST);
	intr_raise(nic, nic->intr.conf.eventIntrIdx);
}

void intr_clear_events(struct nic *nic, uint32_t events)
{
	if (nic_is_running(nic))
		__atomic_fetch_and(&nic_area(nic)->ecr, ~events, __ATOMIC_SEQ_CST);
}

void intr_describe(json_object *object, struct nic *nic)
{
	const struct intr *intr = &nic->intr;

	put_string(object, "type", interrupt_type_names[intr->type]);
	put_boolean(object, "extended", intr->extended);
	put_number(object, "autoMask", intr->conf.autoMask);
	put_number(object, "numIntrs", intr->conf.numIntrs);
	put_number(object, "eventIntrIdx", intr->conf.eventIntrIdx);
	put_bytes(object, "modLevels", intr->conf.modLevels,
		  MIN(intr->conf.numIntrs, sizeof(intr->conf.modLevels)));
}
