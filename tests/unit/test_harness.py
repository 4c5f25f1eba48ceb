"""The harness lets no fault pass that a test has not named."""

import pytest

from harness.console import Console
from harness.guest import CommandFailed
from harness.mutants import MUTANTS
from harness.paths import CHECKOUT
from harness.perftest import ATTEMPTS, MISTIMED, Run, first_well_timed

RESET = "[   12.345678] vmw_pvrdma 0000:00:05.1: resetting the device: it reported a fatal error"


def warn_of(function):
    return f"""[   20.000001] ------------[ cut here ]------------
[   20.000002] WARNING: CPU: 0 PID: 9 at fs/proc/generic.c:711 {function}+0x1/0x2
[   20.000003] Modules linked in: vmw_pvrdma(O)
[   20.000004] Call Trace:
[   20.000005] ---[ end trace 0000000000000000 ]---"""


def console_after(tmp_path, *messages):
    path = tmp_path / "console"
    path.write_text("what it said while booting\n")
    console = Console(path)
    with path.open("a", newline="\r\n") as serial_port:
        serial_port.write("".join(f"{each}\n" for each in messages))
    return console


@pytest.mark.parametrize(
    "stray",
    [
        "[   13.000000] vmw_pvrdma 0000:00:05.1: DESTROY_QP failed",
        "[   13.000000] BUG: KASAN: use-after-free while resetting the device",
        "[   13.000000] BUG: sleeping function called from clocksource_watchdog+0x10/0x20",
        "[   13.000000] clocksource: something that nobody has seen before",
        "[   13.000000] WARNING: possible recursive locking, 3 callbacks suppressed",
        warn_of("resetting the device"),
    ],
    ids=["other", "matching bug", "clocksource bug", "clocksource", "harmless words", "trace"],
)
def test_an_expected_warning_hides_no_other(tmp_path, stray):
    console = console_after(tmp_path, RESET, stray, RESET)
    console.expect("resetting the device")
    assert console.take_unclaimed() == [stray]


def test_a_known_bug_of_linux_hides_no_other(tmp_path):
    known, ours = warn_of("remove_proc_entry"), warn_of("pvrdma_dev_close")
    cut_short = ours.rpartition("\n")[0]
    console = console_after(tmp_path, ours, cut_short, known, RESET)
    console.allow_bug_of_linux("WARNING: .* remove_proc_entry")
    assert console.take_unclaimed() == [ours, *cut_short.splitlines(), RESET]


def test_harmless_messages_are_no_warnings(tmp_path):
    console = console_after(
        tmp_path,
        "[    9.100000] vmw_pvrdma: loading out-of-tree module taints kernel.",
        "[    9.200000] hrtimer: interrupt took 4021330 ns",
    )
    assert console.take_unclaimed() == []


@pytest.mark.parametrize("output, attempts", [(MISTIMED, ATTEMPTS), ("Completion with error", 1)])
def test_perftest_is_repeated_only_for_its_clock(output, attempts):
    made = []

    def attempt():
        made.append(output)
        raise CommandFailed(output)

    with pytest.raises(CommandFailed):
        first_well_timed(attempt)
    assert len(made) == attempts


def test_a_rate_from_an_untimed_clock_is_refused():
    row = " 8  20000  0.000000  0.000000  0.000000"
    with pytest.raises(CommandFailed):
        Run(False, f"{MISTIMED}: 0.61 < 0.9\n{row}", cost=None, server_cost=None).check_timed()


def test_every_mutant_still_fits_the_source():
    stale = [each.name for each in MUTANTS
             if (CHECKOUT / each.file).read_text().count(each.original) != 1]
    assert len(MUTANTS) >= 30 and not stale
