"""One QEMU process: its command line, monitor and console."""

import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

from qemu.qmp.legacy import QEMUMonitorProtocol

from harness.kernel import Kernel
from harness.topology import CLIENT, PLAIN_NIC_SLOT, Adapter, Topology
from harness.wait import PATIENCE, end_process, wait_for

BOOT_TIMEOUT = 600  # the debug kernel takes minutes under emulation

# The console gets warnings and worse, so whatever appears there is news.
# A busy host stalls guests, which the two checks of their clocks would take for faults.
KERNEL_ARGUMENTS = (
    "console=ttyS0 loglevel=5 printk.time=1 panic=-1 mitigations=off no_timer_check tsc=nowatchdog"
)

DEBUG_ARGUMENTS = "kunit.enable=1 dma_debug_entries=2048"


def accelerator() -> list[str]:
    """/dev/kvm can open on a machine that cannot run a guest, so ask the CPU too."""
    has_extensions = re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    if has_extensions and os.access("/dev/kvm", os.R_OK | os.W_OK):
        return ["-accel", "kvm", "-cpu", "host"]
    return ["-accel", "tcg", "-cpu", "Nehalem"]


def surviving_suspend(device: str, slot: int) -> list[tuple[str, str]]:
    """Neither 9p nor the guest agent can resume, so Linux must not reset their devices."""
    return [
        ("-device", f"pcie-root-port,id=port{slot},addr={slot:x},chassis={slot},hotplug=off"),
        ("-device", f"{device},bus=port{slot},x-pcie-pm-no-soft-reset=on"),
    ]


def link_arguments(adapter: Adapter, topology: Topology, directory: Path) -> list[str]:
    if topology.ethernet == "model":
        return []
    if topology.taps:
        link = f"tap,id={adapter.link},ifname={adapter.tap},script=no,downscript=no,vnet_hdr=on"
    else:
        link = (
            f"dgram,id={adapter.link},"
            f"local.type=unix,local.path={directory / adapter.ethernet_socket},"
            f"remote.type=unix,remote.path={directory / adapter.peer.ethernet_socket}"
        )
    return ["-netdev", link]


def served_by_model(socket: Path) -> dict[str, Any]:
    return {
        "driver": "vfio-user-pci",
        "socket": {"type": "unix", "path": str(socket)},
        "rombar": 0,
        # The device's registers act before the write returns.
        "x-no-posted-writes": True,
    }


def functions_of(adapter: Adapter, topology: Topology, directory: Path) -> list[dict[str, Any]]:
    bus, slot = ("spare", 0) if adapter.hot_added else ("pcie.0", adapter.slot)
    if topology.ethernet == "model":
        ethernet = served_by_model(directory / adapter.ethernet_socket)
    else:
        ethernet = {"driver": "vmxnet3", "netdev": adapter.link, "mac": adapter.mac, "romfile": ""}
    return [
        ethernet | {"bus": bus, "addr": f"{slot:x}.0", "multifunction": True},
        served_by_model(directory / adapter.rdma_socket) | {"bus": bus, "addr": f"{slot:x}.1"},
    ]


def network_arguments(number: int, topology: Topology, directory: Path) -> list[str]:
    words = []
    for adapter in topology.adapters_of(number):
        words += link_arguments(adapter, topology, directory)
        for function in functions_of(adapter, topology, directory):
            words += ["-device", json.dumps(function)]
    for spare in topology.spares_of(number):
        words += link_arguments(spare, topology, directory)
        words += ["-device", f"pcie-root-port,id=spare,addr={spare.slot:x},mem-reserve=16M"]
    if topology.plain_nic:
        words += ["-device", f"vmxnet3,addr={PLAIN_NIC_SLOT:x},romfile="]
    return words


