"""The doctor's command line, which needs no guest."""

import re
import subprocess

import pytest

from harness.paths import BUILD, CHECKOUT


def doctor(*arguments):
    command = [BUILD / "pvrdma-doctor", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ("--nonsense", "unrecognized option"),
        ("extra", "unexpected argument"),
        ("--peer 192.0.2.1", "need --self-test"),
        ("--self-test --peer 192.0.2.1 --listen 192.0.2.2", "give one"),
        ("--self-test --port 7", "needs --listen or --peer"),
        ("--self-test --peer 192.0.2.1 --port 65536", "from 1 to 65535"),
        ("--report /nonexistent/report", "cannot write"),
    ],
)
def test_bad_usage(arguments, complaint):
    result = doctor(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr


def test_manual_has_every_option():
    options = set(re.findall(r"--[a-z-]+", doctor("--help").stdout))
    manual = (CHECKOUT / "tools/doctor/pvrdma-doctor.1").read_text().replace("\\-", "-")
    assert "--json" in options and options == set(re.findall(r"--[a-z-]+", manual))


def test_troubleshooting_page_has_every_finding():
    rules = "".join(path.read_text() for path in CHECKOUT.glob("tools/doctor/diagnose*.c"))
    findings = set(re.findall(r'add_finding\(\s*diagnosis,[^,]*,\s*"([a-z-]+)"', rules))
    page = (CHECKOUT / "docs/troubleshooting.md").read_text()
    assert "no-adapter" in findings and findings == set(re.findall(r"^\| `([a-z-]+)`", page, re.M))
