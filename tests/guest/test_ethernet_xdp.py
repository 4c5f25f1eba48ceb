"""XDP programs on the client, which tests/guest/programs/pin_xdp.c assembles.

They act on UDP over IPv4. ip_echo's datagrams come in every size, so both the data ring and the
buffers carry some. What stock vmxnet3 can do is tested on it too.
"""

import json
from contextlib import contextmanager

import pytest

from harness.ethernet import (
    ECHO_DATAGRAMS,
    OUR_DRIVER,
    STOCK_DRIVER,
    echo_command,
    pin_xdp_command,
    start_echo_server,
)
from harness.wait import wait_for
from harness.workloads import growth

# The debug kernel cannot load a program.
on_the_model = pytest.mark.topology(ethernet="model", kernel="6.12")
on_both_drivers = pytest.mark.parametrize("driver", [STOCK_DRIVER, OUR_DRIVER])

LRO = "large-receive-offload"
MAX_MTU = 3494
NATIVE, GENERIC = 1, 2  # XDP_ATTACHED_DRV and XDP_ATTACHED_SKB

# By stock's names, which ours has too.
VERDICTS = ["xdp drops", "xdp aborted", "xdp tx", "xdp redirects", "xdp xmit", "xdp xmit err"]


@pytest.fixture
def client(pair, driver):
    if driver != OUR_DRIVER:
        pair[1].rebind(driver)
    return pair[1]


def attach_command(steps, netdev="$dev", mode="xdpdrv"):
    path = "/sys/fs/bpf/program"
    return f"{pin_xdp_command(path, steps)}\nip -force link set {netdev} {mode} pinned {path}\n"


def xdp_mode(ethernet):
    [link] = json.loads(ethernet.run("ip -json link show $dev"))
    return link.get("xdp", {}).get("mode")


def echo_datagrams(sender):
    sender.run(f"ip_echo udp {sender.adapter.peer.ipv4}")


@contextmanager
def each_datagram_counted_as(ethernet, *verdicts):
    """Large datagrams come in fragments, which count one by one."""
    before = ethernet.counters()
    yield
    used = growth(before, ethernet.counters())
    assert [name for name in VERDICTS if used[name]] == list(verdicts)
    assert all(used[name] >= ECHO_DATAGRAMS for name in ("xdp packets", *verdicts)), used


def undelivered_datagrams(ethernet):
    return int(ethernet.run("nstat -asz UdpNoPorts").split()[2])


@on_the_model
@on_both_drivers
def test_dropped_packets_never_reach_the_stack(pair, client):
    server, _ = pair
    send = f"for size in 1 1000; do printf %${{size}}s >/dev/udp/{client.adapter.ipv4}/9; done"
    undelivered = undelivered_datagrams(client)

    counters = {"drop": "xdp drops", "abort": "xdp aborted", "invalid": "xdp aborted"}
    for steps, counter in counters.items():
        client.run(attach_command(steps))
        expected = client.counters()[counter] + 2
        server.run(f"{server.ping_command()}; bash -c '{send}'")
        wait_for(counter, lambda: client.counters()[counter] == expected)
    assert undelivered_datagrams(client) == undelivered
    client.guest.console.allow("Illegal XDP return value 99")  # once for each boot

    client.run(attach_command("pass"))
    server.run(f"bash -c '{send}'")
    wait_for("both to pass", lambda: undelivered_datagrams(client) == undelivered + 2)


@on_the_model
@on_both_drivers
def test_passed_packets_arrive_as_the_program_left_them(cluster, pair, client):
    server, _ = pair
    start_echo_server(client.guest)
    client.run("ethtool -K $dev rxvlan off")
    before = cluster.nic(client.guest).counters()
    for steps in "pass", "tag pass":
        client.run(attach_command(steps))
        with each_datagram_counted_as(client):
            server.run(echo_command(client))
    assert growth(before, cluster.nic(client.guest).counters())["rx_data_ring"]

    client.run(attach_command("untag pass"))
    server.run(f"""ip -batch - <<EOF
link add link $dev name tagged up type vlan id 0
neighbour add {client.adapter.ipv4} lladdr {client.adapter.mac} dev tagged
route add {client.adapter.ipv4} dev tagged src {server.adapter.ipv4}
EOF""")
    with each_datagram_counted_as(client):
        echo_datagrams(server)
    client.assert_nothing_was_damaged()


@on_the_model
@on_both_drivers
def test_a_program_sends_packets_back(pair, client):
    """No echo server runs, so only the program can answer. The small ring makes it lap."""
    server, _ = pair
    client.run("ethtool -G $dev tx 64 rx 64")
    for steps, verdicts in [
        ("reflect tx", ["xdp tx"]),
        ("reflect tag tx", ["xdp tx"]),
        ("reflect redirect=$dev", ["xdp redirects", "xdp xmit"]),
    ]:
        client.run(attach_command(steps))
        with each_datagram_counted_as(client, *verdicts):
            echo_datagrams(server)
    server.assert_nothing_was_damaged()


