"""Two guests and the device model that joins them."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harness.guest import CommandFailed, Guest, Process
from harness.machine import Machine
from harness.model import CULPRITS, Model
from harness.nic import Nic
from harness.stack import UNLOAD, Stack, link_up_command
from harness.taps import bridged_taps
from harness.topology import GUESTS, Topology
from harness.wait import PATIENCE, wait_for

LOG_TAIL_LINES = 150

RDMA_CM_LISTENING = "rdma resource show cm_id | grep LISTEN"


def tcp_listening(port: int) -> str:
    """A shell condition."""
    return f"grep -hs ':{port:04X} [0:]* 0A' /proc/net/tcp /proc/net/tcp6 | grep ."


class Cluster:
    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self._loaded: Stack | None = None
        self._idle_objects: list[dict[str, int]] = []
        self._resources = ExitStack()
        self.directory = Path(self._resources.enter_context(tempfile.TemporaryDirectory()))
        try:
            self._boot()
        except BaseException as error:
            error.add_note("\n".join(f"--- {name}\n{text}" for name, text in self.logs().items()))
            self.close()
            raise

    def _boot(self) -> None:
        self.model = Model(self.directory, self.topology)
        self._resources.callback(self.model.close)
        if self.topology.taps:
            self._resources.enter_context(bridged_taps(self.topology.all_adapters()))
        machines = []
        for number in range(GUESTS):
            machines.append(self._start_machine(number))
            self._resources.callback(machines[-1].close)
        self.guests: list[Guest] = []
        for number, machine in enumerate(machines):
            machine.wait_until_booted()
            self.guests.append(Guest(f"guest{number}", machine, self.topology.adapters_of(number)))
            self._resources.callback(self.guests[-1].close)
        self.server, self.client = self.guests

    def _start_machine(self, number: int) -> Machine:
        return Machine(number, self.topology, self.directory)

    def close(self) -> None:
        self._resources.close()

    def run_on_both(self, command: str, timeout: float = PATIENCE) -> list[str]:
        processes = [guest.start(command) for guest in self.guests]
        return [process.wait(timeout) for process in processes]

    def prepare(self, stack: Stack) -> None:
        """Leaves the guests with no driver loaded, and the stack's ready for modprobe."""
        self.unload()
        for adapter in self.topology.all_adapters():
            self.model.configure(adapter, **stack.device)
        self.run_on_both(stack.install_command(self.server.machine.kernel))
        self._choose_provider(stack)

    def load(self, stack: Stack) -> None:
        """Brings up the stack on every adapter, unless it is up already."""
        loaded = self._loaded
        if not loaded or (loaded.driver, loaded.device) != (stack.driver, stack.device):
            self.prepare(stack)
            self.run_on_both(stack.load_command())
            self.links_up()
            self._idle_objects = self._objects()
        self._choose_provider(stack)
        self._loaded = stack

    def _choose_provider(self, stack: Stack) -> None:
        for guest in self.guests:
            guest.environment["RDMAV_DRIVERS"] = stack.rdmav_drivers()

    def links_up(self) -> None:
        scripts = ["".join(map(link_up_command, guest.adapters)) for guest in self.guests]
        for process in [guest.start(script) for guest, script in zip(self.guests, scripts)]:
            process.wait()

    def unload(self) -> None:
        self.mark_disturbed()
        self.run_on_both(UNLOAD)

    def mark_disturbed(self) -> None:
        """Makes the next load start afresh. For tests that change the drivers or the links."""
        self._loaded = None

    def _objects(self) -> list[dict[str, int]]:
        """Without the CQs, of which the RDMA core keeps a pool once storage has used it."""
        counts = [self.model.status(each)["objects"] for each in self.topology.all_adapters()]
        return [{kind: count for kind, count in each.items() if kind != "cq"} for each in counts]

    def end_test(self) -> None:
        """Ends the test's processes and fault orders. Each order must have taken effect."""
        for guest in self.guests:
            guest.stop_processes()
        for adapter in self.topology.all_adapters():
            self.model.clear_faults(adapter)
            if self.topology.ethernet == "model":
                self.model.nic(adapter).clear_faults()
                self.model.nic(adapter).restore_defaults()

    def settle(self) -> None:
        """Leaves the devices as a fresh load does, or with no driver.

        The kernel's clients tear their connections down in the background, long after umount.
        """
        for adapter in self.topology.all_adapters():
            self.model.inject(adapter, "excuse", value=False)
        if not self._loaded:
            self.unload()
            return
        try:
            wait_for("the devices to be idle", lambda: self._objects() == self._idle_objects)
        except TimeoutError as error:
            error.add_note(f"they had {self._idle_objects}, and have {self._objects()}")
            raise

    def run_pair(self, server: str, client: str, ready: str) -> tuple[str, str]:
        """Runs the client once the shell condition holds on the server. Returns both outputs."""
        processes = [self.server.start(server)]
        try:
            self.server.wait_until(f"! kill -0 {processes[0].pid} || {{ {ready}; }}")
            processes.append(self.client.start(client))
            wait_for(f"{server} and {client}", lambda: all_done_or_one_failed(processes))
            for process in filter(Process.poll, processes):
                process.wait()
        except (CommandFailed, TimeoutError) as error:
            for guest, process in zip(self.guests, processes):
                error.add_note(f"--- output on {guest.name}\n{process.stop().output}")
            raise
        return processes[0].wait(), processes[1].wait()

    def status(self, guest: Guest) -> dict[str, Any]:
        """The model's counters for a guest's first adapter."""
        return self.model.status(guest.adapter)

    def nic(self, guest: Guest) -> Nic:
        """The model's Ethernet function of a guest's first adapter."""
        return self.model.nic(guest.adapter)

    def take_problems(self) -> list[str]:
        """The kernel warnings and model complaints that no test has claimed."""
        return [
            *(f"{guest.name}: {each}" for guest in self.guests
              for each in guest.console.take_unclaimed()),
            *(f"model: {culprit}: {each}" for culprit in CULPRITS
              for each in self.model.take_complaints(culprit)),
        ]

    def logs(self) -> dict[str, str]:
        """The ends of both consoles and of the model's log."""
        paths = sorted([*self.directory.glob("*.console"), *self.directory.glob("*.log")])
        lines = {path.name: path.read_text(errors="replace").splitlines() for path in paths}
        return {name: "\n".join(text[-LOG_TAIL_LINES:]) for name, text in lines.items()}


def all_done_or_one_failed(processes: list[Process]) -> bool:
    results = [process.poll() for process in processes]
    return all(results) or any(result and result.status for result in results)
