"""A fault hits each command of a storage client's reconnect in turn, and fio sees no error.

Of a run of like commands, such as those that make a pool of regions, it hits only the first, the
middle and the last, unless --effort is above 1.
"""

import pytest

from guest.reconnect import FAULTS, reconnecting, thinned
from harness import device
from harness.storage import Nfs, Nvme


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", [Nfs, Nvme])
def test_a_fault_at_each_command(cluster, kind, fault, effort, record_property):
    with reconnecting(cluster, kind(cluster)) as reconnector:
        steps = reconnector.rehearse()
        if effort == 1:
            steps = list(thinned(steps))
        assert {"destroy_qp", "create_qp", "modify_qp", "create_mr"} <= {s.command for s in steps}
        for step in steps:
            reconnector.reconnect_with(fault, step)
            if fault == "reset":
                # Or each step would soon wait a minute for the restart.
                cluster.client.run(f"sleep {device.BACK_OFF_HALVING_S}")
    if fault == "reset":
        # A device that dies as a QP is closed refuses to stop it before its event is handled.
        cluster.client.console.allow("it would not stop a kernel QP")
    record_property("commands hit", len(steps))
