"""Guests that systemd boots from disks: one installed from a clone, and one from packages."""

import pytest

from harness.cluster import RDMA_CM_LISTENING, tcp_listening
from harness.disk import booted, logged_in, make_disks
from harness.doctor import Answer
from harness.installation import DRIVER_FILE
from harness.manual import documented
from harness.perftest import perftest_pair
from harness.workloads import UCX_PORT

pytestmark = pytest.mark.packages("demo", "test")

DOCTOR_PORT = 18516
PAIRED_SECTIONS = {
    "Connections": (RDMA_CM_LISTENING, "ping data"),
    "The self-test between guests": (tcp_listening(DOCTOR_PORT), "The self-test passed"),
}

ADD_UCX = """
apt install ucx-utils
mkdir /srv/sid; cp /srv/archive/sid/*.deb /srv/sid; rm /srv/sid/*-dev_*
dpkg --purge libibverbs-dev libnl-3-dev libnl-route-3-dev
"""


@pytest.fixture(scope="module")
def installed_guests(clean, from_clone, second_kernel):
    make_disks([tree.staged(ADD_UCX) for tree in (from_clone, second_kernel)])
    with booted(clean, "vmw_pvrdma_eth") as cluster:
        yield cluster


def ask_doctor(guest):
    return Answer.parse(guest.attempt(logged_in("pvrdma-doctor --json")))


def test_after_installing(installed_guests):
    cluster = installed_guests
    server, client = map(logged_in, documented("verify.md", "Bandwidth"))
    assert "BW average" in perftest_pair(cluster, server, client).report
    for section, (ready, expected) in PAIRED_SECTIONS.items():
        server, client = map(logged_in, documented("verify.md", section))
        assert expected in cluster.run_pair(server, client, ready)[1]

    for guest in cluster.guests:
        answer = ask_doctor(guest)
        assert answer.verdict == (0, ["memlock-low"])
        assert (answer.facts["module"], answer.adapter["provider"]) == ("ours", "ours")
    # Only our provider counts what it sends.
    assert answer.adapter["counters"]["tx_bytes"] >= 100 * 65536
    assert "-cloud-" in answer.facts["kernel"]

    for page, section, expected in [
        ("verify.md", "One guest", "state ACTIVE"),
        ("verify.md", "The self-test", "The self-test passed"),
        ("troubleshooting.md", "Looking closer", "device version 20"),
    ]:
        output = cluster.server.run(logged_in(*documented(page, section)))
        print(output)
        assert expected in output


def test_upgrading_libibverbs_leaves_ours_serving_and_ucx_starting(installed_guests):
    cluster = installed_guests
    before = ask_doctor(cluster.client).facts["rdma_core"]
    cluster.run_on_both("PATH=/usr/sbin:/usr/bin dpkg --install /srv/sid/*.deb", timeout=600)
    for answer in map(ask_doctor, cluster.guests):
        assert answer.facts["rdma_core"] != before and answer.adapter["provider"] == "ours"

    # Without a terminal it takes itself for part of an MPI job.
    server, client = [f"{each} </dev/tty1" for each in documented("using.md", "UCX")]
    sent = ask_doctor(cluster.client).adapter["counters"]["tx_messages"]
    assert "Final:" in cluster.run_pair(server, client, tcp_listening(UCX_PORT))[1]
    assert ask_doctor(cluster.client).adapter["counters"]["tx_messages"] >= sent + 10000


def test_systemd_runs_the_check_for_an_installation_from_a_clone(installed_guests):
    guest = installed_guests.server
    guest.run("/usr/lib/pvrdma/enable-provider --undo")
    assert ask_doctor(guest).adapter["provider"] == "stock"
    guest.run("ldconfig")
    guest.wait_until(f"grep -x 'driver pvrdma' {DRIVER_FILE}")
    assert ask_doctor(guest).adapter["provider"] == "ours"
