"""Programs are offered only what they can use, even through the stock provider."""

import pytest

from harness.stack import Stack


@pytest.mark.parametrize("stack", [Stack("ours", "stock")])
def test_memory_extensions_are_for_the_kernel_alone(cluster):
    cluster.client.run("no_memory_extensions")
