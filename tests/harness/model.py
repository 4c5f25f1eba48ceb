"""Starts the device model and talks to its control socket. See docs/model.md."""

import json
import select
import socket
import subprocess
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, Literal

from harness.function import Function
from harness.nic import Nic
from harness.paths import MODEL
from harness.topology import Adapter, Topology
from harness.wait import PATIENCE, end_process

# Whom a complaint is against: the driver, or a user context's provider and program.
type Culprit = Literal["driver", "user"]
CULPRITS: list[Culprit] = ["driver", "user"]

# As a delay_ms, this holds a reply back until the faults are cleared.
UNTIL_CLEARED = 0xFFFFFFFF


class Model:
    def __init__(self, directory: Path, topology: Topology) -> None:
        self._directory = directory
        self.log = directory / "model.log"
        control = directory / "model.control"
        command = [str(MODEL), "--control", str(control)]
        for adapter in topology.all_adapters():
            socket_path = directory / adapter.rdma_socket
            interrupts = topology.interrupts[adapter.guest]
            command += ["--device", f"{socket_path},{adapter.mac},{interrupts}"]
            if topology.ethernet == "model":
                command += ["--nic", f"{directory / adapter.ethernet_socket},{adapter.mac}"]
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(PATIENCE)
        self._replies = self._socket.makefile("rb")
        try:
            self._wait_until_ready()
            self._socket.connect(str(control))
        except BaseException:
            self.close()
            raise

    def _wait_until_ready(self) -> None:
        output = self._process.stdout
        assert output
        if not select.select([output], [], [], PATIENCE)[0] or output.readline() != b"ready\n":
            raise RuntimeError(f"the model did not start:\n{self.log.read_text()}")

    def close(self) -> None:
        self._replies.close()
        self._socket.close()
        end_process(self._process)

    def request(self, command: str, **arguments: Any) -> dict[str, Any]:
        self._socket.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
        line = self._replies.readline()
        if not line:
            raise RuntimeError(f"the model ended with status {self._process.wait(PATIENCE)}")
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise RuntimeError(f"the model refused {command}: {reply['error']}")
        return reply

    def nic(self, adapter: Adapter) -> Nic:
        """Its Ethernet function, in a topology with ethernet="model"."""
        request = partial(self.request, nic=adapter.device)
        return Nic(request, self._directory / f"nic{adapter.device}.trace")

    def _rdma(self, adapter: Adapter) -> Function:
        request = partial(self.request, device=adapter.device)
        return Function(request, self._directory / f"device{adapter.device}.trace")

    def status(self, adapter: Adapter) -> dict[str, Any]:
        return self._rdma(adapter).status()

    def configure(self, adapter: Adapter, **settings: Any) -> None:
        self._rdma(adapter).configure(**settings)

    def queues(self, adapter: Adapter) -> dict[str, list[dict[str, int]]]:
        """The live "qp", "cq" and "srq" objects, with their handles and owners."""
        return self.request("queues", device=adapter.device)

    def inject(self, adapter: Adapter, fault: str, **arguments: Any) -> None:
        self._rdma(adapter).inject(fault, **arguments)

    def withdraw_faults(self, adapter: Adapter) -> list[str]:
        return self._rdma(adapter).withdraw_faults()

    def clear_faults(self, adapter: Adapter) -> None:
        self._rdma(adapter).clear_faults()

    def injected(
        self, adapter: Adapter, fault: str, **arguments: Any
    ) -> AbstractContextManager[None]:
        return self._rdma(adapter).injected(fault, **arguments)

    def tracing(
        self, adapter: Adapter, path: Path | None = None
    ) -> AbstractContextManager[list[dict[str, Any]]]:
        return self._rdma(adapter).tracing(path)

    def take_complaints(self, culprit: Culprit) -> list[str]:
        return list(self.request("complaints", against=culprit)["complaints"])
