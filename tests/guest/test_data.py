"""Every byte arrives where it should, and no other changes."""

import pytest

from harness.stack import PAIRINGS
from harness.workloads import cost_of, program


@pytest.mark.parametrize("stack", PAIRINGS)
def test_unaligned_scattered_buffers(cluster):
    with cost_of(cluster, cluster.client) as cost:
        outputs = program(cluster, "compare_bytes")
    assert outputs == ("60 transfers compared\n",) * 2
    assert cost.messages == 60
