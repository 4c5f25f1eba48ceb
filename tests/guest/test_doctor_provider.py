"""pvrdma-doctor says why the stock provider serves, and its fix brings ours back."""

import pytest

from harness.doctor import ask_staged
from harness.libibverbs import PROVIDER_FILES, SID, UNKNOWN_ABI, renumber, spoil
from harness.paths import BUILD, CHECKOUT

pytestmark = [pytest.mark.packages("libibverbs"), pytest.mark.usefixtures("no_past_faults")]

ALTERED = BUILD / "rig/doctor-libraries"

# As the installer leaves it, in private copies of the three directories.
INSTALLED = f"""
unset RDMAV_DRIVERS
providers=/usr/lib/x86_64-linux-gnu/libibverbs
driver_file=/etc/libibverbs.d/vmw_pvrdma.driver
cp -L $providers/libvmw_pvrdma-* $providers/librxe-* .
mkdir -p /usr/lib/pvrdma
for dir in $providers /etc/libibverbs.d /usr/lib/pvrdma; do mount -t tmpfs tmpfs $dir; done
mv libvmw_pvrdma-* $providers
cp -a {PROVIDER_FILES}/* {CHECKOUT}/tools/install/enable-provider /usr/lib/pvrdma
ln -s /usr/lib/pvrdma/libpvrdma-rdmav*.so $providers
printf 'driver %s\\n' vmw_pvrdma pvrdma >$driver_file
"""
DISABLED = "rm $providers/libpvrdma-*; echo 'driver vmw_pvrdma' >$driver_file\n"
REMOVED = DISABLED + "rm /usr/lib/pvrdma/*\n"
SPOILT = f"""
export LD_LIBRARY_PATH={ALTERED}/spoilt:{SID.libraries}/libibverbs
cp -L {SID.libraries}/libibverbs/libvmw_pvrdma-* $providers
"""

# Like one of release 0.1.0 for another rdma-core, rxe's declines the device and gives no reason.
FIRST_RELEASE = REMOVED + """
ending=$(echo librxe-*); ending=${ending#librxe}
cp librxe$ending $providers/libpvrdma$ending
"""

# The staging, the finding, and a part of what the doctor says of it.
FAULTS = {
    "missing": (REMOVED, "provider-missing", "RDMAV_DRIVERS=/usr/lib/pvrdma/libpvrdma"),
    "outranked": ("export RDMAV_DRIVERS=vmw_pvrdma", "provider-outranked", "the variable RDMAV"),
    "refused at load": (SPOILT + "rm /usr/lib/pvrdma/check-provider", "provider-refused",
                        "verbs_qp"),
    "refused by the check": (SPOILT + DISABLED, "provider-refused", "verbs_qp"),
    "no check": (DISABLED + "rm /usr/lib/pvrdma/check-provider", "provider-refused",
                 "cannot run /usr/lib/pvrdma/check-provider: No such file"),
    "old rdma-core": (
        DISABLED + "mkdir -p old; cp $providers.so.1 old/libibverbs.so.1.11.32.0\n"
        "ln -sf libibverbs.so.1.11.32.0 old/libibverbs.so.1; export LD_LIBRARY_PATH=$PWD/old",
        "rdma-core-old", "32.0 is too old",
    ),
    "0.1.0, loaded": (FIRST_RELEASE + "echo 'driver pvrdma' >>$driver_file",
                      "provider-other-release", "install this release"),
    "0.1.0, other ABI": (FIRST_RELEASE + "mv $providers/libpvrdma-* $providers/libpvrdma-rdmav9.so",
                         "provider-other-release", "install this release"),
    "0.1.0, unlisted": (FIRST_RELEASE, "provider-unlisted", "install this release"),
}

CURABLE_FAULTS = {
    "unlisted": ("sed -i '$d' $driver_file\n", "provider-unlisted", "no line in"),
    "unknown ABI": (f"export LD_LIBRARY_PATH={ALTERED}/future\n"
                    f"cp {ALTERED}/future/libvmw_pvrdma-* $providers\n",
                    "provider-unlinked", f"ABI {UNKNOWN_ABI}"),
}


@pytest.fixture(scope="module", autouse=True)
def altered_libraries():
    spoil(SID.library, ALTERED / "spoilt/libibverbs.so.1")
    renumber(SID.library, SID.stock_provider, ALTERED / "future")


def check_stock_serves(guest, staging, finding, words):
    """Returns the fix."""
    answer = ask_staged(guest, INSTALLED + staging)
    assert answer.verdict == (0, [finding]), answer.facts["findings"]
    assert (answer.adapter["provider"], answer.adapter["port"]["state"]) == ("stock", "active")
    assert words in "{what} {fix}".format(**answer.facts["findings"][0])
    return answer.fixes[finding]


def check_ours_serves(guest, staging):
    answer = ask_staged(guest, INSTALLED + staging)
    assert (answer.verdict, answer.adapter["provider"]) == ((0, []), "ours")
    return answer.adapter["provider_path"]


def test_installed_provider_is_chosen(cluster):
    path = check_ours_serves(cluster.client, "")
    assert path.startswith("/usr/lib/x86_64-linux-gnu/libibverbs/libpvrdma")
    as_in_a_container = DISABLED + "export RDMAV_DRIVERS=/usr/lib/pvrdma/libpvrdma"
    assert check_ours_serves(cluster.client, as_in_a_container).startswith("/usr/lib/pvrdma/")


@pytest.mark.parametrize("fault", FAULTS)
def test_stock_provider_serves_when_ours_cannot(cluster, fault):
    check_stock_serves(cluster.client, *FAULTS[fault])


@pytest.mark.parametrize("fault", CURABLE_FAULTS)
def test_the_fix_brings_ours_back(cluster, fault):
    staging, finding, words = CURABLE_FAULTS[fault]
    fix = check_stock_serves(cluster.client, staging, finding, words)
    check_ours_serves(cluster.client, staging + fix.split(";")[0].removeprefix("sudo "))


def test_leftover_driver_file_is_named(cluster):
    # The directory's order is the file system's, so try the copy on both sides of the original.
    copy = "cd /etc/libibverbs.d; echo 'driver vmw_pvrdma' >old\n"
    renew = "cp vmw_pvrdma.driver new; rm vmw_pvrdma.driver; mv new vmw_pvrdma.driver"
    answers = [ask_staged(cluster.client, INSTALLED + each) for each in (copy, copy + renew)]
    fixes = sorted((answer.fixes for answer in answers), key=len)
    assert fixes == [{}, {"provider-outranked": "remove /etc/libibverbs.d/old"}]
