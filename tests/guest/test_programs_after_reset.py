"""A program learns of a reset wherever it waits, and carries on with the context that it has."""

import pytest

from harness import device
from harness.cluster import RDMA_CM_LISTENING
from harness.stack import OURS, Stack
from harness.workloads import cost_of

pytestmark = pytest.mark.prefers_debug_kernel

STOCK = Stack("ours", "stock")
PROVIDERS = [OURS, STOCK]

# The longest that a program may stay blocked once the port is back.
BLOCKED_S = 5

MAX_DECOYS = 256

# In the response to CREATE_MR.
KEY_OFFSETS = {"lkey": 20, "rkey": 24}


class EchoServer:
    def __init__(self, cluster):
        self.guest = cluster.server
        self.address = self.guest.adapter.ipv4
        self.guest.run(": >echo.log")
        self.process = self.guest.start(f"cm_echo_server {self.address} >echo.log")
        self.await_line("listening")

    def await_line(self, text, times=1, **limit):
        printed = f"[ $(grep -c {text} echo.log) = {times} ]"
        self.guest.run(f"until {printed}; do kill -0 {self.process.pid}; sleep 0.05; done", **limit)

    def connect(self, guest):
        """Returns the client, which has checked its traffic and now waits for a disconnect."""
        return device.CuedProgram(guest, f"cm_echo_client {self.address}")


@pytest.mark.parametrize("stack", PROVIDERS)
def test_one_server_process_serves_through_every_outage(cluster):
    server = EchoServer(cluster)
    client = server.connect(cluster.client)
    for count, outage in enumerate(device.OUTAGES, start=1):
        device.cause_outage(cluster, cluster.server, outage)
        client.process.wait(BLOCKED_S)
        server.await_line("DISCONNECTED", count, timeout=BLOCKED_S)
        client = server.connect(cluster.client)


@pytest.mark.parametrize("where", ["other_guest", "same_guest"])
def test_an_idle_connection_ends_with_its_clients_device(cluster, where):
    guest = cluster.client if where == "other_guest" else cluster.server
    server = EchoServer(cluster)
    client = server.connect(guest)
    device.cause_outage(cluster, guest, "pci_reset")
    client.process.wait(BLOCKED_S)
    server.await_line("DISCONNECTED", timeout=BLOCKED_S)


@pytest.mark.parametrize("side", ["server", "client"])
def test_a_running_rping_ends_on_both_sides(cluster, side):
    address = cluster.server.adapter.ipv4
    cluster.client.run("rm -f pings")
    server = cluster.server.start(f"rping -s -V -a {address}")
    cluster.server.wait_until(RDMA_CM_LISTENING)
    client = cluster.client.start(f"rping -c -V -v -a {address} >pings")
    cluster.client.wait_until("grep 'ping data' pings")
    assert not server.poll() and not client.poll()

    device.cause_outage(cluster, getattr(cluster, side), "pci_reset")
    server.finish(BLOCKED_S)
    client.finish(BLOCKED_S)


def run_across_reset(cluster, command, **limit):
    program = device.CuedProgram(cluster.client, command)
    device.cause_outage(cluster, cluster.client, "pci_reset")
    program.finish(**limit)


@pytest.mark.parametrize(
    "stack, case",
    [
        (OURS, "poll_for_flush"),
        (OURS, "sleep_for_flush"),
        (OURS, "call_verbs_on_them"),
        (STOCK, "sleep_until_event"),
        (STOCK, "read_async_events"),
    ],
)
def test_lost_queues_fail_where_the_program_waits(cluster, case):
    run_across_reset(cluster, f"lost_queues {case}", timeout=BLOCKED_S)


@pytest.mark.parametrize("case", ["connect_again", "send_datagrams_again"])
def test_new_queues_work_in_the_old_context(cluster, case):
    run_across_reset(cluster, f"kept_context {case}")


