"""RDMA from other network namespaces, as containers have, and what the doctor says of it."""

import ipaddress
import json
import re

import pytest

from harness.cluster import RDMA_CM_LISTENING, tcp_listening
from harness.doctor import ask
from harness.perftest import PERFTEST_PORT, first_well_timed
from harness.stack import IN_TREE, OURS, Stack

pytestmark = pytest.mark.usefixtures("no_past_faults")

DOCTOR_PORT = 18516
KINDS = {"macvlan": "macvlan mode bridge", "ipvlan": "ipvlan mode l2"}

IN_POD = "ip netns exec pod"
WITH_GUESTS_SYSFS = "nsenter --net=/run/netns/pod"
READY = (0, [])


@pytest.fixture
def pods(cluster):
    """Each guest has the empty namespaces "pod" and "other"."""
    cluster.run_on_both("""for name in pod other; do
        ip netns add $name
        ip netns exec $name sh -c 'echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad'
        ip -n $name link set lo up
    done""")
    yield cluster
    cluster.run_on_both("ip -all netns delete")


def nic_of(guest, adapter=0):
    function = guest.adapters[adapter].pci_address(0)
    return guest.run(f"ls /sys/bus/pci/devices/{function}/net").strip()


def await_gid(guest, address):
    ip = ipaddress.ip_interface(address).ip
    groups = re.findall("....", ip.packed.hex())
    gid = ":".join(groups if ip.version == 6 else ["ffff", *groups])
    guest.wait_until(f"grep -s {gid} /sys/class/infiniband/*/ports/1/gids/*")


def add_link(guest, address, kind="macvlan", pod="pod", name="net1", lower=None, index=""):
    guest.run(f"""
        ip link add link {lower or nic_of(guest)} name new type {KINDS[kind]}
        ip link set new netns {pod} {index}
        ip -n {pod} link set new name {name} up
        ip -n {pod} address add {address} dev {name}""")
    if not lower:
        await_gid(guest, address)


def choice(answer):
    return answer.verdict, answer.adapter["gid_interface"], answer.adapter["address"]


def counters(guest):
    return json.loads(guest.run(f"{IN_POD} rdma -j statistic show"))[0]


def check_self_test(answer):
    assert (answer.status, answer.trials("FAILED"), answer.trials("not tried")) == (0, {}, {})


@pytest.mark.parametrize("kind", KINDS)
def test_rping_between_pods(pods, kind):
    add_link(pods.server, "198.51.100.1/24", kind)
    add_link(pods.client, "198.51.100.2/24", kind)
    before = counters(pods.server)["tx_bytes"]
    options = "-a 198.51.100.1 -V -C 5 -S 60000"
    pods.run_pair(f"{IN_POD} rping -s {options}", f"{IN_POD} rping -c {options}", RDMA_CM_LISTENING)
    # The server reads each ping, and writes it back.
    assert counters(pods.server)["tx_bytes"] - before >= 2 * 5 * 60000


@pytest.mark.parametrize("kind", KINDS)
def test_doctor_in_a_pod(pods, kind):
    guest = pods.client
    add_link(guest, "198.51.100.2/24", kind)
    guest.run("ip -n pod link set net1 mtu 1400")
    for entering in IN_POD, WITH_GUESTS_SYSFS:
        answer = ask(guest, "--self-test", entering)
        adapter = answer.adapter
        assert choice(answer) == (READY, "net1", "198.51.100.2") and answer.facts["ready"]
        assert (adapter["interface"], adapter["ethernet_mtu"]) == ("net1", 1400)
        assert adapter["device_version"] == 20
        check_self_test(answer)

    sent = counters(guest)["tx_bytes"]
    assert ask(guest, prefix=IN_POD).adapter["counters"]["tx_bytes"] == sent > 0
    screen = guest.run(f"{IN_POD} pvrdma-doctor")
    print(screen)
    assert f"index {adapter['gid_index']} (198.51.100.2 on net1)" in screen
    assert "RDMA is ready" in screen and re.search("Traffic +sent [1-9]", screen)
    assert choice(ask(guest)) == (READY, nic_of(guest), guest.adapter.ipv4)


