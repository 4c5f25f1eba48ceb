"""Each released provider runs on today's driver, and today's provider on each released driver."""

import subprocess

import pytest

from harness import device
from harness.paths import BUILD, CHECKOUT
from harness.releases import RELEASES
from harness.stack import OURS
from harness.workloads import program

pytestmark = [pytest.mark.packages("history"), pytest.mark.parametrize("release", RELEASES)]


def build(release, goal):
    """Under build/, which the guests can see."""
    tree = BUILD / "releases" / release
    script = f"""
        mkdir -p {tree}
        git -c safe.directory='*' archive {release} | tar -xC {tree}
        MAKEFLAGS= make -C {tree} {goal}"""
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=CHECKOUT, check=True)
    return tree


def check_traffic_flows_and_is_counted(cluster):
    assert program(cluster, "compare_bytes")[1] == "60 transfers compared\n"
    before = device.counter(cluster.client, "tx_messages")
    assert program(cluster, "unpolled_burst")[0] == "101 writes arrived\n"
    assert device.counter(cluster.client, "tx_messages") - before == 101


def test_released_provider(cluster, release):
    provider = build(release, "provider RDMA_CORE=/usr/src/rdma-core") / "build/libpvrdma"
    for guest in cluster.guests:
        guest.environment["RDMAV_DRIVERS"] = str(provider)
    assert str(provider) in cluster.client.run("which_provider")
    check_traffic_flows_and_is_counted(cluster)


def test_released_driver(unloaded, release):
    kernel = unloaded.client.machine.kernel.release
    module = build(release, f"modules KDIR=/lib/modules/{kernel}/build") / "vmw_pvrdma.ko"
    unloaded.run_on_both(f"ln -sf {module} /lib/modules/{kernel}/updates/; {OURS.load_command()}")
    unloaded.links_up()
    assert "backstop" not in unloaded.client.run(f"ls {device.IBDEV}/ports/1/hw_counters")
    check_traffic_flows_and_is_counted(unloaded)
