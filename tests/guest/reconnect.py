"""Makes a storage client reconnect under fio, with a fault at a chosen command of its device."""

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

from harness import device
from harness.statements import QP_STATES
from harness.storage import fio_command, take_reconnection_warnings
from harness.wait import wait_for

# Arguments of the model's order "refuse".
FAULTS = {"refusal": {}, "reset": {"fatal": True}}


@dataclass(frozen=True)
class Step:
    """One command of a reconnect."""

    command: str
    nearlier: int  # commands of the same name before it
    detail: str  # tells apart those that do different things


def steps_in(trace):
    counts = Counter()
    for record in trace:
        if record["type"] == "command":
            command, state = record["name"], record["request"].get("qp_state")
            yield Step(command, counts[command], "" if state is None else QP_STATES[state])
            counts[command] += 1


def thinned(steps):
    """Keeps only the first, middle and last of each run of like steps, such as a pool's regions."""
    for _, like_steps in groupby(steps, lambda step: (step.command, step.detail)):
        run = list(like_steps)
        yield from (run[index] for index in sorted({0, len(run) // 2, len(run) - 1}))


class Reconnector:
    """The connection is broken at the server, so that the client gives the same commands each time.

    One small request at a time keeps NFS from adding regions as the load happens to need them.
    """

    def __init__(self, cluster, storage):
        self._cluster = cluster
        self._client = cluster.client
        self._storage = storage
        fio = fio_command(storage, 1, "--iodepth=1 --bsrange=4k-32k --rate=256k,1m")
        self._client.run(f"rm -f enough; {self._read_command()}")
        self._writer = self._client.start(f"until [ -e enough ]; do {fio}; done")
        self._connected = self._objects()

    def _read_command(self):
        """Opens the file afresh, and ends only when the server has answered."""
        return f"dd if={self._storage.path} of=/dev/null bs=4k count=1 iflag=direct"

    def _objects(self):
        """Without the regions, of which NFS makes do with fewer after a refusal."""
        counts = self._cluster.status(self._client)["objects"]
        return {kind: counts[kind] for kind in ("pd", "cq", "qp")}

    def _reconnect(self):
        server = self._cluster.server
        self._cluster.model.inject(server.adapter, "excuse")
        server.run(device.pci_reset_command(server))
        self._client.run(self._read_command())
        wait_for("the old connection to go", lambda: self._objects() == self._connected)
        ended = self._writer.poll()
        assert not ended, ended.output

    def rehearse(self):
        """Reconnects with no fault, and returns the steps."""
        with self._cluster.model.tracing(self._client.adapter) as trace:
            self._reconnect()
        return list(steps_in(trace))

    def reconnect_with(self, fault, step):
        print(f"a {fault} at {step}")
        order = {"on": step.command, "skip": step.nearlier, **FAULTS[fault]}
        with self._cluster.model.injected(self._client.adapter, "refuse", **order):
            self._reconnect()

    def finish(self):
        self._client.run("touch enough")
        assert "err= 0" in self._writer.wait()


@contextmanager
def reconnecting(cluster, storage):
    """Yields a Reconnector. Fails if an open, a read or a write does, or if any data is wrong."""
    storage.connect()
    cluster.client.run(f"dd if=/dev/zero of={storage.path} bs=32k count=32 oflag=direct")
    reconnector = Reconnector(cluster, storage)
    yield reconnector
    reconnector.finish()
    storage.disconnect()
    take_reconnection_warnings(cluster)
