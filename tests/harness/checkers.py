"""The debug kernel's fault injection, and what its checkers know of leaks."""

import re

from harness.guest import Guest

IN_DEBUGFS = "cd /sys/kernel/debug; [ -d failslab ] || { mount -t debugfs debugfs $PWD; cd $PWD; }"

FAIL_ALLOCATIONS = f"""
{IN_DEBUGFS}
for kind in failslab fail_page_alloc; do
    echo 0 >$kind/verbose; echo N >$kind/ignore-gfp-wait
done
echo 0 >fail_page_alloc/min-order
"""

# An object counts as leaked once it is five seconds old and two scans have missed it.
FIND_LEAKS = f"{IN_DEBUGFS}; sleep 5; echo scan >kmemleak; echo scan >kmemleak; cat kmemleak"

# Failed allocations show two faults of Linux 6.12 itself. The handler of UVERBS_METHOD_GET_CONTEXT
# keeps its reference to the task, and unregister_irq_proc() removes entries that were never made.
LEAKED_TASK = "copy_process|prepare_exec_creds"
MISSING_IRQ_ENTRY = r"WARNING: .* remove_proc_entry"


def leaks(guest: Guest) -> list[str]:
    objects = guest.run(FIND_LEAKS).split("unreferenced object")[1:]
    return [each for each in objects if not re.search(LEAKED_TASK, each)]


def dma_mappings(guest: Guest, address: str) -> list[str]:
    """A line for each mapping and coherent block of the PCI function at that address."""
    report = guest.run(f"{IN_DEBUGFS}; cat dma-api/disabled dma-api/dump").splitlines()
    assert report[0] == "N", "DMA debugging has turned itself off"
    return [line for line in report if f" {address} " in line]
