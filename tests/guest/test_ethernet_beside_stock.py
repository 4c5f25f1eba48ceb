"""Whatever ethtool and ip can do on stock vmxnet3, they do on ours, and to the same effect.

The server runs stock and the client ours. Both get each command. Then what they report is
compared, and what they have told the device.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import pytest

from harness import manual
from harness.device import SUSPEND_AND_RESUME, recovering
from harness.ethernet import (
    STOCK_AND_OURS,
    pin_xdp_command,
    rebind_pair,
    run_together,
)

pytestmark = pytest.mark.topology(ethernet="model", kernel="6.12")
at_each_revision = pytest.mark.parametrize("revision", [1, 3, 4, 6])

TABLED = manual.tabled("ethernet.md", "Beside stock vmxnet3", "Command")

NEVER = 99
TUNNELS_ON = "ethtool -K DEV tx-udp_tnl-segmentation on tx-udp_tnl-csum-segmentation on"
DOWN, UP = "ip link set DEV down", "ip link set DEV up"

# Where the drivers must differ, or where stock says that it has nothing to report.
NOT_COMPARED = re.compile(r"^(driver|version|Warning: vmxnet3): |n/a$|Operation not supported$")


@dataclass
class Topic:
    commands: list[tuple[str, int]]  # each with the revision from which stock accepts it
    report: str = ":"
    at_device: Callable[[dict], object] = lambda status: None

    def abridged(self):
        """With the manual's commands, and the first good one that needs each revision."""
        firsts = {since: command for command, since in reversed(self.commands) if since != NEVER}
        kept = {*TABLED, *firsts.values()}
        return replace(self, commands=[each for each in self.commands if each[0] in kept])


def ring_sizes(status):
    return (
        [(each["txRingSize"], each["txDataRingDescSize"]) for each in status["tx_queues"]],
        [(each["rxRingSize"], each["rxDataRingDescSize"]) for each in status["rx_queues"]],
    )


def all_settings(status):
    return {
        "rings": ring_sizes(status),
        "coalescing": status["coalescing"],
        "rss": {name: status["rss"][name] for name in ("fields", "hashType", "table")},
        "features": status["config"]["uptFeatures"],
        "mtu": status["config"]["mtu"],
        "filter": {name: status["filter"][name] for name in ("rxMode", "mac")},
    }


def flow_hash(flow, fields, since):
    return f"ethtool -N DEV rx-flow-hash {flow} {fields}", since


REPORTS = Topic([
    (TUNNELS_ON, 4),  # the one default that differs
    ("ethtool DEV", 1),
    ("ethtool -i DEV", 1),
    ("ethtool -P DEV", 1),
    ("ethtool -T DEV", 1),
    ("ethtool -g DEV", 1),
    ("ethtool -c DEV", 3),
    ("ethtool -l DEV", 1),
    ("ethtool -x DEV", 1),
    ("ethtool -k DEV", 1),
    ("ethtool -n DEV rx-flow-hash udp4", 4),
    ("ethtool -n DEV rx-flow-hash tcp6", 4),
    ("ethtool -n DEV rx-flow-hash sctp4", 4),
], at_device=all_settings)

RINGS = Topic([
    ("ethtool -G DEV rx 2048 rx-jumbo 1024 tx 1024", 1),
    ("ethtool -G DEV rx 33 rx-jumbo 1 tx 100", 1),
    ("ethtool -G DEV rx-mini 256", 3),
    ("ethtool -G DEV rx-mini 1985", 3),
    ("ethtool -G DEV rx-mini 0", 1),
    ("ethtool -G DEV rx-mini 2049", NEVER),
    ("ethtool -G DEV tx 4097", NEVER),
], "ethtool -g DEV", ring_sizes)

COALESCING_BY_RATE = Topic([
    ("ethtool -C DEV rx-usecs 50", 3),
    ("ethtool -C DEV adaptive-rx on", NEVER),  # the modes exclude one another
    ("ethtool -C DEV rx-frames 8", NEVER),
    ("ethtool -C DEV rx-usecs 9", NEVER),
    ("ethtool -C DEV rx-usecs 10", 3),
    ("ethtool -C DEV rx-usecs 10001", NEVER),
    ("ethtool -C DEV rx-usecs 9950", 3),  # it reads back as 10000
    ("ethtool -C DEV rx-usecs 0 adaptive-rx on", 3),
], "ethtool -c DEV", lambda status: status["coalescing"])

COALESCING_BY_COUNT = replace(COALESCING_BY_RATE, commands=[
    ("ethtool -C DEV adaptive-rx off", 3),
    ("ethtool -C DEV tx-frames 128", 3),
    ("ethtool -C DEV rx-frames 129", NEVER),
    ("ethtool -C DEV tx-usecs 50", NEVER),
    ("ethtool -C DEV rx-usecs 0 rx-frames 32 tx-frames 16", 3),
])

