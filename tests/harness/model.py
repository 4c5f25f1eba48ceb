"""Starts the device model and talks to its control socket. See docs/model.md."""

import json
import select
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.paths import MODEL
from harness.topology import Adapter
from harness.wait import end_process

TIMEOUT = 30


class Model:
    def __init__(self, directory: Path, adapters: Sequence[Adapter]) -> None:
        self.log = directory / "model.log"
        control = directory / "model.control"
        command = [str(MODEL), "--control", str(control)]
        for adapter in adapters:
            command += ["--device", f"{directory / adapter.rdma_socket},{adapter.mac}"]
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(TIMEOUT)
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
        if not select.select([output], [], [], TIMEOUT)[0] or output.readline() != b"ready\n":
            raise RuntimeError(f"the model did not start:\n{self.log.read_text()}")

    def close(self) -> None:
        self._replies.close()
        self._socket.close()
        end_process(self._process)

    def request(self, command: str, **arguments: Any) -> dict[str, Any]:
        self._socket.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")
        line = self._replies.readline()
        if not line:
            raise RuntimeError(f"the model ended with status {self._process.wait(TIMEOUT)}")
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise RuntimeError(f"the model refused {command}: {reply['error']}")
        return reply

    def status(self, adapter: Adapter) -> dict[str, Any]:
        return self.request("status", device=adapter.device)

    def configure(self, adapter: Adapter, **settings: Any) -> None:
        self.request("configure", device=adapter.device, settings=settings)

    def take_complaints(self) -> list[str]:
        return list(self.request("complaints")["complaints"])
