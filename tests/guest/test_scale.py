"""Many objects, and the edge of a limit."""

import pytest

from harness.stack import Stack

pytestmark = pytest.mark.topology(memory_mib=2048)


@pytest.mark.parametrize("kind, count", [("qps", 10000), ("cqs", 4000), ("mib", 1024)])
def test_memory_grows_linearly(cluster, kind, count):
    tenth, whole = (cluster.client.run(f"scale {kind} {n}", 300) for n in (count // 10, count))
    print(f"seconds and bytes: {tenth.strip()} for a tenth, {whole.strip()} for all")
    assert int(tenth.split()[1]) < int(whole.split()[1]) <= 10.1 * int(tenth.split()[1])


@pytest.mark.parametrize("stack", [Stack(device={"max_cq": 20})])
def test_one_past_a_limit_is_exhaustion(cluster):
    """A quarter of so small a limit is kept for the kernel."""
    kernel_cqs = cluster.status(cluster.client)["objects"]["cq"]
    assert cluster.client.run("scale limit") == f"{15 - kernel_cqs} ENOMEM\n"
    assert "no new CQ: the device's limit is 20" in cluster.client.run("dmesg | tail")
