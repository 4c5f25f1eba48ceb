"""Runs the C unit tests that the build lists in UNIT_TESTS."""

import os
import subprocess

import pytest


@pytest.mark.parametrize("program", os.environ["UNIT_TESTS"].split(), ids=os.path.basename)
def test_program(program):
    # ThreadSanitizer cannot map its shadow memory under some kernels' address randomisation.
    command = ["setarch", "--addr-no-randomize", program]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
