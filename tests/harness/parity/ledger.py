"""What a program knows of its queues: enough to stay legal and to wait for what must come.

The ledger books a send as done as soon as it is posted and has a receive, although its doorbell may
still be waiting. It decides no verdict: that comes from comparing two transcripts.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

PATTERN_BYTES = 4096  # as in the player
GRH_BYTES = 40


@dataclass(eq=False)
class Process:
    name: str
    threads: int
    memory_used: int = PATTERN_BYTES
    events_due: int = 0
    async_events_due: int = 0

    def allocate(self, size: int) -> int:
        """The offset of memory that is still all zeros, aligned for atomics."""
        offset = self.memory_used
        self.memory_used += -(-size // 8) * 8
        return offset


@dataclass(eq=False)
class Send:
    sender: "Qp"
    length: int
    signalled: bool
    solicited: bool = False
    takes_receive: bool = False
    # A byte that is no longer 0 once the send is done. A SEND's is known when it has a receive.
    witness: tuple[Process, int] | None = None


@dataclass(eq=False)
class Completion:
    qp: "Qp"
    is_receive: bool
    slots: int = 1  # a send's also frees those of the unsignalled sends before it
    proves: Send | None = None


@dataclass(eq=False)
class Cq:
    number: int
    process: Process
    unpolled: list[Completion] = field(default_factory=list)
    most_unpolled: int = 1
    armed: Literal["no", "solicited", "any"] = "no"

    def add(self, completion: Completion, urgent: bool = False) -> None:
        """A completion is urgent if it is solicited or has failed."""
        self.unpolled.append(completion)
        self.most_unpolled = max(self.most_unpolled, len(self.unpolled))
        if self.armed == "any" or (self.armed == "solicited" and urgent):
            self.armed = "no"
            self.process.events_due += 1

    def take(self, count: int) -> None:
        for completion in self.unpolled[:count]:
            completion.qp.retire(completion)
        del self.unpolled[:count]

    def purge(self, qp: "Qp") -> None:
        for completion in self.unpolled:
            if completion.qp is qp:
                qp.retire(completion)
        self.unpolled = [each for each in self.unpolled if each.qp is not qp]

    def has_one_queue(self) -> bool:
        """Only then is it certain which completions come first."""
        return len({(each.qp, each.is_receive) for each in self.unpolled}) == 1


@dataclass(eq=False)
class ReceiveQueue:
    process: Process
    depth: int
    sges: int
    longest_message: int
    srq: int = 0  # its number, if it is shared
    buffers: deque[int] = field(default_factory=deque)  # the offsets of those not yet used
    outstanding: int = 0  # posted and not yet polled
    limit: int = 0

    @property
    def room(self) -> int:
        return max(self.depth - self.outstanding, 0)

    def take_buffer(self) -> int:
        offset = self.buffers.popleft()
        if len(self.buffers) < self.limit:
            self.limit = 0
            self.process.async_events_due += 1
        return offset


@dataclass(eq=False)
class Qp:
    number: int
    process: Process
    type: str
    send_cq: Cq
    recv_cq: Cq
    rq: ReceiveQueue
    depth: int
    sges: int
    signal_all: bool
    state: Literal["reset", "ready", "error"] = "reset"
    peer: "Qp | None" = None  # None once either end has been taken down
    stalled: deque[Send] = field(default_factory=deque)  # behind one that has no receive
    outstanding: int = 0  # sends that no polled completion covers
    unreported: int = 0  # sends that no completion covers
    unconfirmed: Send | None = None  # the last one done, until the program has seen that

    @property
    def room(self) -> int:
        return self.depth - self.outstanding

    def post(self, send: Send) -> None:
        self.outstanding += 1
        self.stalled.append(send)
        self.advance()

    def advance(self) -> None:
        """Does the sends that can be done now."""
        while self.stalled and self.state == "error":
            self.stalled.popleft()
            self.unreported += 1
            self._complete(None)
        while self.stalled and self.peer:
            if self.stalled[0].takes_receive and not self.peer.rq.buffers:
                return
            send = self.unconfirmed = self.stalled.popleft()
            self.unreported += 1
            if send.takes_receive:
                self.peer._receive(send)
            if send.signalled or self.signal_all:
                self._complete(send)

    def _complete(self, send: Send | None) -> None:
        """None stands for a send that is flushed."""
        self.send_cq.add(Completion(self, False, self.unreported, send), urgent=not send)
        self.unreported = 0

    def _receive(self, send: Send) -> None:
        payload = self.rq.take_buffer() + (GRH_BYTES if self.type == "ud" else 0)
        if send.length and not send.witness:
            send.witness = (self.process, payload + send.length - 1)
        self.recv_cq.add(Completion(self, True, proves=send), urgent=send.solicited)

    def flush_receives(self) -> None:
        while self.rq.buffers:
            self.rq.buffers.popleft()
            self.recv_cq.add(Completion(self, True), urgent=True)

    def retire(self, completion: Completion) -> None:
        if completion.is_receive:
            self.rq.outstanding -= 1
        else:
            self.outstanding -= completion.slots
        if (send := completion.proves) and send.sender.unconfirmed is send:
            send.sender.unconfirmed = None

    def disconnect(self) -> None:
        if self.peer:
            self.peer.peer = None
        self.peer = None

    def reset(self) -> None:
        self.disconnect()
        self.send_cq.purge(self)
        self.recv_cq.purge(self)
        self.state = "reset"
        self.stalled.clear()
        self.outstanding = self.unreported = 0
        self.unconfirmed = None
        if not self.rq.srq:
            self.rq.buffers.clear()
            self.rq.outstanding = 0
