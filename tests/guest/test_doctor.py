"""pvrdma-doctor tells the truth about a healthy guest, and names each staged fault."""

import re

import pytest

from harness import device
from harness.cluster import tcp_listening
from harness.doctor import AS_NOBODY, NO_MODULES, VERSION, ask, ask_staged, with_version
from harness.perftest import PERFTEST_PORT, first_well_timed
from harness.stack import IN_TREE, Stack
from harness.wait import wait_for

pytestmark = pytest.mark.usefixtures("no_past_faults")

PORT_STATE_OFFSET, PORT_DOWN = 16, 1
MTU_2048 = 4

HEADERS = "mkdir $modules/build; touch $modules/build/.config\n"

MODULE_FAULTS = {
    "module-not-loaded": "",
    "headers-missing": NO_MODULES,
    "module-missing": NO_MODULES + HEADERS,
    "core-replaced": NO_MODULES + "echo updates/dkms/ib_core.ko.xz: >$modules/modules.dep",
    "rdma-modules-missing": NO_MODULES + "echo updates/vmw_pvrdma.ko: >$modules/modules.dep",
}

ETHERNET_SETTING = """
mount -t tmpfs tmpfs /etc/modprobe.d
echo '{}' >/etc/modprobe.d/00-vmw_pvrdma.conf
"""

# As the module of release 0.1.0 shows itself.
LOADED_WITHOUT_VERSION = """
cd /sys/module/vmw_pvrdma; mount -t tmpfs tmpfs $PWD; cd $PWD
mkdir parameters; echo Y >parameters/ethernet
"""


def test_facts_of_a_healthy_guest(cluster):
    guest = cluster.client
    answer = ask(guest)
    adapter = answer.adapter
    assert answer.verdict == (0, [])
    assert (answer.facts["module"], adapter["provider"]) == ("ours", "ours")
    assert (adapter["ethernet_driver"], adapter["rdma_driver"]) == ("vmw_pvrdma_eth", "vmw_pvrdma")
    assert adapter["rdma_function"] == guest.adapter.pci_address(1)
    assert (adapter["mac"], adapter["address"]) == (guest.adapter.mac, guest.adapter.ipv4)
    assert (adapter["device_version"], adapter["roce_version"]) == (20, 2)
    assert (adapter["port"]["state"], adapter["ethernet_mtu"]) == ("active", 1500)
    gid = f"/sys/class/infiniband/{adapter['device']}/ports/1/gids/{adapter['gid_index']}"
    assert guest.run(f"cat {gid}").strip().endswith("ffff:c000:0202")


def test_its_commands_work_and_show_as_holders_and_traffic(cluster):
    screen = cluster.server.run("pvrdma-doctor")
    print(screen)
    assert len(screen.splitlines()) <= 24 and max(map(len, screen.splitlines())) <= 80
    here, there = re.findall("ib_write_bw .*", screen)

    def bytes_of_a_run():
        before = ask(cluster.client).adapter["counters"]["tx_bytes"]
        cluster.run_pair(f"{here} -n 50", f"{there} -n 50", tcp_listening(PERFTEST_PORT))
        return ask(cluster.client).adapter["counters"]["tx_bytes"] - before

    assert first_well_timed(bytes_of_a_run) == 50 * 65536

    holder = cluster.server.start("exec ibv_srq_pingpong -g 0 -q 1")
    cluster.server.wait_until(tcp_listening(PERFTEST_PORT))
    adapter = ask(cluster.server).adapter
    holders = {each["name"]: each for each in adapter["holders"]}
    program = holders["ibv_srq_pingpon"]
    assert program["pid"] == holder.pid
    assert [program[key] for key in ("qps", "cqs", "srqs", "mrs")] == [1, 1, 1, 1]
    assert program["pinned_bytes"] >= 4096 and adapter["dma_bytes"] > 0
    assert (holders["ib_core"]["pid"], holders["ib_core"]["qps"]) == (None, 1)


