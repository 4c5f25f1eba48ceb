// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Function 0's PCI driver: probe, removal, power management and PCI errors. */

#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "compat/net.h"
#include "net/driver.h"
#include "net/handover.h"
#include "net/net.h"
#include "pair/pair.h"

#define PVRDMA_ETH_DRIVER_NAME KBUILD_MODNAME "_eth"

static bool ethernet = true;
module_param(ethernet, bool, 0444);
MODULE_PARM_DESC(ethernet, "Drive the Ethernet function too; 0 leaves it to vmxnet3 (default 1)");

/* Everything acquired here is device-managed, and is released after a failed probe or removal. */
static int pvrdma_eth_map_device(struct pvrdma_nic *nic)
{
	struct pci_dev *pdev = nic->pdev;
	int err;

	if (pci_resource_len(pdev, VMXNET3_BAR_PT) < VMXNET3_PT_REG_SIZE ||
	    pci_resource_len(pdev, VMXNET3_BAR_VD) < VMXNET3_VD_REG_SIZE)
		return -ENXIO;

	nic->pt_regs = devm_ioremap_resource(&pdev->dev, &pdev->resource[VMXNET3_BAR_PT]);
	if (IS_ERR(nic->pt_regs))
		return PTR_ERR(nic->pt_regs);

	nic->vd_regs = devm_ioremap_resource(&pdev->dev, &pdev->resource[VMXNET3_BAR_VD]);
	if (IS_ERR(nic->vd_regs))
		return PTR_ERR(nic->vd_regs);

	err = dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		return err;

	nic->shared = dmam_alloc_coherent(&pdev->dev, sizeof(*nic->shared), &nic->shared_dma,
					  GFP_KERNEL);
	return nic->shared ? 0 : -ENOMEM;
}

static int pvrdma_eth_enable_device(struct pvrdma_eth *eth)
{
	struct pvrdma_nic *nic = &eth->nic;
	struct pci_dev *pdev = nic->pdev;
	int err, nqueues;

	err = pci_enable_device(pdev);
	if (err)
		return dev_err_probe(&pdev->dev, err, "cannot enable the device\n");

	err = pvrdma_eth_map_device(nic);
	if (err) {
		dev_err_probe(&pdev->dev, err, "cannot map the device\n");
		goto disable;
	}

	err = pvrdma_nic_reset(nic);
	if (err)
		goto disable;

	/*
	 * Allow DMA only after the reset: the device may have been using another kernel's memory.
	 */
	pci_set_master(pdev);

	nqueues = pvrdma_nic_alloc_vectors(nic, eth->netdev->num_tx_queues);
	if (nqueues < 0) {
		err = dev_err_probe(&pdev->dev, nqueues, "cannot allocate an interrupt\n");
		goto disable;
	}

	eth->max_queues = nqueues;
	return 0;

disable:
	pci_disable_device(pdev);
	return err;
}

static void pvrdma_eth_disable_device(struct pvrdma_eth *eth)
{
	pci_free_irq_vectors(eth->nic.pdev);
	pci_disable_device(eth->nic.pdev);
}

static int pvrdma_eth_register_netdev(struct pvrdma_eth *eth)
{
	struct pvrdma_nic *nic = &eth->nic;
	int err;

	err = pci_save_state(nic->pdev);
	if (err)
		return err;

	err = pvrdma_eth_setup(eth);
	if (err)
		return err;

	err = pvrdma_eth_try_activation(eth);
	if (err)
		return err;

	err = register_netdev(eth->netdev);
	if (err)
		return err;

	dev_info(&nic->pdev->dev,
		 "revision %u, %s, %u queue%s; to use vmxnet3, boot with " KBUILD_MODNAME
		 ".ethernet=0\n",
		 nic->revision, pvrdma_nic_intr_mode(nic), eth->max_queues,
		 eth->max_queues > 1 ? "s" : "");
	return 0;
}

static int pvrdma_eth_create(struct pci_dev *pdev)
{
	u32 nqueues = min_t(u32, num_online_cpus(), PVRDMA_NIC_MAX_QUEUES);
	struct net_device *netdev;
	struct pvrdma_eth *eth;
	int err;

	netdev = devm_alloc_etherdev_mqs(&pdev->dev, sizeof(*eth), nqueues, nqueues);
	if (!netdev)
		return -ENOMEM;

	SET_NETDEV_DEV(netdev, &pdev->dev);
	/*
	 * The in-tree RDMA driver assumes that function 0's drvdata is a netdev, whoever has bound
	 * it.
	 */
	pci_set_drvdata(pdev, netdev);
	eth = netdev_priv(netdev);
	eth->netdev = netdev;
	eth->nic.pdev = pdev;
	spin_lock_init(&eth->nic.lock);

	err = pvrdma_eth_enable_device(eth);
	if (err)
		return err;

	err = pvrdma_eth_register_netdev(eth);
	if (err)
		pvrdma_eth_disable_device(eth);
	return err;
}

