"""The oldest system: Linux 5.10, libibverbs 33, gcc 10 and DKMS 2.8, with no network."""

import pytest

from harness.cluster import tcp_listening
from harness.disk import booted, logged_in, make_disks
from harness.doctor import Answer
from harness.installation import follow, follow_readme
from harness.perftest import perftest
from harness.storage import Nfs, Nvme, check_fio
from harness.tree import as_user
from harness.workloads import rping

pytestmark = pytest.mark.packages("demo", "test")

DOCTOR_PORT = 18516
# The tests start the NFS server themselves.
NO_NFS_SERVICES = "systemctl --quiet mask nfs-server nfs-client.target rpcbind rpcbind.socket"


@pytest.fixture(scope="module")
def from_clone(debian_11):
    tree = debian_11.fork()
    output = follow_readme(tree) + tree.run("cat /var/lib/dkms/pvrdma/*/5.10*/*/log/make.log")
    assert "warning" not in output and "did not build" not in output, output
    return tree


@pytest.fixture(scope="module")
def from_packages(debian_11):
    tree = debian_11.fork()
    for heading in "Building packages", "Installing packages":
        follow(tree, heading)
    return tree


def test_main_job_storage_and_self_test(debian_11, from_clone, from_packages):
    trees = [tree.staged(NO_NFS_SERVICES) for tree in (from_clone, from_packages)]
    for tree in trees:
        follow(tree, "Locked memory")
    make_disks(trees, "")
    with booted(debian_11, "vmxnet3") as cluster:
        for guest in cluster.guests:
            guest.environment["PATH"] = "/usr/local/bin:/usr/sbin:/usr/bin"
            answer = Answer.parse(guest.attempt(logged_in("pvrdma-doctor --json")))
            assert (answer.facts["module"], answer.adapter["provider"]) == ("ours", "ours")
            assert (answer.facts["kernel"][:5], answer.facts["rdma_core"][:3]) == ("5.10.", "33.")
            assert answer.verdict == (0, [])

        for command in "ib_write_bw", "ib_read_bw", "ib_send_lat -e":
            perftest(cluster, f"{command} -F -n 200").check_sent_once()
        assert rping(cluster).count("ping data") == 3

        for kind in Nfs, Nvme:
            check_fio(cluster, kind(cluster))

        self_test = f"pvrdma-doctor --self-test {{}} {cluster.server.adapter.ipv4}"
        outputs = cluster.run_pair(self_test.format("--listen"), self_test.format("--peer"),
                                   tcp_listening(DOCTOR_PORT))
        assert "The self-test passed" in outputs[1]


def test_removal_leaves_no_file(debian_11, from_clone):
    assert debian_11.differences(from_clone.staged(as_user("sudo make uninstall"))) == set()
