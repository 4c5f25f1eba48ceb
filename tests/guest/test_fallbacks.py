"""A device that gives odd answers works with our driver wherever it would with the in-tree one."""

import re

import pytest

from harness import device
from harness.stack import OURS, Stack
from harness.storage import Nfs, check_fio
from harness.wait import wait_for
from harness.workloads import cost_of

# The device's codes.
MTU_512, MTU_2048, NO_SUCH_MTU = 2, 4, 9
NO_SUCH_STATE = 77
COMP_SWAP, FETCH_ADD = 1, 2

# In the responses to QUERY_PORT and QUERY_QP.
ACTIVE_MTU_OFFSET = 24
QP_STATE_OFFSET = 16

ZEROS = {
    "port.max_mtu": 0,
    "port.active_mtu": 0,
    "port.pkey_tbl_len": 0,
    "max_ah": 0,
    "max_mr_size": 0,
    "max_fast_reg_page_list_len": 0,
}
SMALL_MTU = {"port.max_mtu": MTU_2048, "port.active_mtu": MTU_2048}
STOCK_PROVIDER = Stack("ours", "stock")


def attributes(guest):
    """The first word of each value that ibv_devinfo shows."""
    return dict(re.findall(r"(\w+):\s+(\S+)", guest.run("ibv_devinfo -v")))


def probe(unloaded, settings):
    guest = unloaded.client
    unloaded.model.configure(guest.adapter, **settings)
    guest.run("modprobe vmw_pvrdma")
    assert guest.run("ls /sys/class/infiniband"), "the device was refused"
    return guest


@pytest.mark.parametrize(
    "settings, expected",
    [
        ({"port.active_mtu": 0}, {"active_mtu": "1024", "max_mtu": "4096"}),
        (
            {"port.active_mtu": NO_SUCH_MTU, "port.max_mtu": NO_SUCH_MTU},
            {"active_mtu": "1024", "max_mtu": "1024"},
        ),
        (
            {"port.active_mtu": MTU_2048, "port.max_mtu": MTU_512},
            {"active_mtu": "2048", "max_mtu": "2048"},
        ),
        ({"port.gid_tbl_len": 4}, {"gid_tbl_len": "4"}),
        ({"atomic_ops": COMP_SWAP}, {"atomic_cap": "ATOMIC_HCA"}),
        ({"atomic_ops": FETCH_ADD}, {"atomic_cap": "ATOMIC_HCA"}),
    ],
    ids=["no_mtu", "invalid_mtus", "low_max_mtu", "few_gids", "only_swap", "only_add"],
)
def test_attributes(unloaded, settings, expected):
    shown = attributes(probe(unloaded, settings))
    assert {name: shown[name] for name in expected} == expected


def test_a_refused_query_gives_the_default_pkey(unloaded):
    guest = unloaded.client
    with unloaded.model.injected(guest.adapter, "refuse", on="query_pkey", count=0):
        guest.run("modprobe vmw_pvrdma")
        assert guest.run(f"cat {device.IBDEV}/ports/1/pkeys/*") == "0xffff\n"


def test_a_limit_of_no_regions_is_left_to_the_device(unloaded):
    """The model means what it says, so the RDMA core gets no region for its own PD either."""
    guest = probe(unloaded, {"max_mr": 0})
    with cost_of(unloaded, guest) as cost:
        assert guest.run("create_each") == "create_mr EREMOTEIO\n"
    assert cost.commands["create_mr"] == 1
    guest.console.expect("infiniband vmw_pvrdma")


@pytest.mark.parametrize("stack", [Stack(device=ZEROS)], ids=["zeros"])
def test_storage_works_on_a_device_that_reports_zeros(cluster):
    check_fio(cluster, Nfs(cluster))


def test_the_last_valid_mtu_stands(cluster):
    guest = cluster.client
    faults = cluster.status(guest)["faults"]
    order = {"on": "query_port", "offset": ACTIVE_MTU_OFFSET, "value": 0, "count": 0}

    def has_asked_again():
        assert attributes(guest)["active_mtu"] == "4096"
        return cluster.status(guest)["faults"] > faults

    with cluster.model.injected(guest.adapter, "patch_reply", **order):
        wait_for("a query of the port", has_asked_again)


@pytest.mark.parametrize("stack", [Stack(device=SMALL_MTU)], ids=["mtu2048"])
def test_the_device_judges_path_mtus_and_read_depths(cluster):
    guest = cluster.client
    with cluster.model.tracing(guest.adapter) as trace:
        guest.run("odd_answers beyond_limits")
    modifies = [record for record in trace if record.get("name") == "modify_qp"]

    def errors_for(attribute, value):
        return [bool(each["error"]) for each in modifies if each["request"].get(attribute) == value]

    assert errors_for("max_dest_rd_atomic", 17) == errors_for("max_rd_atomic", 17) == [True]
    assert errors_for("path_mtu", MTU_2048 + 1) == [False]


def test_an_impossible_qp_state_gives_the_known_one(cluster):
    order = {"on": "query_qp", "offset": QP_STATE_OFFSET, "value": NO_SUCH_STATE}
    with cluster.model.injected(cluster.client.adapter, "patch_reply", **order):
        cluster.client.run("odd_answers query_state")


@pytest.mark.parametrize("stack", [OURS, STOCK_PROVIDER])
def test_a_qp_handle_may_exceed_max_qp(cluster):
    """Both providers keep their QPs in a table by handle."""
    with cluster.model.injected(cluster.client.adapter, "bad_handle", on="create_qp", value=0xFFFE):
        cluster.client.run("odd_answers create_qp")