def test_target_of_writes_shows_connections_and_no_traffic(cluster):
    target = cluster.server
    before = ask(target).adapter
    assert before["connected_qps"] == 0
    writes = "exec ib_write_bw -q 2 --run_infinitely"
    server = target.start(writes)
    target.wait_until(tcp_listening(PERFTEST_PORT))
    assert ask(target).adapter["connected_qps"] == 0

    sent = cluster.status(cluster.client)["messages"]
    cluster.client.start(f"{writes} {target.adapter.ipv4}")
    wait_for("writes", lambda: cluster.status(cluster.client)["messages"] > sent)
    during = ask(target).adapter
    assert during["counters"]["rx_bytes"] == before["counters"]["rx_bytes"]
    assert during["connected_qps"] == 2
    connected = {each["pid"]: each["connected_qps"] for each in during["holders"]}
    assert connected == {None: 0, server.pid: 2}
    screen = target.run("pvrdma-doctor")
    assert "2 QP connected now" in screen and "counted only at the peer" in screen


@pytest.mark.parametrize("stack", [Stack(device={"port.active_mtu": MTU_2048})])
def test_when_mtus_matter(cluster):
    guest = cluster.client
    interface = ask(guest).adapter["interface"]
    cluster.mark_disturbed()
    for mtu, path_mtu, matters in [(1500, 1024, False), (4191, 2048, False), (4192, 4096, True),
                                   (352, 256, False), (351, 0, True)]:
        guest.run(f"ip link set {interface} mtu {mtu}")
        guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")
        answer = ask(guest)
        assert answer.verdict == (0, ["mtu-mismatch"] * matters)
        assert answer.adapter["rdma_cm_mtu"] == path_mtu
        assert ("need not match" in guest.run("pvrdma-doctor")) != matters


def test_module_version(cluster):
    guest = cluster.client
    assert f"ours, {VERSION} (on disk: updates/vmw_pvrdma.ko)" in guest.run("pvrdma-doctor")

    def versions(staging):
        answer = ask_staged(guest, staging)
        return (answer.facts["module_version"], answer.facts["installed_module_version"],
                "reboot-due" in answer.fixes)

    newer = with_version("9" * len(VERSION))
    assert versions("") == (VERSION, VERSION, False)
    assert versions(with_version(VERSION)) == (VERSION, VERSION, False)
    assert versions(newer) == (VERSION, "9" * len(VERSION), True)
    assert versions(with_version(None)) == (VERSION, None, True)
    assert versions(LOADED_WITHOUT_VERSION) == (None, VERSION, True)
    assert versions(LOADED_WITHOUT_VERSION + with_version(None)) == (None, None, False)
    # A file that cannot be read is not known to differ.
    assert versions(newer + ": >$modules/extra/vmw_pvrdma.ko.xz") == (VERSION, None, False)
    screen = guest.run(f"unshare --mount sh -e <<'END'\n{newer}pvrdma-doctor\nEND")
    assert f"ours, {VERSION} (on disk: extra/vmw_pvrdma.ko.xz, 999" in screen


def test_faults_of_a_user(cluster):
    guest = cluster.client
    guest.run("chmod 600 /dev/infiniband/uverbs0")
    assert ask(guest, prefix=AS_NOBODY).verdict == (1, ["no-permission"])
    guest.run("chmod 666 /dev/infiniband/uverbs0")
    assert ask(guest, prefix="PVRDMA_BATCH=on").verdict == (1, ["open-failed"])
    no_rdma_cm = "mount --bind /dev/infiniband /mnt; mount -t tmpfs tmpfs /dev/infiniband\n"
    answer = ask_staged(guest, no_rdma_cm + "cp -a /mnt/uverbs0 /dev/infiniband")
    assert answer.verdict == (0, ["no-rdma-cm"])
    no_providers = "unset RDMAV_DRIVERS; mount -t tmpfs tmpfs /etc/libibverbs.d"
    assert ask_staged(guest, no_providers).verdict == (1, ["no-provider"])