@pytest.mark.parametrize("address", ["198.51.100.{}/24", "2001:db8:99::{}/64"])
def test_doctors_commands_and_self_test_between_pods(pods, address):
    add_link(pods.server, address.format(1))
    add_link(pods.client, address.format(2))
    server = address.format(1).split("/")[0]
    here, there = re.findall("ib_write_bw .*", pods.server.run(f"{IN_POD} pvrdma-doctor"))
    assert there.endswith(server)
    first_well_timed(lambda: pods.run_pair(f"{IN_POD} {here} -n 20", f"{IN_POD} {there} -n 20",
                                           f"{IN_POD} {tcp_listening(PERFTEST_PORT)}"))

    pods.server.start(f"{IN_POD} pvrdma-doctor --self-test --listen {server}")
    pods.server.wait_until(f"{IN_POD} {tcp_listening(DOCTOR_PORT)}")
    check_self_test(ask(pods.client, f"--self-test --peer {server}", IN_POD))
    check_self_test(ask(pods.client, "--self-test", IN_POD))


def test_names_indices_and_addresses_of_other_namespaces_do_not_mislead(pods):
    guest = pods.client
    nic = nic_of(guest)
    index = f"index {int(guest.run(f'cat /sys/class/net/{nic}/ifindex'))}"
    add_link(guest, "198.51.100.3/24", pod="other", name=nic, index=index)
    add_link(guest, "198.51.100.2/24", name=nic, index=index)
    for entering in IN_POD, WITH_GUESTS_SYSFS:
        assert choice(ask(guest, prefix=entering)) == (READY, nic, "198.51.100.2")

    # Two pods have one address, as they may on different VLANs.
    first = ask(guest, prefix=IN_POD).adapter["gid_index"]
    guest.run(f"ip -n other link delete {nic}")
    add_link(guest, "198.51.100.2/24", pod="other", name=nic, index="index 9999")
    guest.wait_until("[ $(cat /sys/class/infiniband/*/ports/1/gids/* | grep -c c633:6402) = 2 ]")
    assert ask(guest, prefix=IN_POD).adapter["gid_index"] == first
    assert ask(guest, prefix="ip netns exec other").adapter["gid_index"] not in (first, None)

    # An interface that is not on the adapter, with the NIC's name, index and address.
    guest.run(f"""ip -n pod link delete {nic}
        ip -n pod link add {nic} {index} up type dummy
        ip -n pod address add {guest.adapter.ipv4}/28 dev {nic}""")
    assert choice(ask(guest, prefix=IN_POD)) == ((1, ["no-interface"]), None, None)

    # A pod's address is none of the guest's.
    pods.mark_disturbed()
    guest.run(f"ip address flush dev {nic} scope global")
    assert ask(guest).verdict == (1, ["no-address"])


def test_pods_that_cannot_use_it(pods):
    guest = pods.client
    nic = nic_of(guest)

    def fix(finding):
        answers = [ask(guest, "--self-test", entering) for entering in (IN_POD, WITH_GUESTS_SYSFS)]
        assert [answer.verdict for answer in answers] == [(1, [finding])] * 2
        return answers[0].fixes[finding]

    assert "macvlan or ipvlan" in fix("no-interface")
    assert "ib_write_bw" not in guest.attempt(f"{IN_POD} pvrdma-doctor").output
    guest.run("ip link add outer up type veth peer name eth0 netns pod; ip -n pod link set eth0 up")
    guest.run("ip -n pod address add 203.0.113.2/24 dev eth0")
    assert "veth" in fix("no-interface")
    add_link(guest, "203.0.113.3/24", name="net0", lower="outer")
    fix("no-interface")
    guest.run("ip link delete outer")

    add_link(guest, "198.51.100.2/24")
    guest.run("ip -n pod link set net1 down")
    assert fix("interface-down") == "sudo ip link set net1 up"
    guest.run("ip -n pod address flush dev net1; ip -n pod link set net1 up")
    assert ask(guest, prefix=IN_POD).fixes["no-address"].endswith('dev net1"')
    pods.mark_disturbed()
    guest.run(f"ip link set {nic} down")
    guest.wait_until("ip -n pod link show net1 | grep NO-CARRIER")
    assert "below it" in fix("no-carrier")


