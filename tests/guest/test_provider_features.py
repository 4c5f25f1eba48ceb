"""What the provider adds, on our driver and on the in-tree one. See docs/provider.md."""

import json

import pytest

from harness.cluster import RDMA_CM_LISTENING
from harness.ethernet import Ethernet
from harness.manual import as_root
from harness.stack import AWKWARD, OURS, Stack
from harness.wait import PATIENCE
from harness.workloads import cost_of, growth, program, rping

ON_IN_TREE_DRIVER = Stack("in-tree", "ours")
BOTH_DRIVERS = [OURS, ON_IN_TREE_DRIVER]


@pytest.mark.parametrize("stack", [*BOTH_DRIVERS, pytest.param(AWKWARD, id="awkward")])
@pytest.mark.parametrize(
    "feature",
    [
        "deep_receive_queue",
        "deep_srq",
        "deep_drain",
        "deep_solicited",
        "inline_data",
        "short_poll",
        "whole_batches",
        "thread_domain",
        "cq_resize",
        "srq_limit",
        "truthful_queries",
    ],
)
def test_queues(cluster, stack, feature):
    cluster.client.run(f"queue_features {feature}")
    if (stack.driver, feature) == ("in-tree", "deep_srq"):
        cluster.client.console.expect("shared receive queue size invalid")  # its word for a limit


@pytest.mark.parametrize("stack", BOTH_DRIVERS)
@pytest.mark.parametrize("feature", ["relaxed_ordering", "huge_pages", "reregistration", "fork"])
def test_memory(cluster, feature):
    cluster.client.run(f"echo 4 >/proc/sys/vm/nr_hugepages; memory_features {feature}")


@pytest.mark.parametrize("stack, suffix", [(OURS, ""), (ON_IN_TREE_DRIVER, "_refused")])
@pytest.mark.parametrize("feature", ["iova", "dmabuf"])
def test_memory_that_needs_our_driver(cluster, feature, suffix):
    cluster.client.run(f"memory_features {feature}{suffix}")


def test_a_qp_does_without_inline_data_beyond_the_memlock_limit(cluster):
    cluster.client.run("queue_features inline_beyond_memlock")


@pytest.mark.parametrize("stack", [*BOTH_DRIVERS, Stack(device={"completions": "held"})])
def test_an_srq_takes_new_receives_before_a_poll(cluster):
    cluster.client.run("queue_features srq_refill")


@pytest.mark.parametrize("stack", [AWKWARD], ids=["awkward"])
def test_a_datagram_arrives_in_memory_that_is_unmapped(cluster):
    cluster.client.run("memory_features unmapped")


def test_fork_with_libibverbs_guarding_pages(cluster):
    cluster.client.run("RDMAV_FORK_SAFE=1 memory_features fork")


@pytest.mark.parametrize("stack", [*BOTH_DRIVERS, pytest.param(AWKWARD, id="awkward")])
def test_datagrams_reach_any_unicast_gid(cluster):
    for output in program(cluster, "datagram_echo"):
        assert output.split() == ["ipv4", "link-local", "global"]


def test_datagrams_on_a_vlan(cluster):
    cluster.mark_disturbed()
    for guest in cluster.guests:
        Ethernet(guest).run("ip address flush dev $dev scope global; "
                            "ip link add link $dev name tagged up type vlan id 7")
        guest.run(f"ip address add {guest.adapter.ipv4}/28 dev tagged; "
                  f"ip address add {guest.adapter.ipv6}/64 dev tagged nodad")
        guest.wait_until("[ $(cat /sys/class/infiniband/*/ports/1/gid_attrs/ndevs/? 2>&1 | "
                         "grep -c ^tagged) -ge 2 ]")
    for output in program(cluster, "datagram_echo"):
        assert output.split() == ["ipv4", "link-local", "global"]


@pytest.mark.parametrize("stack", BOTH_DRIVERS)
def test_an_address_handle_costs_no_exit(cluster):
    with cost_of(cluster, cluster.client) as without:
        cluster.client.run("routed_send ud 0 0 64 0")
    with cost_of(cluster, cluster.client) as with_handles:
        cluster.client.run("routed_send ud 0 0 64 20")
    assert with_handles.exits == without.exits


@pytest.mark.parametrize("stack", BOTH_DRIVERS)
@pytest.mark.parametrize("qp_type, fields", [("rc", (106, 0xABCDE, 9)), ("ud", (211, 0x54321, 7))])
def test_the_route_reaches_the_device(cluster, qp_type, fields):
    # For a connected QP, the RDMA core replaces the hop limit with the IP route's.
    cluster.client.run(
        f"""
        ttl=/proc/sys/net/ipv4/ip_default_ttl
        trap "echo $(cat $ttl) >$ttl" EXIT
        echo 9 >$ttl
        routed_send {qp_type} {" ".join(map(str, fields))} 0
        """
    )
    route = cluster.status(cluster.client)["last_route"]
    assert (route["traffic_class"], route["flow_label"], route["hop_limit"]) == fields


@pytest.mark.parametrize("stack", BOTH_DRIVERS)
def test_type_of_service_reaches_the_device(cluster):
    client = f"ucmatose -t 104 -s {cluster.server.adapter.ipv4}"
    cluster.run_pair("ucmatose", client, RDMA_CM_LISTENING)
    for guest in cluster.guests:
        assert cluster.status(guest)["last_route"]["traffic_class"] == 104


def test_default_type_of_service_reaches_the_device(cluster):
    cluster.mark_disturbed()
    cluster.client.run("mount -t configfs configfs /sys/kernel/config")
    cluster.client.run(*as_root("using.md", "Lossless networks"))
    rping(cluster)
    cluster.client.run("rmdir /sys/kernel/config/rdma_cm/*; umount /sys/kernel/config")
    assert cluster.status(cluster.client)["last_route"]["traffic_class"] == 106


def read_counters(guest):
    # The RDMA core would serve a reading for another 10 ms.
    command = "sleep 0.02; rdma -j statistic show link $(ls /sys/class/infiniband)/1"
    counters = json.loads(guest.run(command))[0]
    return {name: value for name, value in counters.items() if isinstance(value, int)}


def test_traffic_is_counted(cluster):
    before = read_counters(cluster.client)
    with cost_of(cluster, cluster.client) as cost:
        cluster.client.run("queue_features counted_traffic")
    counted = growth(before, read_counters(cluster.client))
    assert {name: count for name, count in counted.items() if count} == {
        "tx_messages": 10,
        "tx_bytes": 40,
        "rx_messages": 10,
        "rx_bytes": 40,
        "flush_errors": 6,
        "doorbells": cost.exits["total"] - cost.exits["register"],
        "commands": sum(cost.commands.values()),
    }


@pytest.mark.topology(cpus=2)
@pytest.mark.parametrize("stack", [OURS, AWKWARD], ids=["plain", "awkward"])
def test_eight_threads(cluster):
    assert cluster.client.run("eight_threads", 5 * PATIENCE) == "15360 completions\n"


def test_more_queues_than_one_page_has_counters_for(cluster):
    nqps, word = 20, 8
    before = read_counters(cluster.client)
    with cost_of(cluster, cluster.client) as cost:
        cluster.client.run(f"send_on_each {nqps}")
    counted = growth(before, read_counters(cluster.client))
    assert counted["tx_messages"] == counted["rx_messages"] == nqps
    assert counted["tx_bytes"] == counted["rx_bytes"] == nqps * word
    assert counted["doorbells"] == cost.exits["total"] - cost.exits["register"] == 2 * nqps
