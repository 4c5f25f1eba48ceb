"""One provider binary, built on Debian 13, serves on each Debian release's libibverbs."""

import shlex

import pytest

from harness import device
from harness.cluster import tcp_listening
from harness.libibverbs import (DEBIAN_11, DEBIAN_13, DEBIANS, PROVIDER_FILES, SID, UNKNOWN_ABI,
                                UNPACKED, renumber, spoil)
from harness.manual import documented
from harness.paths import BUILD
from harness.stack import AWKWARD
from harness.workloads import PINGPONG_PORT, UCX_PORT, ipv4_gid_index

pytestmark = pytest.mark.packages("libibverbs")
EACH_RELEASE = pytest.mark.parametrize("release", DEBIANS, ids=str)

QUEUE_FEATURES = ["deep_receive_queue", "deep_srq", "deep_drain", "deep_solicited", "inline_data",
                  "short_poll", "whole_batches", "thread_domain", "cq_resize", "srq_limit",
                  "srq_refill", "truthful_queries"]
MEMORY_FEATURES = ["relaxed_ordering", "huge_pages", "reregistration", "fork", "iova"]

IN_CONTAINER, IN_CONDA = documented("provider.md", "Containers and conda")


def exports(environment):
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in environment.items())


def check_feature(guest, release, command):
    assert guest.run(exports(release.environment()) + command).splitlines() == [
        f"library: {release.library}",
        f"provider: {PROVIDER_FILES}/libpvrdma-rdmav{release.abi}.so",
    ]


@pytest.fixture
def installed(cluster):
    """Puts the provider's files where the manual has them."""
    cluster.run_on_both(f"mkdir -p /usr/lib/pvrdma; mount --bind {PROVIDER_FILES} /usr/lib/pvrdma")
    yield
    cluster.run_on_both("umount /usr/lib/pvrdma")


@EACH_RELEASE
def test_queues(cluster, release):
    for feature in QUEUE_FEATURES:
        check_feature(cluster.client, release, f"queue_features {feature}")


@EACH_RELEASE
def test_a_cq_grows(cluster, release):
    check_feature(cluster.client, release, "growing_cq one_event_per_arm")


@EACH_RELEASE
def test_memory(cluster, release):
    cluster.client.run("echo 4 >/proc/sys/vm/nr_hugepages")
    # Release 33 has no such verb.
    for feature in MEMORY_FEATURES + ([] if release == DEBIAN_11 else ["dmabuf"]):
        check_feature(cluster.client, release, f"memory_features {feature}")


@EACH_RELEASE
@pytest.mark.parametrize("stack", [AWKWARD], ids=["awkward"])
def test_an_asynchronous_event_reaches_the_provider(cluster, release):
    check_feature(cluster.client, release, "queue_features deep_drain_after_event")


def test_ucx_starts_on_the_newest(cluster):
    command = exports(SID.environment()) + (
        "UCX_TLS=rc_verbs,ud_verbs UCX_LOG_LEVEL=info LD_DEBUG=files "
        "ucx_perftest -t tag_bw -s 64 -n 2000 -w 10 </dev/tty1")
    before = device.counter(cluster.client, "tx_messages")
    output = cluster.run_pair(command, f"{command} {cluster.server.adapter.ipv4}",
                              tcp_listening(UCX_PORT))[1]
    assert f"calling init: {SID.libraries}/libibverbs.so.1" in output
    assert "(rc_verbs/" in output and "Final:" in output
    # Only our provider counts.
    assert device.counter(cluster.client, "tx_messages") - before >= 2000


def test_an_unknown_number_needs_only_a_link(cluster):
    directory = BUILD / "rig/libibverbs/unknown"
    renumber(SID.library, SID.stock_provider, directory)
    ours = f"/tmp/libpvrdma-rdmav{UNKNOWN_ABI}.so"
    output = cluster.client.run(f"""
        export LD_LIBRARY_PATH={directory}:{SID.libraries} RDMAV_DRIVERS=/tmp/libpvrdma
        abi=$({PROVIDER_FILES}/check-provider)
        ln -sf {PROVIDER_FILES}/libpvrdma.so /tmp/libpvrdma-rdmav$abi.so
        queue_features whole_batches
        rm {ours}""")
    # Before that, it warns that the guest's rxe provider has no such number.
    assert output.endswith(f"library: {directory}/libibverbs.so.1\nprovider: {ours}\n")


def test_the_stock_provider_serves_a_library_that_ours_refuses(cluster):
    directory = BUILD / "rig/libibverbs/spoilt"
    spoil(DEBIAN_13.library, directory / "libibverbs.so.1")
    assert str(BUILD) in cluster.client.run("which_provider")
    line, = cluster.client.run(f"LD_LIBRARY_PATH={directory} which_provider").splitlines()
    assert "/libvmw_pvrdma-rdmav" in line


def test_container_with_an_older_libc(cluster, installed):
    """The stock provider has no ibv_wr_*(), which -N uses, and it counts nothing."""
    def in_container(guest, peer=""):
        program = f"ibv_rc_pingpong -N -c -n 100 -g {ipv4_gid_index(guest)} {peer}"
        return (f"unset RDMAV_DRIVERS; PATH=$PATH:{UNPACKED}/bubblewrap/usr/bin\n"
                f"root={UNPACKED}/container program='{program}'\n{IN_CONTAINER}")

    before = device.counter(cluster.client, "tx_messages")
    outputs = cluster.run_pair(in_container(cluster.server),
                               in_container(cluster.client, cluster.server.adapter.ipv4),
                               tcp_listening(PINGPONG_PORT))
    assert "100 iters" in outputs[1] and "invalid data" not in outputs[0]
    assert device.counter(cluster.client, "tx_messages") - before == 100


def test_environment_with_its_own_libibverbs(cluster, installed):
    """Sid's libraries stand for conda's, which its programs would find by their run path."""
    output = cluster.client.run(f"""
        unset RDMAV_DRIVERS
        CONDA_PREFIX=$(mktemp -d)
        ln -s {SID.libraries} $CONDA_PREFIX/lib
        {IN_CONDA}
        LD_LIBRARY_PATH=$CONDA_PREFIX/lib:{SID.stock_provider.parent} which_provider""")
    abi, served = output.splitlines()
    assert abi == str(SID.abi)
    assert served.endswith(f": /usr/lib/pvrdma/libpvrdma-rdmav{SID.abi}.so")
