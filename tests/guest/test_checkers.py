"""SMB Direct, failing allocations and random runs, under KASAN, UBSAN, lockdep and kmemleak."""

import random

import pytest

from harness import device
from harness.checkers import FAIL_ALLOCATIONS, IN_DEBUGFS, MISSING_IRQ_ENTRY, leaks
from harness.cluster import RDMA_CM_LISTENING
from harness.stack import Stack
from harness.storage import SmbDirect, check_fio
from harness.wait import wait_for
from harness.workloads import rping

pytestmark = pytest.mark.topology(kernel="debug", cpus=2)

# The failed allocation can be that of a page fault, which the kernel then repeats.
REPEATED_PAGE_FAULT = "VM_FAULT_OOM leaked out to the #PF handler"

# What the kernel says when a probe runs out of memory. Which allocation is the nth varies from run
# to run, so this list must be whole: --effort 100 fails every one, and shows what is missing.
FAILED_PROBE = [
    "probe with driver vmw_pvrdma failed",
    "really_probe: driver_sysfs_add failed",
    "workqueue: Failed to (allocate|create) a rescuer",
    r"BAR \d: can't reserve",
    "ioremap memtype_reserve failed",
    "kmemleak: Cannot allocate a scan area",
    r"infiniband vmw_pvrdma\d: Couldn't ",
    r"kobject_add_internal failed for \S+ \(error: -12 ",
    "kobject_create_and_add: kobject_add error: -12",
    "kobject: can not set name properly",
    "Failed to add kobject for irq",
    r"unable to add gid \S+ error=-12",
]

# By provider. The stock one clears a queue's memory before the driver can refuse the size, and
# loops for ever when it rounds up more than 2^30.
LARGEST_QUEUE = {"ours": 0xFFFFFFFF, "stock": 1025}


@pytest.mark.last_on_these_guests
def test_smb_direct(cluster):
    """After umount, Linux 6.12's client may never release its connection (docs/using.md)."""
    # ksmbd unmaps scatter lists as single buffers, which DMA debugging would report.
    cluster.server.run(f"{IN_DEBUGFS}; echo 0 >dma-api/num_errors")
    check_fio(cluster, SmbDirect(cluster))
    cluster.server.console.allow("smb_direct: disconnected")


@pytest.mark.topology(kmemleak=True)
def test_each_allocation_of_each_verb_fails_in_turn(cluster):
    guest = cluster.client
    before = cluster.status(guest)["objects"], device.dma_bytes(guest)
    guest.run(FAIL_ALLOCATIONS)
    assert int(guest.run("create_each allocations", 300).split()[-1]) > 40
    assert (cluster.status(guest)["objects"], device.dma_bytes(guest)) == before
    assert not leaks(guest)
    guest.console.allow(REPEATED_PAGE_FAULT)


@pytest.mark.topology(kmemleak=True)
def test_each_allocation_of_a_probe_fails_in_turn(cluster, effort):
    """Most are the kernel's own, for sysfs. Past the first hundred, --effort sets the share."""
    guest = cluster.client
    cluster.mark_disturbed()
    guest.run(f"{FAIL_ALLOCATIONS}{device.unbind_command(guest)}")
    nfailed = guest.run(
        f"""
        for nth in $(seq 1 100) $(seq 101 {max(1, 100 // effort)} 1200); do
            sh -c "echo $nth >/proc/self/fail-nth; {device.bind_command(guest)}" 2>/dev/null || :
            if [ -e {device.DRIVER}/{guest.adapter.pci_address(1)} ]
            then {device.unbind_command(guest)}
            else echo $nth
            fi
        done | wc -l""",
        600 * effort,
    )
    assert int(nfailed) > 30
    assert not any(cluster.status(guest)["objects"].values())
    assert not leaks(guest)
    guest.console.allow("|".join([*FAILED_PROBE, REPEATED_PAGE_FAULT]))
    guest.console.allow_bug_of_linux(MISSING_IRQ_ENTRY)


