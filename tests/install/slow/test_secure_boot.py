"""Secure Boot in real firmware: what the kernel loads, and that the installer foresees it."""

import re
import shutil
from contextlib import closing

import pytest

from harness.cluster import RDMA_CM_LISTENING
from harness.disk import logged_in, make_disks
from harness.doctor import Answer
from harness.installation import MAKE_INSTALL, SMALL_MODULE, follow, follow_readme
from harness.manual import documented
from harness.secure_boot import (SecureBootCluster, add_key_tools_archive, in_db, in_mok_list,
                                 validation_off)
from harness.tree import CLEAN_DEBIAN_11, RELEASE, as_user

pytestmark = pytest.mark.packages("demo", "test", "secure-boot")

CLONE = "/home/user/pvrdma"
PACKAGE = f"{CLONE}/build/pvrdma-modules-*.deb"
DOCTOR = f"{CLONE}/build/pvrdma-doctor --json"
LOCKDOWN = "cat /sys/kernel/security/lockdown"
SIGNER = RELEASE + "modinfo -k $release -F signer vmw_pvrdma"
SHARED_SIGNER = "PVRDMA module signing\n"

# The installer's own checks, without the minutes of emulated compiling that follow them.
CHECK = f"cd {CLONE}; . tools/install/local.sh; check_system; stop_if_refused"

# A setting lasts for one check.
PRIVATE_SETTINGS = """
cp -a /etc/dkms /run/dkms; mount --bind /run/dkms /etc/dkms
mount -t tmpfs tmpfs /root
key=/var/lib/dkms/mok.key certificate=/var/lib/dkms/mok.pub
"""
OLD_DKMS = "mount --bind /opt/dkms-2.8 /usr/sbin/dkms\n"
UBUNTU = "echo ID=ubuntu >/root/os-release; mount --bind /root/os-release /etc/os-release\n"
SIGN_TOOL = "echo sign_tool=/bin/true >>/etc/dkms/framework.conf\n"
KEY_PER_KERNEL = """
echo 'mok_certificate="/root/$kernelver.der"' >/etc/dkms/framework.conf.d/a.conf
"""

# Each is staged where DKMS's default key is enrolled, and has the refusal that it must bring.
SETTINGS = [
    ("", None),
    (KEY_PER_KERNEL + "cp $certificate /root/$(uname -r).der", None),
    (KEY_PER_KERNEL + "cp /opt/other.der /root/$(uname -r).der", "import /root/6.*amd64.der"),
    ("echo mok_signing_key=/root/gone >>/etc/dkms/framework.conf", "/root/gone or its cert"),
    ("echo mok_signing_key=pkcs11:id=1 >>/etc/dkms/framework.conf", None),
    (UBUNTU, "-out /var/lib/shim-signed/mok/MOK.der"),
    (UBUNTU + "echo mok_signing_key=$key >>/etc/dkms/framework.conf", None),
    (OLD_DKMS, "only through a sign_tool"),
    (OLD_DKMS + SIGN_TOOL, "-keyout /root/mok.priv -outform DER -out /root/mok.der"),
    (OLD_DKMS + SIGN_TOOL + "cp $key /root/mok.priv; cp $certificate /root/mok.der", None),
    (OLD_DKMS + "mount -t tmpfs tmpfs /var/lib; mkdir -p /var/lib/shim-signed/mok\n"
     "cp /bin/true /root/kmodsign; PATH=$PATH:/root", "-out /var/lib/shim-signed/mok/MOK.der"),
]

# Everything on the disk but what the system itself writes.
FILES = r"find /boot /etc /usr /var/lib/dkms -xdev -printf '%p %s %T@\n' | sha256sum"


def commands(heading, block=0):
    return documented("secure-boot.md", heading)[block]


def take(tree, path):
    tree.fork().run(f"install -m 644 {path} /mnt/shared")
    return tree.shared / path.split("/")[-1]


@pytest.fixture(scope="module")
def with_archive(clean):
    tree = clean.fork()
    add_key_tools_archive(tree)
    return tree


@pytest.fixture(scope="module")
def with_shared_key(with_archive):
    return with_archive.staged(as_user(commands("One key for many guests")))


@pytest.fixture(scope="module")
def shared_certificate(with_shared_key):
    return take(with_shared_key, "/home/user/pvrdma.der")


@pytest.fixture(scope="module")
def beside_package(with_archive, with_shared_key):
    """A tree that was handed the signed package, and not the key."""
    build = "release=$(ls /lib/modules)\n" + commands("Signing a binary package")
    with_shared_key.staged(f"{as_user(build)}\ncp {PACKAGE} /mnt/shared")
    return with_archive.staged(as_user("mkdir build; cp /mnt/shared/pvrdma-modules-*.deb build"))


