"""The doctor knows whom the locked-memory limit binds, and never blames the adapter for it."""

import pytest

from harness.cluster import tcp_listening
from harness.coverage import COUNT_FOR_NOBODY, COUNT_FOR_ROOT
from harness.doctor import AS_NOBODY, Answer, ask, ask_staged
from harness.manual import as_root
from harness.stack import IN_TREE, OURS

pytestmark = pytest.mark.usefixtures("no_past_faults")

MIB = 1 << 20
PORT = 18516
LOW, FINE = (0, ["memlock-low"]), (0, [])

WITH_CAPABILITY = f"{AS_NOBODY} --inh-caps +ipc_lock --ambient-caps +ipc_lock"
ROOTS_THAT_ARE_BOUND = ["setpriv --bounding-set -ipc_lock", "unshare --map-root-user"]

NO_SETTINGS = "mount -t tmpfs tmpfs /etc/security/limits.d\n"

# Lines of limits.d, and what they give a login in MiB, where root has 16.
SETTINGS = {
    "": 16,
    "#* - memlock unlimited": 16,
    "* - nofile unlimited": 16,
    "* hard memlock unlimited": 16,
    "* soft memlock unlimited": 16,
    "root - memlock unlimited": 8,
    "* - memlock unlimited\n* - memlock 65536": 64,
    "* soft memlock -1\n* hard memlock 2097152": 2048,
    "@rdma - memlock infinity": None,
}


@pytest.fixture
def guest(cluster):
    cluster.run_on_both("chmod 666 /dev/infiniband/uverbs0")
    return cluster.client


def check_only_memlock_held_back(answer):
    tried = bool(answer.trials("passed"))
    assert (answer.status, answer.facts["self_test"]["passed"]) == (0 if tried else 1, tried)
    assert answer.trials("FAILED") == {}
    reasons = set(answer.trials("not tried").values())
    assert reasons and all("memlock" in each or "stock provider" in each for each in reasons)


def test_advice_to_a_user(guest):
    for mib, verdict in (0, LOW), (8, LOW), (64, LOW), (128, LOW), (1024, FINE):
        answer = ask(guest, prefix=f"ulimit -l {mib << 10}; {AS_NOBODY}")
        assert (answer.verdict, answer.facts["memlock_bytes"]) == (verdict, mib * MIB)
    assert ask(guest, prefix=AS_NOBODY).verdict == FINE


def test_the_capability_decides_and_not_the_user(guest):
    answer = ask(guest, "--self-test", f"ulimit -l 64; {WITH_CAPABILITY}")
    assert (answer.verdict, answer.facts["memlock_exempt"]) == (FINE, True)
    assert (answer.trials("FAILED"), answer.trials("not tried")) == ({}, {})
    for root in ROOTS_THAT_ARE_BOUND:
        answer = ask(guest, "--self-test", f"ulimit -l 64; {root}")
        assert (answer.verdict, answer.facts["memlock_exempt"]) == (LOW, False)
        check_only_memlock_held_back(answer)


def test_under_sudo_the_users_limit_is_judged(guest):
    """The guests have no sudo. Like it, the stand-in gives root a limit of its own."""
    guest.run("install -m 4755 /usr/bin/setpriv sudo")
    for users, roots, verdict in (8 * MIB, "unlimited", LOW), (2048 * MIB, 8 * MIB, FINE):
        doctor = f"env {COUNT_FOR_ROOT} pvrdma-doctor --json"
        sudo = f"./sudo --reuid 0 prlimit --memlock={roots}: {doctor}"
        shell = f"prlimit --memlock={users}: env {AS_NOBODY} sh -c '{sudo}; exit'"
        answer = Answer.parse(guest.attempt(shell))
        assert (answer.verdict, answer.facts["users_memlock_bytes"]) == (verdict, users)
    guest.run("rm sudo")


def test_root_is_told_what_a_login_gets(guest):
    for lines, mib in SETTINGS.items():
        setting = f"echo '{lines}' >/etc/security/limits.d/a.conf"
        answer = ask_staged(guest, f"{NO_SETTINGS}{setting}; ulimit -l 16384")
        assert answer.facts["users_memlock_bytes"] == (mib and mib * MIB), lines
        assert answer.verdict == (LOW if mib and mib < 1024 else FINE)


def test_the_install_page_ends_the_advice(guest):
    step, = as_root("install.md", "Locked memory")
    login = f"{COUNT_FOR_NOBODY}runuser -u nobody -- pvrdma-doctor --json"
    for staging, verdict in ("", LOW), (step, FINE):
        staging = f"{NO_SETTINGS}ulimit -S -l 8192\n{staging}\n"
        assert ask_staged(guest, staging).verdict == verdict
        user = guest.attempt(f"unshare --mount sh -e <<'END'\n{staging}{login}\nEND")
        assert Answer.parse(user).verdict == verdict


@pytest.mark.parametrize("stack", [OURS, IN_TREE])
def test_self_test_under_any_limit(guest):
    """From 32 KiB, each step lets one more of a trial's objects be made."""
    passed = []
    for kib in 0, 4, 32, 40, 52, 56, 64, 128, 512, 8192:
        answer = ask(guest, "--self-test", f"ulimit -l {kib}; {AS_NOBODY}")
        check_only_memlock_held_back(answer)
        passed.append(len(answer.trials("passed")))
    assert passed[0] == 0 and passed == sorted(passed)
    assert "send" in answer.trials("passed")
    screen = guest.attempt(f"ulimit -l 0; {AS_NOBODY} pvrdma-doctor --self-test").output
    guest.console.allow("could not get umem")  # the in-tree driver's
    assert screen.endswith("The self-test could try nothing.\n")


def test_the_peers_limit_is_named(cluster, guest):
    address = cluster.server.adapter.ipv4
    cluster.server.start(f"ulimit -l 0; {AS_NOBODY} pvrdma-doctor --self-test --listen {address}")
    cluster.server.wait_until(tcp_listening(PORT))
    answer = ask(guest, f"--self-test --peer {address}")
    check_only_memlock_held_back(answer)
    assert answer.trials("not tried")["send"].startswith("the target's memlock")


def test_a_refusal_within_the_limit_is_still_the_adapters(cluster, guest):
    cluster.model.inject(guest.adapter, "refuse", on="create_qp")
    answer = ask(guest, "--self-test", f"ulimit -l 8192; {AS_NOBODY}")
    assert (answer.status, list(answer.trials("FAILED"))) == (1, ["send"])