def test_reset_is_remembered(cluster):
    guest = cluster.client
    cluster.mark_disturbed()
    cluster.model.inject(guest.adapter, "fatal")
    guest.wait_until("pvrdma-doctor >screen && grep 'was reset' screen")
    guest.console.expect("resetting the device: it reported a fatal error")
    assert ask(guest).verdict == (0, ["device-reset"])


def test_faults_of_the_link(cluster):
    guest = cluster.client
    interface = ask(guest).adapter["interface"]
    cluster.mark_disturbed()

    guest.run(f"ip address flush dev {interface} scope global")
    guest.wait_until("! grep -s -e ^2001 -e :ffff: /sys/class/infiniband/*/ports/1/gids/? | grep .")
    assert ask(guest).verdict == (1, ["no-address"])

    guest.machine.qmp("set_link", name="link0", up=False)
    guest.wait_until(f"grep 0 /sys/class/net/{interface}/carrier")
    answer = ask(guest)
    guest.machine.qmp("set_link", name="link0", up=True)
    assert answer.verdict == (1, ["no-carrier"]) and "vSphere" in answer.fixes["no-carrier"]

    guest.run(f"ip link set {interface} down")
    assert ask(guest).fixes == {"interface-down": f"sudo ip link set {interface} up"}

    guest.run(f"ip netns add elsewhere; ip link set {interface} netns elsewhere")
    assert ask(guest).verdict == (1, ["no-interface"])

    guest.run("ip netns delete elsewhere")
    guest.run(f"echo {guest.adapter.pci_address(0)} >/sys/bus/pci/drivers/vmw_pvrdma_eth/unbind")
    assert ask(guest).verdict == (1, ["no-ethernet-driver"])


def test_faults_of_the_host(cluster):
    guest = cluster.client
    cluster.mark_disturbed()
    rebind = f"{device.unbind_command(guest)}; {device.bind_command(guest)}"

    guest.run("model_scenario no_responder")
    assert ask(guest).verdict == (0, ["peer-unreachable"])

    port_down = {"on": "query_port", "offset": PORT_STATE_OFFSET, "value": PORT_DOWN, "count": 0}
    with cluster.model.injected(guest.adapter, "patch_reply", **port_down):
        guest.run(rebind)
        answer = ask(guest)
    assert answer.verdict == (1, ["port-down"]) and "ESXi" in answer.fixes["port-down"]

    with cluster.model.injected(guest.adapter, "refuse", on="create_bind", count=0):
        guest.run(rebind)
        guest.wait_until(f"grep ACTIVE {device.IBDEV}/ports/1/state")
        assert ask(guest).verdict == (1, ["no-gid"])
    guest.console.expect("GID add failed|unable to add gid")


@pytest.mark.last_on_these_guests
def test_device_in_another_namespace(cluster):
    guest = cluster.client
    guest.run("rdma system set netns exclusive; ip netns add elsewhere; "
              "rdma dev set $(ls /sys/class/infiniband) netns elsewhere")
    assert ask(guest).verdict == (1, ["other-namespace"])
    # With a sysfs that does show the device.
    outside = "ip netns exec elsewhere nsenter --net=/proc/1/ns/net"
    assert ask(guest, prefix=outside).verdict == (1, ["other-namespace"])


