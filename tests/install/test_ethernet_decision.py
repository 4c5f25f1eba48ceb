"""Which driver pvrdma-ethernet chooses, on a Debian guest's files and a sysfs of plain ones."""

import shlex

import pytest

from harness.installation import NO_INITRAMFS

SOFTDEP = "softdep vmxnet3 pre: vmw_pvrdma_first"
OPTION = "options vmw_pvrdma ethernet=0"
SETTING = "/etc/modprobe.d/00-vmw_pvrdma.conf"
NETWORK = "/etc/systemd/network/a.network"
RULES = "/etc/udev/rules.d/70-a.rules"

# "nic SLOT NAME DRIVER" is an interface, and "adapter" has the RDMA function too.
FUNCTIONS = """
nic() {
    function=/sys/bus/pci/devices/0000:00:0$1.0
    rm -rf $function; mkdir -p $function/net/$2 /sys/class/net/$2
    echo pci:v000015ADd000007B0sv000015AD >$function/modalias
    ln -s ../../drivers/$3 $function/driver; ln -sfn $function /sys/class/net/$2/device
}
adapter() {
    nic "$@"; mkdir -p ${function%0}1; echo pci:v000015ADd00000820sv0 >${function%0}1/modalias
}
program() { echo "$2" >/usr/lib/ccache/$1; chmod +x /usr/lib/ccache/$1; }
arguments() { echo "$*" >/tmp/cmdline; mount --bind /tmp/cmdline /proc/cmdline; }
"""
STOCK = "adapter 5 ens5 vmxnet3\n"
TWO_NICS = STOCK + "nic 4 ens4 vmxnet3\n"
OURS = "adapter 5 ens5 vmw_pvrdma_eth; program ip 'echo 2: ens5 inet 192.0.2.1/28'\n"
OURS_UNCONFIGURED = OURS + "program ip true\n"
KERNEL_ORDER = "nic 4 eth1 vmxnet3; arguments ro net.ifnames=0\n"
TUNNEL = "mkdir /sys/class/net/t0; echo DEVTYPE={} >/sys/class/net/t0/uevent\n"


def write(file, text):
    return f"mkdir -p '{file.rsplit('/', 1)[0]}'; printf '%s\\n' {shlex.quote(text)} >'{file}'\n"


MENTIONS = [
    (NETWORK, "[Match]\nDriver=vmxnet3"),
    (NETWORK, "[Match]\nDriver=vmx*"),
    (NETWORK, "[Match]\nDriver = e1000e \\\n  *net3"),
    (NETWORK, "[Match]\nDriver=v?x*"),
    (NETWORK, "[Match]\nDriver=*[0-9]"),
    (NETWORK, "[Match]\nDriver=!vmxnet3"),
    (NETWORK, "[Match]\nDriver=!vmw*"),
    (NETWORK, "[Match]\nDriver=vmxnet3 vmw_pvrdma"),
    (NETWORK, "[Match]\nProperty=ID_NET_DRIVER=*xne*"),
    ("/run/systemd/network/a.link", "[Match]\nDriver=vmx*"),
    ("/usr/lib/systemd/network/a.network.d/b.conf", "[Match]\nDriver=vmx*"),
    ("/etc/netplan/a.yaml", "match:\n  driver:\n    - e1000\n    # and\n    - '*x*'"),
    ("/usr/lib/netplan/a.yaml", 'match: {driver: ["e1000", "vmx*"]}'),
    ("/run/netplan/a.yaml", 'name: &nic "vmx*"\nmatch:\n  driver: *nic'),
    (RULES, 'SUBSYSTEM=="net", DRIVERS=="vmxnet3", NAME="lan0"'),
    (RULES, 'SUBSYSTEM=="net", \\\n DRIVERS=="e1000|v*3", NAME="lan0"'),
    ("/usr/lib/udev/rules.d/70-a.rules", 'ENV{ID_NET_DRIVER}=="*t3", NAME="lan0"'),
    ("/etc/udev/hwdb.d/a.hwdb", "net:naming:drvmxnet3:*\n ID_NET_NAME_ALLOW=0"),
    ("/etc/NetworkManager/conf.d/a.conf", "[device]\nmatch-device=driver:vmxnet3/1.9"),
    ("/usr/lib/NetworkManager/conf.d/a.conf", "unmanaged-devices=*,except:driver:vmx*"),
    ("/etc/NetworkManager/system-connections/Wired 1.nmconnection", "[match]\ndriver=*net*;"),
    ("/etc/NetworkManager/dispatcher.d/a", "ethtool -i $1 | grep -q '^driver: vmx'"),
    ("/etc/sysconfig/network-scripts/ifcfg-a", 'MATCH_DRIVER="vmx*"'),
    ("/etc/sysconfig/network/ifcfg-a", "PRE_UP_SCRIPT=wicked:tune-VMXNET3"),
    ("/etc/wicked/ifconfig/a.xml", "<driver>\n  vmxnet3\n</driver>"),
    ("/etc/network/interfaces.d/a", "pre-up ethtool -i $IFACE | grep -E '^driver: v.*3$'"),
    ("/etc/cloud/cloud.cfg.d/a.cfg", "match:\n  driver: vmxnet3"),
    ("/var/lib/cloud/seed/nocloud/network-config", '{"match": {"driver": "vmx*"}}'),
    ("/etc/systemd/system/a.service", "ExecStart=/bin/tune /sys/bus/pci/drivers/vmxnet3"),
    ("/etc/modprobe.d/a.conf", "options vmxnet3 disable_lro=1"),
]