static int pvrdma_eth_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	int err;

	/* A plain vmxnet3 NIC has the same id. */
	if (!pvrdma_pair_slot_has_rdma(pdev) || pvrdma_handover_is_pending(pdev))
		return -ENODEV;

	err = pvrdma_eth_create(pdev);
	if (err)
		pvrdma_handover_request(pdev, "the probe failed");
	return err;
}

static struct pvrdma_eth *pvrdma_eth_of(struct pci_dev *pdev)
{
	return netdev_priv(pci_get_drvdata(pdev));
}

static void pvrdma_eth_remove(struct pci_dev *pdev)
{
	struct pvrdma_eth *eth = pvrdma_eth_of(pdev);

	/* Unregistering closes the netdev, after which nothing can queue event_work again. */
	unregister_netdev(eth->netdev);
	cancel_work_sync(&eth->event_work);

	/* Stock vmxnet3 treats the address that it finds in the device as the permanent one. */
	if (is_valid_ether_addr(eth->netdev->perm_addr))
		pvrdma_nic_set_mac(&eth->nic, eth->netdev->perm_addr);
	device_set_wakeup_enable(&pdev->dev, false);
	pvrdma_eth_disable_device(eth);
}

static void pvrdma_eth_pci_stop(struct pci_dev *pdev)
{
	pvrdma_eth_suspend(pvrdma_eth_of(pdev), false);
}

static void pvrdma_eth_pci_restart(struct pci_dev *pdev)
{
	pvrdma_eth_resume(pvrdma_eth_of(pdev));
}

static int pvrdma_eth_pm_suspend(struct device *dev)
{
	pvrdma_eth_suspend(pvrdma_eth_of(to_pci_dev(dev)), true);
	return 0;
}

/* No wake-on-LAN here: the device must not write memory while the hibernation image is made. */
static int pvrdma_eth_pm_freeze(struct device *dev)
{
	pvrdma_eth_pci_stop(to_pci_dev(dev));
	return 0;
}

static int pvrdma_eth_pm_resume(struct device *dev)
{
	return pvrdma_eth_resume(pvrdma_eth_of(to_pci_dev(dev)));
}

static pci_ers_result_t pvrdma_eth_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	pvrdma_eth_pci_stop(pdev);
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t pvrdma_eth_slot_reset(struct pci_dev *pdev)
{
	pci_restore_state(pdev);
	pci_save_state(pdev);
	return PCI_ERS_RESULT_RECOVERED;
}

static const struct pci_error_handlers pvrdma_eth_error_handlers = {
	.error_detected = pvrdma_eth_error_detected,
	.slot_reset = pvrdma_eth_slot_reset,
	.resume = pvrdma_eth_pci_restart,
	.reset_prepare = pvrdma_eth_pci_stop,
	.reset_done = pvrdma_eth_pci_restart,
};

static const struct dev_pm_ops pvrdma_eth_pm_ops = {
	.suspend = pvrdma_eth_pm_suspend,
	.resume = pvrdma_eth_pm_resume,
	.freeze = pvrdma_eth_pm_freeze,
	.thaw = pvrdma_eth_pm_resume,
	.poweroff = pvrdma_eth_pm_suspend,
	.restore = pvrdma_eth_pm_resume,
};

static const struct pci_device_id pvrdma_eth_ids[] = {
	{ PCI_VDEVICE(VMWARE, PCI_DEVICE_ID_VMWARE_VMXNET3) }, {}
};
MODULE_DEVICE_TABLE(pci, pvrdma_eth_ids);
/*
 * The installed softdep makes modprobe load this module before vmxnet3. It names this alias,
 * because the module's own name could also load the in-tree driver.
 */
MODULE_ALIAS(PVRDMA_ETH_DRIVER_NAME);

static struct pci_driver pvrdma_eth_driver = {
	.name = PVRDMA_ETH_DRIVER_NAME,
	.id_table = pvrdma_eth_ids,
	.probe = pvrdma_eth_probe,
	.remove = pvrdma_eth_remove,
	.shutdown = pvrdma_eth_pci_stop,
	.err_handler = &pvrdma_eth_error_handlers,
	.driver.pm = pm_sleep_ptr(&pvrdma_eth_pm_ops),
};

int pvrdma_net_register(void)
{
	int err;

	if (!ethernet)
		return 0;

	err = pvrdma_handover_init();
	if (err)
		return err;

	err = pci_register_driver(&pvrdma_eth_driver);
	if (err)
		pvrdma_handover_exit();
	return err;
}

void pvrdma_net_unregister(void)
{
	if (!ethernet)
		return;

	pvrdma_handover_request_all(&pvrdma_eth_driver);
	pci_unregister_driver(&pvrdma_eth_driver);
	pvrdma_handover_exit();
}