def test_faults_of_the_module(unloaded):
    guest = unloaded.client
    for finding, staging in MODULE_FAULTS.items():
        assert ask_staged(guest, staging).verdict == (1, [finding])
    # This personality makes the kernel claim to be of the 2.6 series.
    old = ask_staged(guest, NO_MODULES + "alias pvrdma-doctor='setarch --uname-2.6 pvrdma-doctor'")
    assert old.verdict == (1, ["kernel-unsupported"])

    override = f"/sys/bus/pci/devices/{guest.adapter.pci_address(1)}/driver_override"
    guest.run(f"echo pci-stub >{override}; modprobe pci-stub")
    assert ask(guest).verdict == (1, ["foreign-driver"])
    guest.run(f"rmmod pci-stub; echo >{override}")

    with unloaded.model.injected(guest.adapter, "refuse_activate"):
        guest.run("modprobe vmw_pvrdma")
    guest.console.expect("cannot start the device: it refused ACTIVATE")
    assert ask(guest).verdict == (1, ["probe-failed"])

    guest.run("rmmod vmw_pvrdma; modprobe vmxnet3; modprobe vmw_pvrdma")
    screen = guest.attempt("pvrdma-doctor").output
    assert "fully supported" in screen and "vmxnet3 has" not in screen
    goes_first = ETHERNET_SETTING.format("softdep vmxnet3 pre: vmw_pvrdma_first")
    assert ask_staged(guest, goes_first).fixes["stock-ethernet"].startswith("none is needed")
    built_in = NO_MODULES + "echo kernel/drivers/net/vmxnet3/vmxnet3.ko >$modules/modules.builtin"
    assert "stock-ethernet" not in ask_staged(guest, goes_first + built_in).fixes


def test_ethernet_left_to_vmxnet3_is_explained_and_no_finding(unloaded):
    guest = unloaded.client
    guest.run("modprobe vmw_pvrdma ethernet=0; modprobe vmxnet3")
    for staging, reason in [
        ("", None),
        (ETHERNET_SETTING.format("# Left: names could move: a b"), "names could move: a b"),
        (ETHERNET_SETTING.format("# Off: a.conf has ethernet=0"), "a.conf has ethernet=0"),
        ("echo ro vmw_pvrdma.ethernet=0 >cmdline; mount --bind cmdline /proc/cmdline",
         "this boot has vmw_pvrdma.ethernet=0"),
    ]:
        answer = ask_staged(guest, staging)
        assert answer.facts["vmxnet3_reason"] == reason and "stock-ethernet" not in answer.fixes


@pytest.mark.topology(kernel="5.10")
def test_oldest_kernel(cluster):
    """Our module has no Ethernet half there, and the kernel does not say who holds SRQs."""
    guest = cluster.server
    guest.start("exec ibv_srq_pingpong -g 0 -q 2")
    guest.wait_until(tcp_listening(PERFTEST_PORT))
    answer = ask(guest)
    adapter = answer.adapter
    assert answer.verdict == (0, [])
    assert (adapter["ethernet_driver"], adapter["device_version"]) == ("vmxnet3", 20)
    assert (adapter["address"], adapter["roce_version"]) == (guest.adapter.ipv4, 2)
    assert adapter["dma_bytes"] > 0 and adapter["counters"]["commands"] > 0
    holder, = [each for each in adapter["holders"] if each["pid"]]
    assert [holder[key] for key in ("qps", "srqs", "mrs")] == [2, None, 1]
    assert "2 QP, 1 CQ, 1 MR" in guest.run("pvrdma-doctor")


def test_no_adapter(cluster):
    answer = ask_staged(cluster.client, "mount -t tmpfs tmpfs /sys/bus/pci/devices")
    assert (answer.verdict, answer.facts["adapters"]) == ((3, ["no-adapter"]), [])


@pytest.mark.parametrize("stack", [Stack(device={"version": 17})])
def test_oldest_device(cluster):
    adapter = ask(cluster.client).adapter
    assert (adapter["device_version"], adapter["roce_version"]) == (17, 1)


@pytest.mark.parametrize("stack", [IN_TREE])
def test_in_tree_driver(cluster):
    answer = ask(cluster.client)
    assert answer.verdict == (0, ["provider-missing", "in-tree-driver"])
    assert (answer.facts["module"], answer.adapter["ethernet_driver"]) == ("in-tree", "vmxnet3")
    assert answer.adapter["address"] == cluster.client.adapter.ipv4
    assert "not counted by this driver" in cluster.client.run("pvrdma-doctor")
