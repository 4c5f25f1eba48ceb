"""An address gets its GID, whatever the device was doing when it was added."""

from contextlib import contextmanager

import pytest

from harness import device
from harness.ethernet import Ethernet
from harness.wait import wait_for

pytestmark = pytest.mark.prefers_debug_kernel


@contextmanager
def new_addresses(cluster):
    """Yields a function that adds one, of which the device refuses the first.

    Each must have a GID in the end, and on the device too.
    """
    guest = cluster.client
    hosts = []
    ngids = cluster.status(guest)["objects"]["gid"]

    def add_address():
        hosts.append(len(hosts) + 1)
        Ethernet(guest).run(f"ip address add 198.51.100.{hosts[-1]}/32 dev $dev")

    yield add_address
    guest.console.expect("GID add failed")
    guest.console.expect("unable to add gid .*:c633:6401")
    for host in hosts:
        guest.wait_until(f"grep -s ffff:c633:64{host:02x} {device.IBDEV}/ports/1/gids/?")
    wait_for("the binds", lambda: cluster.status(guest)["objects"]["gid"] == ngids + len(hosts))
    Ethernet(guest).run("ip address flush dev $dev to 198.51.100.0/24")


def test_a_refused_gid_is_bound_later(cluster):
    guest = cluster.client
    resets = cluster.status(guest)["resets"]
    cluster.model.inject(guest.adapter, "refuse", on="create_bind")
    with new_addresses(cluster) as add_address:
        add_address()
    assert cluster.status(guest)["resets"] == resets


def test_addresses_added_to_a_dying_and_to_a_halted_device(cluster):
    guest = cluster.client
    with new_addresses(cluster) as add_address, device.recovering(cluster, guest):
        with cluster.model.injected(guest.adapter, "refuse_activate", count=0):
            cluster.model.inject(guest.adapter, "refuse", on="create_bind", fatal=True)
            add_address()
            guest.console.expect("it refused ACTIVATE")
            add_address()
    guest.console.allow("it refused ACTIVATE")
    guest.console.expect("it reported a fatal error")