class Machine:
    # Starts a POSIX shell as the leader of a process group. Static programs start much sooner.
    session_shell = ["/usr/bin/busybox", "setsid", "/usr/bin/lksh", "-o", "posix"]

    def __init__(self, number: int, topology: Topology, directory: Path) -> None:
        self.kernel = Kernel.find(topology.kernel)
        kmemleak = "on" if topology.kmemleak and number == CLIENT else "off"
        own_arguments = topology.client_arguments if number == CLIENT else ""
        self._arguments = f"kmemleak={kmemleak} {own_arguments}"
        self.console = directory / f"guest{number}.console"
        self.agent_socket = directory / f"guest{number}.agent"
        self.qtest_socket = directory / f"guest{number}.qtest"
        self.trace = directory / f"guest{number}.trace"
        self._topology = topology
        self._directory = directory
        self._monitor_socket = directory / f"guest{number}.monitor"
        self._monitor: QEMUMonitorProtocol | None = None
        command = self._command(topology) + network_arguments(number, topology, directory)
        with self.console.open("wb") as console:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=console, stderr=subprocess.STDOUT
            )

    def _boot_options(self) -> list[tuple[str, str]]:
        return [
            ("-kernel", str(self.kernel.image)),
            ("-initrd", str(self.kernel.initramfs)),
            ("-append", f"{KERNEL_ARGUMENTS} {DEBUG_ARGUMENTS} {self._arguments}"),
            ("-fsdev", "local,id=rig,path=/,security_model=none,readonly=on,multidevs=remap"),
            *surviving_suspend("virtio-9p-pci,fsdev=rig,mount_tag=rig", slot=0x1D),
        ]

    def _command(self, topology: Topology) -> list[str]:
        options = [
            ("-machine", "q35,memory-backend=ram,sata=off,smbus=off,i8042=off"),
            ("-object", f"memory-backend-memfd,id=ram,size={topology.memory_mib}M,share=on"),
            ("-smp", str(topology.cpus)),
            *self._boot_options(),
            ("-display", "none"),
            ("-serial", "stdio"),
            ("-qmp", f"unix:{self._monitor_socket},server=on,wait=off"),
            ("-qtest", f"unix:{self.qtest_socket},server=on,wait=off"),
            ("-qtest-log", "none"),
            ("-D", str(self.trace)),
            ("-chardev", f"socket,id=agent,path={self.agent_socket},server=on,wait=off"),
            *surviving_suspend("virtio-serial-pci,max_ports=2", slot=0x1E),
            ("-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0"),
        ]
        words = [word for option in options for word in option]
        return ["qemu-system-x86_64", "-nodefaults", "-no-reboot", *accelerator(), *words]

    def wait_until_booted(self) -> None:
        sockets = self.agent_socket, self._monitor_socket
        wait_for("QEMU to start", lambda: self._alive() and all(map(Path.exists, sockets)))
        self._monitor = QEMUMonitorProtocol(str(self._monitor_socket))
        self._monitor.settimeout(PATIENCE)
        self._monitor.connect()
        wait_for("the guest to boot", lambda: self._alive() and self._agent_is_up(), BOOT_TIMEOUT)

    def wait_until_shut_down(self) -> None:
        """Needs "set-action" with shutdown="pause" first."""
        wait_for("the shutdown", lambda: self.qmp("query-status")["status"] == "shutdown")

    def _alive(self) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError(f"QEMU ended with status {self._process.returncode}")
        return True

    def _agent_is_up(self) -> bool:
        devices = self.qmp("query-chardev")
        return any(each["label"] == "agent" and each["frontend-open"] for each in devices)

    def qmp(self, command: str, **arguments: Any) -> Any:
        assert self._monitor
        return self._monitor.cmd(command, **arguments)

    def hot_add(self, spare: Adapter) -> None:
        """The guest hears of a slot when its function 0 arrives, so that one goes last."""
        for function in reversed(functions_of(spare, self._topology, self._directory)):
            self.qmp("device_add", **function)

    def close(self) -> None:
        try:
            if self._monitor:
                disconnect(self._monitor)
        finally:
            end_process(self._process)


def disconnect(connection: QEMUMonitorProtocol) -> None:
    try:
        connection.close()
    except (EOFError, OSError):
        pass  # QEMU went first, which whoever was using it has reported.
