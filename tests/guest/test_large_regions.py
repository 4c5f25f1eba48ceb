"""The advertised max_mr_size registers at any alignment, and so do whole pages up to 1 GiB."""

import pytest

from guest.test_limits import logged_by
from harness.stack import OURS, Stack

pytestmark = pytest.mark.topology(memory_mib=2048)

ON_OUR_DRIVER = [OURS, Stack("ours", "stock")]
ON_IN_TREE_DRIVER = Stack("in-tree", "ours")


@pytest.mark.parametrize("stack", [*ON_OUR_DRIVER, ON_IN_TREE_DRIVER])
def test_the_advertised_size_at_the_end_of_a_page(cluster):
    cluster.client.run("largest_region unaligned")


@pytest.mark.parametrize("stack", [*ON_OUR_DRIVER, ON_IN_TREE_DRIVER])
def test_an_aligned_gibibyte(cluster):
    cluster.client.run("largest_region whole_pages")


@pytest.mark.parametrize("way", ["iova", "reregistered", "dmabuf"])
def test_the_other_ways_to_register(cluster, way):
    cluster.client.run("echo 1024 >/sys/module/udmabuf/parameters/size_limit_mb")
    cluster.client.run(f"largest_region {way}")


@pytest.mark.parametrize("stack", ON_OUR_DRIVER)
def test_one_page_more_is_logged(cluster):
    assert logged_by(cluster.client, "largest_region too_long") == [
        f"no new MR: asked for {1 << 30} bytes, but the limit is {(1 << 30) - 16} at page offset 16"
    ]


@pytest.mark.parametrize("stack", [ON_IN_TREE_DRIVER])
def test_our_provider_lets_the_in_tree_driver_log_it(cluster):
    cluster.client.run("largest_region too_long")
    cluster.client.console.expect("overflow 262145 pages in mem region")