RSS_FIELDS = [
    Topic(commands, f"ethtool -n DEV rx-flow-hash {flow}", lambda status: status["rss"]["fields"])
    for flow, commands in {
        "tcp4": [flow_hash("tcp4", "sdfn", 4), flow_hash("tcp4", "sd", NEVER)],
        "udp4": [flow_hash("udp4", "sdfn", 4), flow_hash("udp4", "sdf", NEVER),
                 flow_hash("udp4", "sdfnm", NEVER), flow_hash("udp4", "sd", 4)],
        "udp6": [flow_hash("udp6", "sdfn", 4), flow_hash("udp6", "fn", NEVER)],
        "esp4": [flow_hash("esp4", "sdfn", 4), flow_hash("ah4", "sd", 4)],
        "ah6": [flow_hash("esp6", "sdfn", 6)],
        "sctp6": [flow_hash("sctp6", "sd", 4), flow_hash("sctp6", "sdfn", NEVER)],
    }.items()
]

RSS_TABLE = Topic([
    ("ethtool -X DEV equal 1", 1),
    ("ethtool -X DEV weight 1 3 hfunc toeplitz", 1),
    ("ethtool -X DEV equal 3", NEVER),
    ("ethtool -X DEV hfunc xor", NEVER),
    ("ethtool -X DEV default", 1),
], "ethtool -x DEV", lambda status: status["rss"]["table"])

FEATURES = Topic([
    ("ethtool -K DEV lro off", 1),
    ("ethtool -K DEV tso off", 1),
    ("ethtool -K DEV rxvlan off", 1),
    ("ethtool -K DEV tx-udp_tnl-segmentation off tx-udp_tnl-csum-segmentation off", 1),
    ("ethtool -K DEV tx-udp_tnl-segmentation on", 4),
    ("ethtool -K DEV lro on tso on rxvlan on", 1),
], "ethtool -k DEV", lambda status: status["config"]["uptFeatures"])

WAKE_ON_LAN = Topic([
    ("ethtool -s DEV wol uag", 1),
    ("ethtool -s DEV wol b", NEVER),
    ("ethtool -s DEV wol d", 1),
], "ethtool DEV")

LINK = Topic([
    ("ip link set DEV mtu 9191", NEVER),
    ("ip link set DEV mtu 9190", 6),
    ("ip link set DEV mtu 9000", 1),
    ("ip link set DEV mtu 59", NEVER),
    ("ip link set DEV mtu 60", 1),
    ("ip link set DEV mtu 1500", 1),
    ("ip link set DEV address 02:00:00:00:00:99", 1),
    ("ip link set DEV promisc on", 1),
    ("ip link set DEV promisc off allmulticast on", 1),
], at_device=lambda status: [all_settings(status)[name] for name in ("mtu", "filter")])

# Restarts must keep what earlier topics have set.
RESTARTS = Topic([
    ("ip link set DEV mtu 1400", 1),
    (f"{DOWN}; {UP}", 1),
], at_device=all_settings)

# As ifupdown's pre-up and systemd's link files give them.
WHILE_DOWN = Topic([
    ("ethtool -c DEV; ethtool -C DEV rx-frames 20; ethtool -G DEV rx-mini 512", 3),
    ("ethtool -n DEV rx-flow-hash udp6; ethtool -N DEV rx-flow-hash udp4 sdfn", 4),
    (f"ethtool -n DEV rx-flow-hash udp4; {TUNNELS_ON} >/dev/null", 4),
    ("ethtool -G DEV rx 256 rx-jumbo 64 tx 96; ethtool -K DEV rx off; ethtool -s DEV wol g", 1),
    ("echo 1 >/sys/class/net/DEV/threaded", 1),
    ("ip link set DEV mtu 2000 address 02:00:00:00:00:98; ethtool -g DEV; ethtool -l DEV", 1),
    (f"{UP}; ethtool DEV; ethtool -g DEV; ethtool -k DEV; cat /sys/class/net/DEV/threaded", 1),
    ("ethtool -c DEV", 3),
], at_device=all_settings)

XDP = Topic([
    ("ip link set DEV mtu 1500", 1),
    ("ip link set DEV xdpdrv pinned /sys/fs/bpf/pass", 1),
    ("ip link set DEV xdpdrv off", 1),
])

# The restarts come before two things that only stock does: it forgets the RSS table when it
# restarts, and enlarges its receive rings for a jumbo MTU.
WHILE_UP = [
    REPORTS, RINGS, COALESCING_BY_RATE, COALESCING_BY_COUNT, *RSS_FIELDS, FEATURES, WAKE_ON_LAN,
    RESTARTS, RSS_TABLE, LINK, XDP,
]

