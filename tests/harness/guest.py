"""A running guest: commands through QEMU's guest agent, and its kernel's log."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from qemu.qmp.legacy import QEMUMonitorProtocol

from harness.machine import REPLY_TIMEOUT, Machine, disconnect
from harness.paths import PROGRAMS
from harness.topology import Adapter
from harness.wait import wait_for

COMMAND_TIMEOUT = 120

# What loading any unsigned module says, a rate limit's remark, and what a busy host causes.
HARMLESS = re.compile(
    "loading out-of-tree module taints kernel|module verification failed|callbacks suppressed"
    "|hrtimer: interrupt took|clocksource|TSC found unstable|sched_clock: Marking unstable"
    "|Test should be marked slow"
)


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Result:
    status: int
    output: str


class Process:
    """A shell command that runs in a guest, with its standard error joined to its output."""

    def __init__(self, guest: "Guest", command: str, pid: int) -> None:
        self._guest = guest
        self._command = command
        self._result: Result | None = None
        self.pid = pid

    def poll(self) -> Result | None:
        if not self._result:
            state = self._guest.agent("guest-exec-status", pid=self.pid)
            if state["exited"]:
                status = state["exitcode"] if "exitcode" in state else 128 + state["signal"]
                output = base64.b64decode(state.get("out-data", "")).decode(errors="replace")
                self._result = Result(status, output)
        return self._result

    def finish(self, timeout: float = COMMAND_TIMEOUT) -> Result:
        """Waits for it to end, with any status."""
        try:
            return wait_for(f"{self._guest.name}: {self._command}", self.poll, timeout)
        except TimeoutError as error:
            error.add_note(self.stop().output)
            raise

    def wait(self, timeout: float = COMMAND_TIMEOUT) -> str:
        """Waits for it to succeed, and returns its output."""
        result = self.finish(timeout)
        if result.status:
            raise CommandFailed(
                f"{self._guest.name}: status {result.status}: {self._command}\n{result.output}"
            )
        return result.output

    def stop(self, signal: str = "KILL") -> Result:
        """Signals it and its children, and waits for it to end."""
        if not self.poll():
            self._guest.start(f"kill -{signal} -{self.pid} || kill -{signal} {self.pid}")
        return wait_for(f"{self._guest.name} to stop: {self._command}", self.poll)


class Guest:
    def __init__(self, name: str, machine: Machine, adapters: list[Adapter]) -> None:
        self.name = name
        self.machine = machine
        self.adapters = adapters
        self.adapter = adapters[0]
        self.environment = {"PATH": f"{PROGRAMS}:/static:/usr/sbin:/usr/bin", "HOME": "/tmp"}
        self._processes: list[Process] = []
        self._log_position = machine.console.stat().st_size
        self._agent = QEMUMonitorProtocol(str(machine.agent_socket))
        self._agent.settimeout(REPLY_TIMEOUT)
        self._agent.connect(negotiate=False)

    def close(self) -> None:
        disconnect(self._agent)

    def agent(self, command: str, **arguments: Any) -> Any:
        return self._agent.cmd(command, **arguments)

    def start(self, command: str) -> Process:
        program, *arguments = self.machine.session_shell
        request = {
            "path": program,
            "arg": [*arguments, "-ec", f"exec 2>&1; cd /tmp; {command}"],
            "env": [f"{name}={value}" for name, value in self.environment.items()],
            "capture-output": True,
        }
        process = Process(self, command, self.agent("guest-exec", **request)["pid"])
        self._processes.append(process)
        return process

    def detach(self, command: str) -> None:
        """Starts a command that outlives the test, such as a reboot."""
        self.start(command)
        self._processes.clear()

    def run(self, command: str, timeout: float = COMMAND_TIMEOUT) -> str:
        """Runs a script under "sh -e". Returns its output, or raises CommandFailed."""
        return self.start(command).wait(timeout)

    def attempt(self, command: str, timeout: float = COMMAND_TIMEOUT) -> Result:
        return self.start(command).finish(timeout)

    def wait_until(self, condition: str, timeout: float = 30) -> None:
        """Waits for a shell command to succeed."""
        self.run(f"until {{ {condition}; }} >/dev/null 2>&1; do sleep 0.05; done", timeout)

    def stop_processes(self) -> None:
        while self._processes:
            self._processes.pop().stop()

    def take_warnings(self) -> list[str]:
        """The kernel's warnings and worse, and QEMU's messages, since the last call."""
        with self.machine.console.open("rb") as console:
            console.seek(self._log_position)
            text = console.read()
        whole_lines = text[: text.rfind(b"\n") + 1]
        self._log_position += len(whole_lines)
        lines = whole_lines.decode(errors="replace").splitlines()
        return [line for line in lines if line.strip() and not HARMLESS.search(line)]

    def allow_warnings(self, pattern: str) -> list[str]:
        """Takes the warnings so far, all of which must match."""
        warnings = self.take_warnings()
        if strays := [line for line in warnings if not re.search(pattern, line)]:
            raise AssertionError("\n".join([f"{self.name} also said:", *strays]))
        return warnings

    def expect_warnings(self, pattern: str) -> None:
        """Likewise, and there must be some."""
        wait_for(f"{self.name} to warn of {pattern}", lambda: self.allow_warnings(pattern), 10)
