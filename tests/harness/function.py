"""One PCI function of the device model, through the control socket."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

type Request = Callable[..., dict[str, Any]]


class Function:
    """What the model does alike for an RDMA function and an Ethernet function."""

    def __init__(self, request: Request, trace_path: Path) -> None:
        self._request = request
        self._trace_path = trace_path

    def status(self) -> dict[str, Any]:
        return self._request("status")

    def configure(self, **settings: Any) -> None:
        self._request("configure", settings=settings)

    def inject(self, fault: str, **arguments: Any) -> None:
        self._request("inject", order={"fault": fault, **arguments})

    def withdraw_faults(self) -> list[str]:
        """Withdraws all orders, and names those that were not carried out."""
        return list(self._request("clear")["unspent"])

    def clear_faults(self) -> None:
        """Likewise, but a test whose fault never happened has tested nothing."""
        if unspent := self.withdraw_faults():
            raise AssertionError(f"these faults were ordered and did not happen: {unspent}")

    @contextmanager
    def injected(self, fault: str, **arguments: Any) -> Iterator[None]:
        """Gives an order that the block must provoke, and clears all faults after it."""
        self.inject(fault, **arguments)
        yield
        self.clear_faults()

    @contextmanager
    def tracing(self, path: Path | None = None) -> Iterator[list[dict[str, Any]]]:
        """Yields a list that is filled with the trace's records when the block ends."""
        path = path or self._trace_path
        records: list[dict[str, Any]] = []
        self._request("trace", path=str(path))
        try:
            yield records
        finally:
            self._request("trace")
        records += map(json.loads, path.read_text().splitlines())
