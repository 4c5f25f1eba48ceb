"""An update of rdma-core needs no action, whichever ABI number it brings."""

import pytest

from harness.installation import (DRIVER_FILE, OURS_LAST, STOCK_ONLY, loaded_providers,
                                  ours_then_stock)
from harness.libibverbs import SID, UNKNOWN_ABI, renumber, spoil

pytestmark = pytest.mark.packages("libibverbs")

ENABLE = "/usr/lib/pvrdma/enable-provider"
UPGRADE_TO_SID = "dpkg --install /srv/archive/sid/*.deb"

# A package that replaces libibverbs and the stock provider. The other providers do not follow.
INSTALL_FUTURE = f"""
find /etc/libibverbs.d -type f ! -path {DRIVER_FILE} -delete
library=$(realpath /usr/lib/x86_64-linux-gnu/libibverbs.so.1)
install -D $future/libibverbs.so.1 /tmp/future$library
install -D $future/libvmw_pvrdma-* -t /tmp/future/usr/lib/x86_64-linux-gnu/libibverbs
mkdir /tmp/future/DEBIAN
printf '%s\\n' 'Package: future' 'Version: 1' 'Architecture: amd64' 'Replaces: libibverbs1' \\
    'Maintainer: -' 'Description: -' >/tmp/future/DEBIAN/control
dpkg-deb --build /tmp/future
dpkg --install /tmp/future.deb
"""


def future_release(tree, name, fits):
    """The script that installs one."""
    directory = tree.shared / name
    renumber(SID.library, SID.stock_provider, directory)
    if not fits:
        spoil(directory / "libibverbs.so.1", directory / "libibverbs.so.1")
    return f"future=/mnt/shared/{name}\n{INSTALL_FUTURE}"


def links_for(tree, abi):
    return tree.fork().run(f"find /usr/lib -name libpvrdma-rdmav{abi}.so").split()


@pytest.fixture(scope="module")
def on_sid(from_packages):
    return from_packages.staged(UPGRADE_TO_SID)


def test_known_number_needs_no_trigger(from_clone):
    tree = from_clone.staged(UPGRADE_TO_SID)
    assert loaded_providers(tree) == ours_then_stock(SID.abi)


def test_unknown_number_is_accepted_for_as_long_as_it_is_installed(on_sid):
    assert loaded_providers(on_sid) == ours_then_stock(SID.abi)
    future = on_sid.staged(future_release(on_sid, "fitting", fits=True))
    assert loaded_providers(future) == ours_then_stock(UNKNOWN_ABI)

    assert links_for(future.staged("apt purge pvrdma-provider"), "*") == []
    back = future.staged(f"dpkg --purge future; {UPGRADE_TO_SID}")
    assert loaded_providers(back) == ours_then_stock(SID.abi)
    assert links_for(back, UNKNOWN_ABI) == []


def test_unknown_number_that_fails_the_test_gets_the_stock_provider_and_no_warning(on_sid):
    tree = on_sid.fork()
    assert "the stock provider serves" in tree.run(future_release(tree, "unfitting", fits=False))
    assert tree.run(f"cat {DRIVER_FILE}") == STOCK_ONLY
    assert loaded_providers(tree) == [f"libvmw_pvrdma-rdmav{UNKNOWN_ABI}.so"]

    back = tree.staged(f"dpkg --purge future; {UPGRADE_TO_SID}")
    assert loaded_providers(back) == ours_then_stock(SID.abi)


@pytest.mark.parametrize("found", [
    "driver vmw_pvrdma", "driver pvrdma\ndriver vmw_pvrdma\n", OURS_LAST,
], ids=["unended", "ours-first", "in-order"])
def test_our_line_ends_up_last_and_once(from_packages, found):
    tree = from_packages.staged(f"printf '{found}' >{DRIVER_FILE}; {ENABLE}")
    assert tree.run(f"cat {DRIVER_FILE}") == OURS_LAST


def test_rival_file_is_named(from_packages):
    output = from_packages.fork().run(f"echo driver vmw_pvrdma >{DRIVER_FILE}.rpmnew; {ENABLE}")
    assert f"remove {DRIVER_FILE}.rpmnew" in output


@pytest.mark.parametrize("command, status, message", [
    (f"{ENABLE} --help", 2, "usage"),
    (f"runuser -u user {ENABLE}", 1, "needs root"),
    (f"rm {DRIVER_FILE}; {ENABLE}", 1, "is missing"),
])
def test_bad_use(from_packages, command, status, message):
    result = from_packages.fork().attempt(command)
    assert (result.status, message in result.output) == (status, True), result