def check_refusal(guest, command, complaint):
    """Returns the commands of the fix."""
    before = guest.run(FILES)
    result = guest.attempt(command)
    refusal = re.search(f"Secure Boot is on, and .*{complaint}.*\n  Fix: (.*?)(; then .*)?\n"
                        "pvrdma: nothing was changed", result.output)
    assert result.status and refusal, result.output
    assert guest.run(FILES) == before
    return refusal[1]


def check_settings(guest):
    for staging, complaint in SETTINGS:
        result = guest.attempt(f"rm -rf /run/dkms; unshare --mount sh -e <<'END'\n"
                               f"{PRIVATE_SETTINGS}{staging}\n{CHECK}\nEND")
        if complaint:
            assert result.status and re.search(complaint, result.output), (staging, result)
        else:
            assert (result.status, result.output) == (0, ""), staging


def test_without_an_enrolled_key(clean, beside_package, tmp_path):
    """The module is put in place by force. The second guest's shim does not validate."""
    tree = beside_package.staged(f"""
        apt install mokutil openssl
        dpkg-deb --extract {PACKAGE} /tmp/package
        cp -R /tmp/package/usr/lib/modules/$release/updates $modules; depmod $release
        {as_user("make doctor")}
    """)
    make_disks([tree, tree])
    with closing(SecureBootCluster(clean, [[], validation_off(tmp_path)])) as cluster:
        strict, lax = cluster.guests
        assert "[integrity]" in strict.run(LOCKDOWN)
        assert "Key was rejected by service" in strict.attempt("modprobe vmw_pvrdma").output
        assert Answer.parse(strict.attempt(DOCTOR)).verdict == (1, ["secure-boot"])
        check_refusal(strict, f"dpkg --install {PACKAGE}", "signed this module is not enrolled")

        fix = check_refusal(strict, MAKE_INSTALL, "mok.key or its certificate is missing")
        strict.run(f"printf 'word\\nword\\n' | {{ {fix}; }}")
        assert "CN=DKMS" in strict.run("mokutil --list-new")
        # A request that nobody has confirmed yet is not enough.
        fix = check_refusal(strict, MAKE_INSTALL, "DKMS's signing key is not enrolled")
        assert f"sudo {fix}" == commands("One guest", 1)

        assert "validation is disabled" in lax.run("mokutil --sb-state")
        assert lax.run(CHECK) == ""
        assert Answer.parse(lax.attempt(DOCTOR)).facts["module"] == "ours"
        lax.run("rmmod vmw_pvrdma")
        assert Answer.parse(lax.attempt(DOCTOR)).verdict == (1, ["module-not-loaded"])


def test_with_an_enrolled_key(clean, with_archive, beside_package, shared_certificate):
    """One guest has DKMS's own key in shim's list, and the other the shared key in db."""
    shutil.copy(CLEAN_DEBIAN_11 / "usr/sbin/dkms", clean.shared / "dkms-2.8")
    from_clone = with_archive.staged(as_user(commands("One guest")) + f"""
        cp /mnt/shared/dkms-2.8 /opt; cp /mnt/shared/{shared_certificate.name} /opt/other.der
    """)
    follow_readme(from_clone)
    follow(from_clone, "Locked memory")
    own_certificate = take(from_clone, "/var/lib/dkms/mok.pub")
    from_package = beside_package.staged(as_user(commands("Signing a binary package", 1)))

    make_disks([from_clone, from_package])
    enrolments = [in_mok_list(own_certificate), in_db(shared_certificate)]
    with closing(SecureBootCluster(clean, enrolments)) as cluster:
        cluster.check_interface("vmw_pvrdma_eth")
        for guest, signer in zip(cluster.guests, ["DKMS module signing key\n", SHARED_SIGNER]):
            assert "[integrity]" in guest.run(LOCKDOWN)
            assert guest.run(logged_in(commands("Checking"))) == f"SecureBoot enabled\n{signer}"
            # Out of tree, and not E for unsigned.
            assert guest.run("cat /sys/module/vmw_pvrdma/taint") == "O\n"

        server, client = map(logged_in, documented("verify.md", "Connections"))
        assert "ping data" in cluster.run_pair(server, client, RDMA_CM_LISTENING)[1]
        answer = Answer.parse(cluster.server.attempt("/usr/local/bin/pvrdma-doctor --json"))
        assert (answer.verdict, answer.adapter["provider"]) == ((0, []), "ours")

        check_settings(cluster.server)
        cluster.client.run(f"dpkg-deb --control {PACKAGE} scripts; scripts/preinst install")
        assert not (problems := cluster.take_problems()), "\n".join(problems)


def test_dkms_signs_with_the_shared_key(with_shared_key):
    tree = with_shared_key.staged(SMALL_MODULE + as_user(commands("Signing with DKMS")))
    follow_readme(tree)
    assert tree.run(SIGNER) == SHARED_SIGNER