@on_the_model
@on_both_drivers
def test_redirects_from_and_to_another_driver(pair, client):
    server, _ = pair
    start_echo_server(server.guest)
    client.run(f"""
ip link add near up address {client.adapter.mac} type veth peer far
ip link set far up
ethtool -K near tx off gro on
ip neighbour add {server.adapter.ipv4} lladdr {server.adapter.mac} dev near
ip route add {server.adapter.ipv4} dev near src {client.adapter.ipv4}
{attach_command("redirect=$dev", "far")}
""")
    server.run(f"ip neighbour replace {client.adapter.ipv4} lladdr {client.adapter.mac} dev $dev")

    # The interface is a target even while it has no program of its own.
    before = client.counters()
    echo_datagrams(client)
    assert growth(before, client.counters())["xdp xmit"] >= ECHO_DATAGRAMS

    client.run(attach_command("redirect=far"))
    with each_datagram_counted_as(client, "xdp redirects", "xdp xmit"):
        echo_datagrams(client)
    client.run("ip link delete near")


@on_the_model
@on_both_drivers
def test_a_program_rules_out_lro_and_a_large_mtu(cluster, pair, client):
    server, _ = pair
    client.run(f"ip link set $dev mtu {MAX_MTU + 1}")
    refusal = client.guest.attempt(client.script(attach_command("pass")))
    assert refusal.status and "MTU" in refusal.output and not xdp_mode(client)

    assert client.features()[LRO]
    client.run(f"ip link set $dev mtu {MAX_MTU}; {attach_command('pass')}")
    assert xdp_mode(client) == NATIVE and not client.features()[LRO]

    start_echo_server(client.guest)
    before = cluster.nic(client.guest).counters()
    server.run(echo_command(client, "tcp"))
    assert not growth(before, cluster.nic(client.guest).counters())["rx_merged"]

    # Stock has cleared LRO behind the kernel's back, so "on" alone would be no change.
    client.run("ip link set $dev xdpdrv off; ethtool -K $dev lro off; ethtool -K $dev lro on")
    client.run("ip link set $dev mtu 9000")
    assert client.features()[LRO] and not xdp_mode(client)


@on_the_model
def test_a_program_outlasts_restarts_and_sees_the_largest_frames(pair):
    """Stock forgets its program at a restart, and takes any MTU once it has one."""
    server, client = pair
    client.run(f"ip link set $dev down; {attach_command('reflect tx')} ip link set $dev up")
    server.run(f"ip link set $dev mtu {MAX_MTU}")
    for refused in f"ip link set $dev mtu {MAX_MTU + 1}", "ethtool -K $dev lro on":
        assert client.guest.attempt(client.script(refused)).status, refused

    client.run(f"ip link set $dev mtu {MAX_MTU}")
    for change in "-G $dev rx-mini 2048", "-G $dev rx-mini 0", "-L $dev combined 1":
        client.run(f"ethtool {change}")
        with each_datagram_counted_as(client, "xdp tx"):
            echo_datagrams(server)


@on_the_model
def test_metadata_reaches_the_stack(pair):
    """Stock has none."""
    server, client = pair
    start_echo_server(client.guest)
    client.run(f"""
{attach_command("mark pass")}
{pin_xdp_command("/sys/fs/bpf/filter", "require-mark")}
tc qdisc add dev $dev clsact
tc filter add dev $dev ingress bpf direct-action pinned /sys/fs/bpf/filter
""")
    echo_datagrams(server)

    client.run(attach_command("pass"))
    server.run(f"bash -c 'echo unmarked >/dev/udp/{client.adapter.ipv4}/9'")
    wait_for("the drop", lambda: "dropped 1," in client.run("tc -s qdisc show dev $dev ingress"))


@on_the_model
def test_programs_come_and_go_under_traffic(pair, effort):
    server, client = pair
    start_echo_server(client.guest)
    streams = server.guest.start(f"until [ -e enough ]; do {echo_command(client, 'tcp')}; done")
    flood = server.guest.start(f"""bash -c 'until [ -e enough ]; do
printf %1000s >/dev/udp/{client.adapter.ipv4}/9; sleep 0.01; done'""")

    for _ in range(2 * effort):
        for steps, counter in ("reflect tx", "xdp tx"), ("reflect redirect=$dev", "xdp xmit"):
            before = client.counters()[counter]
            client.run(attach_command(steps))
            wait_for(counter, lambda: client.counters()[counter] > before)
        client.run("ip link set $dev xdpdrv off")

    server.run("touch enough")
    streams.wait()
    flood.wait()
    server.run(f"rm /tmp/enough; {echo_command(client)}")
    assert client.counters()["recoveries"] == 0


@pytest.mark.parametrize("mode", [
    pytest.param(GENERIC, marks=pytest.mark.topology(kernel="6.1"), id="6.1"),
    pytest.param(NATIVE, marks=pytest.mark.topology(kernel="newest"), id="newest"),
])
def test_other_kernels_run_a_program_in_the_same_mode_as_on_stock(pair, mode):
    server, client = pair
    for driver in STOCK_DRIVER, OUR_DRIVER:
        client.rebind(driver)
        client.run(attach_command("reflect tx", mode="xdp"))
        assert xdp_mode(client) == mode, driver
    echo_datagrams(server)
