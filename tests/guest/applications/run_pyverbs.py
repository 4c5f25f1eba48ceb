"""Runs a share of rdma-core's own suite in a guest, and prints each test's outcome as JSON.

Usage: run_pyverbs.py SUITE_DIR SHARE SHARES [OPTION...]    (the options are the suite's)
"""

import gc
import importlib
import json
import os
import sys
import unittest
from collections.abc import Iterator
from unittest import mock


def flatten(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def run(test: unittest.TestCase) -> tuple[str, str]:
    result = unittest.TestResult()
    unittest.TestSuite([test]).run(result)
    for _, trace in result.errors + result.failures:
        return "failed", trace
    for _, reason in result.skipped:
        return "skipped", reason
    return "passed", ""


def run_with_new_keys(test):
    """Tells each side the other's key again after every re-registration."""
    resources = sys.modules["tests.test_mr"].MRRes
    rereg_mr = resources.rereg_mr

    def rereg_and_tell(*args, **kwargs):
        rereg_mr(*args, **kwargs)
        test.sync_remote_attr()

    with mock.patch.object(resources, "rereg_mr", rereg_and_tell):
        return run(test)


def outcome_of(test: unittest.TestCase) -> tuple[str, str]:
    outcome = run(test)
    if outcome[0] == "failed" and "rereg" in test.id() and run_with_new_keys(test)[0] == "passed":
        return "passed with new keys", outcome[1]
    return outcome


def main() -> None:
    directory, share, shares = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    del sys.argv[1:4]
    sys.path[:0] = [directory, f"{directory}/tests"]
    importlib.import_module("args_parser").parser.parse_args()
    suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module("tests"))
    for test in list(flatten(suite))[share::shares]:
        outcome = [test.id().removeprefix("tests."), *outcome_of(test)]
        print("\nOUTCOME", json.dumps(outcome), flush=True)


if __name__ == "__main__":
    # The collector would close what a skipped test leaves behind after its context.
    gc.disable()
    main()
    os._exit(0)