# These have tests of their own, below.
STATISTICS, DUMP, ONE_QUEUE = "ethtool -S DEV", "ethtool -d DEV", "ethtool -L DEV combined 1"


def on_both(pair, command):
    return run_together(pair, lambda _: command.replace("DEV", "$dev"))


def anonymous(text, ethernet):
    """Hides which of the two guests it is from."""
    adapter = ethernet.adapter
    ipv4 = bytes(map(int, adapter.ipv4.split("."))).hex()
    return re.sub(f"{adapter.mac}|{adapter.mac.replace(':', '')}|{ipv4}", "OWN", text)


def lines_of(output, ethernet):
    """Ours may let the user change a feature that stock has fixed."""
    text = anonymous(output, ethernet).replace(" [fixed]", "")
    lines = [" ".join(line.split()) for line in text.splitlines()]
    return [line for line in lines if line and not NOT_COMPARED.search(line)]


def missing_lines(stock, ours):
    """Ours may report more, but must have all of stock's lines, in their order."""
    missing, position = [], 0
    for line in stock:
        if line in ours[position:]:
            position = ours.index(line, position) + 1
        else:
            missing.append(line)
    return missing


@dataclass
class Outcome:
    accepted: bool
    output: list[str]
    report: list[str]
    at_device: str | None


def outcomes(cluster, pair, topic, command):
    """Stock's and ours. Some reports fail at early revisions, and are then empty."""
    script = f"set +e; (set -e; {command}); echo status $?; {topic.report} 2>/dev/null; :"
    for ethernet, text in zip(pair, on_both(pair, script)):
        output, status, report = re.split(r"^status (\d+)$", text, flags=re.M)
        device = cluster.nic(ethernet.guest).status()
        values = anonymous(str(topic.at_device(device)), ethernet) if device["active"] else None
        yield Outcome(status == "0", lines_of(output, ethernet), lines_of(report, ethernet), values)


def differences(stock, ours, must_be_refused):
    if stock.accepted and not ours.accepted:
        yield f"ours refused it: {ours.output}"
    elif stock.accepted and (missing := missing_lines(stock.output, ours.output)):
        yield f"ours did not print {missing}, but {set(ours.output) - set(stock.output)}"
    if must_be_refused and ours.accepted:
        yield "ours accepted it"
    if missing := missing_lines(stock.report, ours.report):
        yield f"ours did not report {missing}, but {set(ours.report) - set(stock.report)}"
    if stock.at_device != ours.at_device:
        yield f"the device has {ours.at_device}, and from stock {stock.at_device}"


def compare(cluster, pair, revision, topics):
    problems = []
    for topic in topics:
        for command, since in topic.commands:
            stock, ours = outcomes(cluster, pair, topic, command)
            assert stock.accepted == (revision >= since), (command, stock.output)
            found = differences(stock, ours, must_be_refused=since == NEVER)
            problems += [f"{command}: {each}" for each in found]
    assert not problems, "\n".join(problems)


def test_every_command_of_the_manuals_table_is_run():
    run = {command for topic in WHILE_UP for command, _ in topic.commands}
    assert set(TABLED) <= run | {STATISTICS, DUMP, ONE_QUEUE}


@at_each_revision
def test_commands_on_a_running_interface(cluster, pair, revision, effort):
    rebind_pair(cluster, pair, revision=revision)
    on_both(pair, pin_xdp_command("/sys/fs/bpf/pass", "pass"))
    in_full = revision == 6 or effort > 1
    compare(cluster, pair, revision, [each if in_full else each.abridged() for each in WHILE_UP])


@at_each_revision
def test_commands_before_the_first_start(cluster, pair, revision):
    for ethernet in pair:
        cluster.nic(ethernet.guest).configure(revision=revision)
    run_together(pair, lambda each: each.probe_command(STOCK_AND_OURS[each.adapter.guest]))
    compare(cluster, pair, revision, [WHILE_DOWN])


def test_commands_on_an_interface_that_was_taken_down(cluster, pair):
    rebind_pair(cluster, pair)
    on_both(pair, f"ethtool -C DEV rx-usecs 0; {DOWN}; ethtool -X DEV equal 2")
    compare(cluster, pair, 6, [Topic([("ethtool DEV; ethtool -x DEV", 1)]), WHILE_DOWN])


def test_a_host_that_grants_fewer_rss_fields_than_asked(cluster, pair):
    rebind_pair(cluster, pair, rss_fields_allowed=0x7)
    compare(cluster, pair, 6, [each.abridged() for each in RSS_FIELDS[1:4]])


