"""perftest, rping and storage on one boot of the usual kernel: "make smoke"."""

import pytest

from harness.doctor import ask
from harness.ethernet import OUR_DRIVER, Ethernet, driver_of
from harness.perftest import perftest
from harness.storage import Nfs, Nvme, check_fio
from harness.workloads import program, rping


@pytest.mark.usefixtures("no_past_faults")
def test_one_module_serves_both_functions(cluster):
    ethernet = Ethernet(cluster.client)
    assert driver_of(cluster.client, ethernet.address) == OUR_DRIVER
    ethernet.run(ethernet.ping_command())
    answer = ask(cluster.client)
    assert (answer.verdict, answer.adapter["provider"]) == ((0, []), "ours")


def test_programs_move_data(cluster):
    for command in "ib_write_bw", "ib_send_lat -e":
        perftest(cluster, f"{command} -F -n 200").check_sent_once()
    assert rping(cluster).count("ping data") == 3
    assert program(cluster, "compare_bytes")[1] == "60 transfers compared\n"


@pytest.mark.parametrize("kind", [Nfs, Nvme])
def test_storage_moves_data(cluster, kind):
    check_fio(cluster, kind(cluster))


def test_unloading_leaves_nothing(cluster):
    cluster.unload()
    for guest in cluster.guests:
        assert not any(cluster.status(guest)["objects"].values())