HARMLESS = [
    (NETWORK, "[Match]\n# Driver=vmxnet3\nName=en*"),
    (NETWORK, "[Match]\nDriver=*"),
    (NETWORK, "[Match]\nDriver=vm*"),
    (NETWORK, "[Match]\nDriver=e1000* veth\nName=*3"),
    (RULES, 'SUBSYSTEM=="net", DRIVERS=="?*", KERNEL=="*[0-9]", NAME="lan0"'),
    ("/etc/cloud/cloud.cfg.d/a.cfg", "ssh_authorized_keys: [ssh-ed25519 AAAAC3vmXq+net3]"),
    ("/run/udev/data/n2", "E:ID_NET_DRIVER=vmxnet3"),
    ("/run/systemd/netif/links/2", "DRIVER=vmxnet3"),
    ("/usr/lib/modprobe.d/vmw_pvrdma-softdep-1.conf", "softdep vmxnet3 pre: vmw_pvrdma_eth"),
]

UNSTABLE_NAMES = {
    "this boot": "arguments ro net.ifnames=0 quiet",
    "as a word": "arguments net.ifnames=off",
    "grub": write("/etc/default/grub", 'GRUB_CMDLINE_LINUX="net.ifnames=0"'),
    "grub.d": write("/etc/default/grub.d/a.cfg", "GRUB_CMDLINE_LINUX='a net.ifnames=0 b'"),
    "grubenv": write("/boot/grub2/grubenv", "kernelopts=ro net.ifnames=0"),
    "entry": write("/boot/loader/entries/a.conf", "options ro net.ifnames=0"),
    "masked link": "ln -s /dev/null /etc/systemd/network/99-default.link",
    "masked rules": "ln -s /dev/null /etc/udev/rules.d/80-net-setup-link.rules",
    "policy": write("/etc/systemd/network/99-default.link.d/a.conf", "[Link]\nNamePolicy="),
    "original name": write("/run/systemd/network/a.link", "OriginalName=eth0\n[Link]\nName=lan"),
    "kernel name": write(RULES, 'KERNEL=="eth1", NAME="lan"'),
    "kernel number": write(RULES, 'SUBSYSTEM=="net", NAME="lan%n"'),
    "live name": "mv /sys/class/net/ens5 /sys/class/net/eth0",
}

FOR_VMXNET3 = write(NETWORK, "Driver=vmxnet3")
FOR_OURS = write("/etc/systemd/network/b.network", "Driver=vmw_pvrdma")
OLD_ADVICE = write(NETWORK, "Driver=vmxnet3 vmw_pvrdma_eth")
MINE = "/etc/modprobe.d/mine.conf"