@pytest.mark.parametrize("stack", [Stack(device={"port.gid_tbl_len": 4})])
def test_full_gid_table(pods):
    guest = pods.client
    add_link(guest, "198.51.100.2/24", lower=nic_of(guest))
    guest.console.expect("unable to add gid")
    pods.mark_disturbed()
    assert "remove some" in ask(guest, prefix=IN_POD).fixes["no-gid"]


@pytest.mark.parametrize("upper", ["link {nic} type vlan id 100", "type bond", "type bridge"])
def test_address_only_above_the_nic(cluster, upper):
    guest = cluster.client
    nic = nic_of(guest)
    cluster.mark_disturbed()
    guest.run(f"ip address flush dev {nic} scope global; ip link add top {upper.format(nic=nic)}")
    if "vlan" not in upper:
        guest.run(f"ip link set {nic} down; ip link set {nic} master top; ip link set {nic} up")
    guest.run("ip link set top up")
    guest.wait_until("grep 1 /sys/class/net/top/carrier && rdma link | grep ACTIVE")
    guest.wait_until("grep -s top /sys/class/infiniband/*/ports/1/gid_attrs/ndevs/? | grep .")
    needs_address = nic if "vlan" in upper else "top"
    assert ask(guest).fixes["no-address"].endswith(f'dev {needs_address}"')

    guest.run("ip address add 198.51.100.2/24 dev top")
    await_gid(guest, "198.51.100.2")
    answer = ask(guest, "--self-test")
    assert choice(answer) == (READY, "top", "198.51.100.2")
    assert answer.adapter["interface"] == nic
    check_self_test(answer)
    guest.run("ip link delete top")


def test_holders_outside_a_pid_namespace_are_not_taken_for_the_kernel(cluster):
    guest = cluster.server
    guest.start("exec ibv_rc_pingpong -g 0")
    guest.wait_until(tcp_listening(PERFTEST_PORT))
    screen = guest.run("unshare --pid --fork --mount-proc pvrdma-doctor")
    assert "programs not visible here: 1 QP" in screen and screen.count("(kernel)") == 1


def test_sandbox_without_netlink(cluster):
    guest = cluster.client
    answer = ask(guest, prefix="without_netlink")
    assert choice(answer) == (READY, nic_of(guest), guest.adapter.ipv4)
    assert answer.adapter["connected_qps"] is None and answer.adapter["counters"]["commands"]


@pytest.mark.parametrize("stack, counts", [(OURS, True), (IN_TREE, False)])
@pytest.mark.topology(adapters=2)
def test_pod_with_one_adapter_of_two(pods, counts):
    guest = pods.client
    add_link(guest, "198.51.100.2/24", lower=nic_of(guest, 1))
    await_gid(guest, "198.51.100.2")
    answer = ask(guest, "--self-test", IN_POD)
    assert (answer.status, answer.trials("FAILED")) == (0, {}) and "no-interface" in answer.fixes
    assert [each["address"] for each in answer.facts["adapters"]] == [None, "198.51.100.2"]
    assert bool(answer.adapter["counters"]) == counts


@pytest.mark.topology(adapters=2)
def test_standby_of_a_bond_is_no_fault(cluster):
    guest = cluster.client
    cluster.mark_disturbed()
    guest.run("ip link add top type bond mode active-backup")
    for nic in nic_of(guest, 0), nic_of(guest, 1):
        guest.run(f"ip address flush dev {nic}; ip link set {nic} down")
        guest.run(f"ip link set {nic} master top")
    guest.run("ip link set top up; ip address add 198.51.100.2/24 dev top")
    await_gid(guest, "198.51.100.2")
    guest.wait_until("! rdma link | grep DOWN")
    assert choice(ask(guest)) == ((0, ["bond-standby"]), "top", "198.51.100.2")
    guest.run("ip link delete top")


@pytest.mark.topology(kernel="5.10")
def test_pod_on_the_oldest_kernel(pods):
    add_link(pods.client, "198.51.100.2/24")
    answer = ask(pods.client, prefix=IN_POD)
    assert choice(answer) == (READY, "net1", "198.51.100.2")
    assert answer.adapter["counters"]["commands"] > 0
