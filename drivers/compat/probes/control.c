// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <linux/pci.h>

void probe(struct pci_dev *pdev)
{
#ifdef PROBE_MUST_FAIL
	pci_no_such_function(pdev);
#endif
	pci_set_master(pdev);
}