# A guest, the line that it must get, and part of what it must be told.
GUESTS = {
    "clean": (TWO_NICS, SOFTDEP, "boot it with vmw_pvrdma.ethernet=0"),
    "clean image": ("", SOFTDEP, "pvrdma-ethernet off"),
    "link": (write("/srv/a", "Driver=vmx*") + f"ln -s /srv/a {NETWORK}", OPTION, NETWORK),
    "linked directory": (write("/srv/n/a", "driver: vmx*") + "ln -s /srv/n /etc/netplan",
                         OPTION, "/etc/netplan/a"),
    "no awk": (FOR_VMXNET3 + "program awk false", OPTION, "mentions vmxnet3"),
    "one NIC": ("adapter 5 eth0 vmxnet3; arguments net.ifnames=0", SOFTDEP, ""),
    "two adapters": ("adapter 5 eth0 vmxnet3; adapter 6 eth1 vmxnet3", OPTION, "called eth0"),
    "NIC in a namespace": (STOCK + KERNEL_ORDER + "rm -r /sys/class/net/eth1", OPTION, "move"),
    "adapter to come": (KERNEL_ORDER, OPTION, "move"),
    "commented argument": (TWO_NICS + write("/etc/default/grub", "# net.ifnames=0"), SOFTDEP, ""),
    "stable names": (TWO_NICS + "arguments net.ifnames=1", SOFTDEP, ""),
    "vxlan": (STOCK + TUNNEL.format("vxlan"), OPTION, "the tunnel t0"),
    "geneve": (STOCK + TUNNEL.format("geneve"), OPTION, "the tunnel t0"),
    "bridge": (STOCK + TUNNEL.format("bridge"), SOFTDEP, ""),
    "tunnel not offloaded": (STOCK + TUNNEL.format("vxlan")
                             + "program ethtool 'echo tx-udp_tnl-segmentation: off'", SOFTDEP, ""),
    "prepared for ours": (STOCK + FOR_OURS, SOFTDEP, "b.network names our driver"),
    "image for ours": (FOR_OURS + FOR_VMXNET3 + KERNEL_ORDER, SOFTDEP, "names our driver"),
    "a file for each": (STOCK + FOR_OURS + FOR_VMXNET3, OPTION, NETWORK),
    "rule for function 1": (STOCK + KERNEL_ORDER + write(
        RULES, 'SUBSYSTEM=="infiniband", DRIVERS=="vmw_pvrdma"'), OPTION, "move"),
    "upgrade": (OURS + TUNNEL.format("vxlan"), SOFTDEP, ""),
    "upgrade, old advice": (OURS + OLD_ADVICE, OPTION, "write vmw_pvrdma"),
    "upgrade, no address": (OURS_UNCONFIGURED + FOR_VMXNET3, OPTION, NETWORK),
    "upgrade, in a bond": (OURS_UNCONFIGURED + FOR_VMXNET3
                           + "ln -s ../bond0 /sys/class/net/ens5/upper_bond0", SOFTDEP, ""),
    "upgrade, another NIC's file": (OURS + FOR_VMXNET3, SOFTDEP, f"before you reboot: {NETWORK}"),
    "upgrade, matches ours": (OURS_UNCONFIGURED + FOR_OURS + FOR_VMXNET3, SOFTDEP, "names our"),
    "upgrade, rule for ours": (OURS_UNCONFIGURED + FOR_VMXNET3 + write(
        RULES, 'SUBSYSTEM=="net", DRIVERS=="vmw_pvrdma_eth", NAME="lan"'), SOFTDEP, RULES),
    "upgrade, settled names": (OURS + KERNEL_ORDER + OLD_ADVICE, SOFTDEP, "have settled"),
    "opted out": (OURS + write(MINE, "options vmw-pvrdma \\\n ethernet=N"), OPTION, MINE),
    "opted out of settled names": (OURS + KERNEL_ORDER + write(
        MINE, "options vmw_pvrdma ethernet=0"), OPTION, "before you reboot: interface names"),
    "opted in": (FOR_VMXNET3 + write(MINE, "options vmw_pvrdma ethernet=1"), SOFTDEP, MINE),
    "last option": (write(MINE, "options vmw_pvrdma ethernet=1 ethernet=0"), OPTION, MINE),
    "commented option": (write(MINE, "# options vmw_pvrdma ethernet=0"), SOFTDEP, ""),
    "rescued": (STOCK + "arguments vmw_pvrdma.ethernet=0", OPTION, "/proc/cmdline"),
    "opted in at boot": (FOR_VMXNET3 + "arguments vmw_pvrdma.ethernet=1", SOFTDEP, "cmdline"),
}