def rping_over_a_failing_gsi_qp(cluster):
    """Returns the client's output. The server is stopped, since it may never see a disconnect.

    The client exits without waiting for an answer to its DREQ, so a lost one is not sent again.
    """
    options = f"-V -C 20 -a {cluster.server.adapter.ipv4}"
    server = cluster.server.start(f"rping -s {options}")
    cluster.server.wait_until(RDMA_CM_LISTENING)
    output = cluster.client.run(f"rping -c -v {options}")
    server.stop()
    return output


@pytest.mark.parametrize(
    "stack", [Stack(provider=each, device={"long_datagram_fails": True}) for each in LARGEST_QUEUE]
)
def test_careless_program_harms_no_other(cluster, stack, effort):
    guest = cluster.client
    objects = cluster.status(guest)["objects"]
    resets = cluster.status(guest)["resets"]
    guest.run("chmod 666 /dev/infiniband/*")
    for seed in range(2 * effort):
        careless = guest.start(f"random_verbs {seed} 1500 {LARGEST_QUEUE[stack.provider]}")
        assert rping_over_a_failing_gsi_qp(cluster).count("ping data") == 20
        assert int(careless.wait().split()[-1]) > 20

    # Any complaint against the driver is left to fail the test.
    assert cluster.model.take_complaints("user"), "the device never met a scribbled ring"
    assert cluster.status(guest)["resets"] == resets
    assert device.counter(guest, "queue_repairs"), "no datagram ever failed QP 1"
    wait_for("the last repair", lambda: cluster.status(guest)["objects"] == objects)
    assert rping(cluster).count("ping data") == 3
    # The RDMA core's remark on each datagram that is short enough to arrive.
    guest.console.expect("MAD received with unsupported base version 0")


def random_order(draw):
    """One that waits for its occasion, which may not come."""
    return draw.choice(
        [
            ("refuse", {"skip": draw.randrange(15)}),
            ("refuse_in_reply", {"skip": draw.randrange(8)}),
            ("delay_reply", {"skip": draw.randrange(8), "delay_ms": 150}),
            ("duplicate_handle", {"skip": draw.randrange(6)}),
            ("bad_handle", {"skip": draw.randrange(6), "value": 1 << draw.randrange(16, 32)}),
            ("drop_interrupt", {"cause": "response"}),
            ("refuse_activate", {}),
        ]
    )


def random_surprise(draw):
    handle = draw.choice([0, 1, 2, 3, 0xFFFF, 0xFFFFFFFF])
    return draw.choice(
        [
            ("interrupt", {"cause": draw.choice(["response", "async", "cq"])}),
            ("event", {"event": draw.choice([*range(8), *range(9, 21)]), "handle": handle}),
            ("notify", {"handle": handle, "count": draw.choice([1, 1500])}),
            ("fatal", {}),
        ]
    )


def test_random_misbehaviour_of_the_device(cluster, effort):
    guest = cluster.client
    before = cluster.status(guest)
    draw = random.Random(1)
    for _ in range(12 * effort):
        # A surprise needs an active device and can cause a reset, so only the last fault is one.
        second = draw.choice([random_order, random_surprise])
        for fault, arguments in [random_order(draw), second(draw)]:
            cluster.model.inject(guest.adapter, fault, **arguments)
        guest.run("create_each")
        cluster.model.withdraw_faults(guest.adapter)
        guest.wait_until("create_each | grep 'all created'")
        device.take_failed_recoveries(cluster, guest)

    guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")
    assert rping(cluster).count("ping data") == 3
    wait_for("an empty quarantine", lambda: cluster.status(guest)["objects"] == before["objects"])
    assert cluster.status(guest)["faults"] - before["faults"] >= 6 * effort
    guest.console.expect("resetting the device")
    guest.console.allow("handle 0x[0-9a-f]+: too large|it refused ACTIVATE")
