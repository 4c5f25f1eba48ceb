"""Guests that systemd boots from disks: one installed from a clone, and one from packages."""

import shlex
from contextlib import closing

from harness.cluster import RDMA_CM_LISTENING, tcp_listening
from harness.disk import INTERFACE, DiskCluster
from harness.doctor import Answer
from harness.manual import documented
from harness.workloads import PERFTEST_PORT

DOCTOR_PORT = 18516
PAIRED_SECTIONS = {
    "Bandwidth": (tcp_listening(PERFTEST_PORT), "BW average"),
    "Connections": (RDMA_CM_LISTENING, "ping data"),
    "The self-test between guests": (tcp_listening(DOCTOR_PORT), "The self-test passed"),
}


def logged_in(script):
    return f"runuser --login user -c {shlex.quote(f'set -e; {script}')}"


def check_interface(cluster, driver):
    for guest in cluster.guests:
        facts = guest.run(f"cd /sys/class/net/{INTERFACE}; cat address; readlink device/driver")
        mac, link = facts.split()
        assert (mac, link.split("/")[-1]) == (guest.adapter.mac, driver)
    cluster.client.run(f"ping -c 1 -w 20 {cluster.server.adapter.ipv4}")


def test_after_installing(from_clone, second_kernel):
    with closing(DiskCluster([from_clone, second_kernel])) as cluster:
        check_interface(cluster, "vmw_pvrdma_eth")
        for section, (ready, expected) in PAIRED_SECTIONS.items():
            server, client = map(logged_in, documented("verify.md", section))
            assert expected in cluster.run_pair(server, client, ready)[1]

        for guest in cluster.guests:
            answer = Answer.parse(guest.attempt(logged_in("pvrdma-doctor --json")))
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


def test_after_removing(uninstalled, purged):
    with closing(DiskCluster([uninstalled, purged])) as cluster:
        check_interface(cluster, "vmxnet3")
        assert not any("vmw_pvrdma" in modules for modules in cluster.run_on_both("lsmod"))
        for drivers in cluster.run_on_both("grep -rh pvrdma /etc/libibverbs.d"):
            assert drivers == "driver vmw_pvrdma\n"