@pytest.fixture(scope="module")
def guest(clean):
    return clean.staged(NO_INITRAMFS + "make -s -C /home/user/pvrdma boot-files DESTDIR=")


def run(tree, script):
    """Returns the lines that modprobe now has from us, and what the script printed."""
    output = tree.run(f"{FUNCTIONS}{script}\necho ===; grep -v '^#' {SETTING}")
    said, setting = output.split("===\n")
    return setting.strip(), said


def install(tree, staging=""):
    return run(tree, f"{staging}\npvrdma-ethernet configure; pvrdma-ethernet")


def numbered(files):
    """Under names of their own, so that one run judges them all."""
    return {f"/{number}-".join(file.rsplit("/", 1)): text
            for number, (file, text) in enumerate(files)}


def test_each_mention_leaves_it_to_vmxnet3(guest):
    files = numbered(MENTIONS)
    setting, said = install(guest.fork(), STOCK + "".join(map(write, files, files.values())))
    assert setting == OPTION and "pvrdma-ethernet on" in said
    assert {file: text for file, text in files.items() if f"Because {file} " not in said} == {}


def test_file_that_treats_both_drivers_alike_is_no_reason(guest):
    files = numbered(HARMLESS)
    setting, said = install(guest.fork(), STOCK + "".join(map(write, files, files.values())))
    assert setting == SOFTDEP and "Because" not in said, said


@pytest.mark.parametrize("sign", UNSTABLE_NAMES)
def test_names_that_could_move_leave_it_to_vmxnet3(guest, sign):
    setting, said = install(guest.fork(), TWO_NICS + UNSTABLE_NAMES[sign])
    assert setting == OPTION and "names could move" in said


@pytest.mark.parametrize("name", GUESTS)
def test_guest(guest, name):
    staging, expected, words = GUESTS[name]
    setting, said = install(guest.fork(), staging)
    assert setting == expected and words in said


def test_what_debian_11_ships_is_no_reason(debian_11):
    tree = debian_11.staged("make -s -C /home/user/pvrdma boot-files DESTDIR=")
    assert install(tree, TWO_NICS)[0] == SOFTDEP
    assert install(tree, write(NETWORK, "Driver=*t[0-9]"))[0] == OPTION


def test_choice_survives_installations_until_it_is_withdrawn(guest):
    tree = guest.fork()
    assert run(tree, STOCK + "pvrdma-ethernet off")[0] == install(tree)[0] == OPTION
    assert run(tree, "pvrdma-ethernet auto")[0] == SOFTDEP
    setting, said = run(tree, FOR_VMXNET3 + "pvrdma-ethernet on")
    assert setting == install(tree)[0] == SOFTDEP and f"before you reboot: {NETWORK}" in said
    assert run(tree, "pvrdma-ethernet auto")[0] == OPTION


def test_reasons_outlast_their_signs(guest):
    rescued = guest.fork()
    assert install(rescued, STOCK + "arguments vmw_pvrdma.ethernet=0")[0] == OPTION
    assert install(rescued)[0] == OPTION
    assert run(rescued, "pvrdma-ethernet auto")[0] == SOFTDEP

    handed_over = guest.fork()
    assert install(handed_over, OURS + KERNEL_ORDER)[0] == SOFTDEP
    assert install(handed_over, STOCK + KERNEL_ORDER)[0] == SOFTDEP
    removal = "rm /usr/sbin/pvrdma-ethernet; . /home/user/pvrdma/tools/install/boot.sh\n"
    assert "have settled" in handed_over.run(removal + "remove_ethernet_setting")


def test_command_fails_if_it_cannot_do_as_asked(guest):
    tree = guest.staged(write("/etc/modprobe.d/z.conf", "options vmw_pvrdma ethernet=0"))
    for command, status, words in [
        ("pvrdma-ethernet on", 1, "z.conf has ethernet=0"),
        ("runuser -u user pvrdma-ethernet off", 1, "needs root"),
        ("pvrdma-ethernet yes", 2, "Usage"),
    ]:
        result = tree.attempt(command)
        assert result.status == status and words in result.output, result