def test_creates_fail_only_while_the_device_is_down(cluster):
    guest = cluster.client
    program = device.CuedProgram(guest, "kept_context create_too_soon")
    with device.recovering(cluster, guest):
        with cluster.model.injected(guest.adapter, "refuse_activate", count=0):
            cluster.model.inject(guest.adapter, "fatal")
            guest.console.expect("it refused ACTIVATE")
            program.cue()
            program.await_ready()
    program.finish()
    guest.console.allow("it reported a fatal error|it refused ACTIVATE")


@pytest.mark.parametrize("stack, nstray", [(OURS, 0), (STOCK, 4)])
def test_a_lost_queues_doorbell_reaches_nothing(cluster, nstray):
    """Only the stock provider rings: for a receive, a send, the second arm and a poll."""
    reuse_first_handles(cluster)
    run_across_reset(cluster, "kept_context use_old_queues")
    complaints = cluster.model.take_complaints("user")
    assert ["which does not exist" in each for each in complaints] == [True] * nstray, complaints


def reuse_first_handles(cluster):
    """After a reset the device starts again at its first handles, so it offers them twice."""
    device.cause_outage(cluster, cluster.client, "pci_reset")


def user_queues(cluster):
    queues = cluster.model.queues(cluster.client.adapter)
    return {(kind, each["handle"]) for kind in queues for each in queues[kind] if each["context"]}


def test_no_other_program_gets_the_handle_of_a_lost_queue(cluster):
    guest = cluster.client
    reuse_first_handles(cluster)
    owner = device.CuedProgram(guest, "kept_context connect_again")
    lost = user_queues(cluster)
    device.cause_outage(cluster, guest, "pci_reset")

    with cost_of(cluster, guest) as cost:
        other = device.CuedProgram(guest, "bystander")
    new = user_queues(cluster)
    assert not lost & new
    assert sorted(kind for kind, _ in new) == ["cq", "qp", "srq"], "a rejected queue was kept"
    for kind, _ in new:
        assert cost.commands[f"create_{kind}"] == 2, "the device never offered the old handle"
    other.finish()
    owner.finish()


def test_many_lost_queues_slow_only_their_owner_without_bound(cluster):
    guest = cluster.client
    reuse_first_handles(cluster)
    owner = device.CuedProgram(guest, "kept_context keep_many_cqs")
    nlost = len(user_queues(cluster))
    device.cause_outage(cluster, guest, "pci_reset")
    with cost_of(cluster, guest) as cost:
        device.CuedProgram(guest, "bystander").finish()
    assert cost.commands["create_cq"] == MAX_DECOYS + 1 < nlost

    # The model would not offer the first handles again until it had run through all others.
    reuse_first_handles(cluster)
    with cost_of(cluster, guest) as cost:
        owner.finish()
    assert cost.commands["create_cq"] == nlost + 1, "the owner got the handle that was shared"


def test_a_device_with_no_room_for_a_decoy_still_serves_others(cluster):
    guest = cluster.client
    reuse_first_handles(cluster)
    owner = device.CuedProgram(guest, "kept_context connect_again")
    device.cause_outage(cluster, guest, "pci_reset")
    cluster.model.inject(guest.adapter, "refuse", on="create_cq", skip=1)
    device.CuedProgram(guest, "bystander").finish()
    owner.finish()


@pytest.mark.parametrize("key", KEY_OFFSETS)
def test_no_new_region_gets_a_key_of_a_lost_one(cluster, key):
    guest = cluster.client
    with cluster.model.tracing(guest.adapter) as records:
        program = device.CuedProgram(guest, "kept_context register_again")
    old, = [each["response"] for each in records if each.get("name") == "create_mr"]
    device.cause_outage(cluster, guest, "pci_reset")

    order = {"on": "create_mr", "offset": KEY_OFFSETS[key], "value": old[key]}
    cluster.model.inject(guest.adapter, "patch_reply", **order)
    with cost_of(cluster, guest) as cost:
        program.finish()
    assert cost.commands["create_mr"] == cost.commands["destroy_mr"] == 2
