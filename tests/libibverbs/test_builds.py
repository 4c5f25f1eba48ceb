"""Whichever release's public headers the provider is built with, it works with every library."""

import subprocess

import pytest

from harness.libibverbs import DEBIAN_11, DEBIANS, SID
from harness.paths import CHECKOUT


@pytest.mark.packages("libibverbs")
@pytest.mark.parametrize("release", [DEBIAN_11, SID], ids=str)
def test_built_with_the_oldest_and_the_newest(release, tmp_path):
    sources = ["Makefile", "dkms.conf", "drivers", "include", "providers", "tools"]
    subprocess.run(["cp", "-R", *sources, tmp_path], cwd=CHECKOUT, check=True)
    options = ["WERROR=-Werror", f"CPPFLAGS=-isystem {release.root}/usr/include",
               f"LDFLAGS=-L{release.libraries} -Wl,-rpath-link,{release.libraries}",
               "RDMA_CORE=/usr/src/rdma-core"]
    subprocess.run(["make", "-s", "-j2", "provider", *options], cwd=tmp_path, check=True,
                   env={"PATH": "/usr/bin"})

    # The second is for the source tree, which is Debian 13's.
    libraries = {path.name for path in tmp_path.glob("build/*.so")}
    assert libraries == {f"libpvrdma-rdmav{release.abi}.so", "libpvrdma-rdmav34.so"}
    for other in DEBIANS:
        output = subprocess.check_output(tmp_path / "build/provider/check-provider", text=True,
                                         env={"LD_LIBRARY_PATH": other.libraries})
        assert output == f"{other.abi}\n"