def test_each_feature_that_stock_can_change(cluster, pair):
    rebind_pair(cluster, pair)
    on_both(pair, TUNNELS_ON)
    [features] = json.loads(pair[0].run("ethtool --json -k $dev"))
    del features["ifname"]
    usual = {name: each["active"] for name, each in features.items() if each["fixed"] is False}
    assert {"highdma", "rx-checksumming", "tx-udp_tnl-segmentation"} < usual.keys()

    def all_usual_but(odd):
        words = [f"{name} {'on' if on != (name == odd) else 'off'}" for name, on in usual.items()]
        return f"ethtool -K DEV {' '.join(words)} >/dev/null", 1

    changes = Topic(list(map(all_usual_but, usual)), FEATURES.report, FEATURES.at_device)
    compare(cluster, pair, 6, [changes])


def stable_words(dump):
    """A register dump without what moves: addresses, indices, masks and the last result."""
    words = [int(word, 16) for word in dump.split()]

    def take(count):
        return [words.pop(0) for _ in range(count)]

    def queues(length, rings, data_ring, others):
        for queue in [take(length) for _ in range(*take(1))]:
            assert all(queue[at] and queue[at] % 512 == 0 for at in rings), queue
            address, _, slots, slot_size = queue[data_ring:][:4]
            sizes = [queue[at + 2] for at in rings]
            yield sizes, bool(address), slots * slot_size, [queue[at] for at in others]

    vrrs, uvrs, _, _, _, macl, _, _, _ = take(9)
    stable = {
        "registers": (vrrs, uvrs, macl),
        "interrupts": len(take(*take(1))),
        "tx": list(queues(17, rings=(1, 11), data_ring=7, others=(6, 15, 16))),
        "rx": list(queues(23, rings=(2, 8, 18), data_ring=14, others=(22,))),
    }
    assert not words
    return stable


@at_each_revision
def test_register_dump_statistics_and_one_queue(cluster, pair, revision):
    rebind_pair(cluster, pair, revision=revision)
    on_both(pair, f"ethtool -G DEV rx 96 rx-jumbo 64 tx 160; {DUMP}")
    stock, ours = map(stable_words, on_both(pair, f"{DUMP} raw on | od -An -v -tx4"))
    assert ours == stock and len(stock["rx"]) == 2

    stock, ours = (re.findall(r"(.*): \d+", each) for each in on_both(pair, STATISTICS))
    assert len(stock) > 80 and ours[-len(stock):] == stock

    before = [each.counters() for each in pair]
    pair[1].run(f"ping -q -c 20 -i 0.01 -s 1000 {pair[0].adapter.ipv4}")
    for ethernet, start in zip(pair, before):
        counters = ethernet.counters()
        for name in "ucast bytes tx", "ucast bytes rx":
            assert 20_000 < counters[name] - start[name] < 30_000, name

    on_both(pair, f"{DOWN}; {DUMP}; {STATISTICS}; {UP}")
    pair[1].run(ONE_QUEUE.replace("DEV", "$dev"))
    assert cluster.nic(cluster.client).status()["config"]["numRxQueues"] == 1


def wake_up_request(records, ethernet):
    """The events and the filters that a trace of the model has."""
    blocks = [each["loaded"] for each in records if each.get("name") == "update_pmcfg"]
    events = blocks[-1]["events"] if blocks else 0
    # Stock puts an empty filter for each receive queue before the real ones.
    filters = [each for block in blocks for each in block["filters"] if each["mask"]]
    return events, [anonymous(str(each), ethernet) for each in filters]


def suspend_and_resume(cluster):
    """That also resets the RDMA functions, with their objects alive."""
    with recovering(cluster, cluster.server), recovering(cluster, cluster.client):
        for guest in cluster.guests:
            cluster.model.inject(guest.adapter, "excuse")
        cluster.run_on_both(SUSPEND_AND_RESUME)


def test_wake_up_filters_at_suspend(cluster, pair):
    rebind_pair(cluster, pair)
    stock_nic, our_nic = map(cluster.nic, cluster.guests)
    on_both(pair, "ethtool -C DEV rx-usecs 50; ethtool -N DEV rx-flow-hash udp4 sdfn")
    for setup, events, count in [
        ("ethtool -s DEV wol uag", 0x3, 2),
        ("ethtool -s DEV wol d", 0x0, 0),
        ("ethtool -s DEV wol ag; ip -4 address flush dev DEV", 0x1, 0),
    ]:
        on_both(pair, setup)
        with stock_nic.tracing() as stock_trace, our_nic.tracing() as our_trace:
            suspend_and_resume(cluster)
        stock, ours = map(wake_up_request, (stock_trace, our_trace), pair)
        assert ours == stock and (stock[0], len(stock[1])) == (events, count), setup

    compare(cluster, pair, 6, [Topic([(TUNNELS_ON, 4)], "ethtool DEV", all_settings)])
    cluster.links_up()
    pair[1].run(pair[1].ping_command())
