// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The PCI driver for function 1: probe, removal, power management and PCI errors. */

#include <linux/module.h>

#include "rdma/driver.h"
#include "rdma/event.h"
#include "rdma/ibdev.h"
#include "rdma/port.h"
#include "rdma/repair.h"
#include "rdma/reset.h"

static void pvrdma_adapter_halt(struct pvrdma_adapter *adapter)
{
	pvrdma_reset_and_stop(adapter);
	pvrdma_disconnects_cancel(adapter);
	pvrdma_repair_cleanup(adapter);
	pvrdma_quarantine_cleanup(adapter);
	pvrdma_port_cleanup(adapter);
}

static int pvrdma_adapter_start(struct pvrdma_adapter *adapter)
{
	int err;

	mutex_lock(&adapter->dev.lock);
	err = pvrdma_dev_start(&adapter->dev) ?: pvrdma_port_init(adapter);
	/* Stop for good after a failure: a restart would need the port's P_Key and GID tables. */
	if (err)
		pvrdma_dev_stop(&adapter->dev);
	mutex_unlock(&adapter->dev.lock);

	if (!err)
		err = pvrdma_ibdev_register(adapter);
	if (err)
		pvrdma_adapter_halt(adapter);
	return err;
}

static void pvrdma_adapter_stop(struct pvrdma_adapter *adapter)
{
	/* ib_unregister_device() destroys objects, which needs commands, so halt afterwards. */
	pvrdma_ibdev_unregister(adapter);
	pvrdma_adapter_halt(adapter);
}

static struct pvrdma_adapter *pvrdma_adapter_alloc(void)
{
	struct pvrdma_adapter *adapter = ib_alloc_device(pvrdma_adapter, ibdev);

	if (!adapter)
		return NULL;

	adapter->counters = alloc_percpu(struct pvrdma_counters);
	if (!adapter->counters)
		goto free_adapter;

	adapter->notify_wq = alloc_workqueue("pvrdma_cq", COMPAT_WQ_BH, 0);
	if (!adapter->notify_wq)
		goto free_counters;

	if (pvrdma_batches_alloc(adapter))
		goto destroy_notify_wq;

	INIT_LIST_HEAD(&adapter->objects);
	INIT_LIST_HEAD(&adapter->counter_pages);
	pvrdma_tables_init(adapter);
	pvrdma_backstop_init(&adapter->backstop);
	pvrdma_disconnects_init(adapter);
	pvrdma_quarantine_init(adapter);
	pvrdma_repair_init(adapter);
	pvrdma_reset_init(adapter);
	pvrdma_port_work_init(adapter);
	return adapter;

destroy_notify_wq:
	destroy_workqueue(adapter->notify_wq);
free_counters:
	free_percpu(adapter->counters);
free_adapter:
	ib_dealloc_device(&adapter->ibdev);
	return NULL;
}

static void pvrdma_adapter_free(struct pvrdma_adapter *adapter)
{
	WARN_ON(!list_empty(&adapter->objects));
	pvrdma_backstop_cleanup(&adapter->backstop);
	pvrdma_tables_cleanup(adapter);
	pvrdma_batches_free(adapter);
	destroy_workqueue(adapter->notify_wq);
	free_percpu(adapter->counters);
	ib_dealloc_device(&adapter->ibdev);
}

static int pvrdma_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct pvrdma_adapter *adapter = pvrdma_adapter_alloc();
	int err;

	if (!adapter)
		return -ENOMEM;

	err = pvrdma_dev_open(&adapter->dev, pdev, &pvrdma_event_ops);
	if (err)
		goto free_adapter;

	err = pvrdma_adapter_start(adapter);
	if (err)
		goto close_dev;

	pci_set_drvdata(pdev, adapter);
	pci_save_state(pdev);
	ibdev_info(&adapter->ibdev, "device version %u, RoCE v%d\n", adapter->dev.caps.version,
		   adapter->dev.caps.gid_type == PVRDMA_GID_TYPE_FLAG_ROCE_V2 ? 2 : 1);
	return 0;

close_dev:
	pvrdma_dev_close(&adapter->dev);
free_adapter:
	pvrdma_adapter_free(adapter);
	return err;
}

static void pvrdma_remove(struct pci_dev *pdev)
{
	struct pvrdma_adapter *adapter = pci_get_drvdata(pdev);

	pvrdma_adapter_stop(adapter);
	pvrdma_dev_close(&adapter->dev);
	pvrdma_adapter_free(adapter);
}

static void pvrdma_pci_stop(struct pci_dev *pdev)
{
	pvrdma_reset_and_stop(pci_get_drvdata(pdev));
}

static void pvrdma_pci_restart(struct pci_dev *pdev)
{
	pvrdma_restart_now(pci_get_drvdata(pdev));
}

static int pvrdma_suspend(struct device *device)
{
	pvrdma_pci_stop(to_pci_dev(device));
	return 0;
}

static int pvrdma_resume(struct device *device)
{
	pvrdma_pci_restart(to_pci_dev(device));
	return 0;
}

static pci_ers_result_t pvrdma_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	pvrdma_pci_stop(pdev);
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t pvrdma_slot_reset(struct pci_dev *pdev)
{
	pci_restore_state(pdev);
	pci_save_state(pdev);
	return PCI_ERS_RESULT_RECOVERED;
}

static DEFINE_SIMPLE_DEV_PM_OPS(pvrdma_pm_ops, pvrdma_suspend, pvrdma_resume);

static const struct pci_error_handlers pvrdma_error_handlers = {
	.error_detected = pvrdma_error_detected,
	.slot_reset = pvrdma_slot_reset,
	.resume = pvrdma_pci_restart,
	.reset_prepare = pvrdma_pci_stop,
	.reset_done = pvrdma_pci_restart,
};

static const struct pci_device_id pvrdma_pci_ids[] = {
	{ PCI_VDEVICE(VMWARE, PCI_DEVICE_ID_VMWARE_PVRDMA) }, {}
};
MODULE_DEVICE_TABLE(pci, pvrdma_pci_ids);

static struct pci_driver pvrdma_pci_driver = {
	/* rdma-core's udev rules know the device by this name. */
	.name = "vmw_pvrdma",
	.id_table = pvrdma_pci_ids,
	.probe = pvrdma_probe,
	.remove = pvrdma_remove,
	.shutdown = pvrdma_pci_stop,
	.err_handler = &pvrdma_error_handlers,
	.driver.pm = pm_sleep_ptr(&pvrdma_pm_ops),
};

int pvrdma_rdma_register(void)
{
	return pci_register_driver(&pvrdma_pci_driver);
}

void pvrdma_rdma_unregister(void)
{
	pci_unregister_driver(&pvrdma_pci_driver);
}
