"""Scenes about a receive queue whose depth or content the ledger cannot know.

Each has queues of its own, which it destroys afterwards.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from harness.parity.ledger import Process
from harness.parity.program import Program

DEEPEST = 4096
STREAM_DEPTH = 64


@dataclass
class End:
    """A thread, and the CQ and the current QP that it has to itself."""

    program: Program
    process: Process
    thread: int
    cq: int = 0
    qp: int = 0

    def add(self, action: str, **arguments: int | str) -> None:
        self.program.threads[self.process] = self.thread
        self.program.add(self.process, action, **arguments)

    def create_qp(self, **arguments: int) -> None:
        self.qp = self.program.number("qp")
        self.add("create_qp", qp=self.qp, type="rc", send_cq=self.cq, recv_cq=self.cq, sges=1,
                 **arguments)
        self.add("modify", qp=self.qp, to="init")


def two_ends(program: Program) -> list[End]:
    """Empty if the program has only one thread."""
    ends = [End(program, each, thread) for each in program.processes
            for thread in range(each.threads)]
    return program.random.sample(ends, 2) if len(ends) > 1 else []


@contextmanager
def own_cq(end: End, size: int) -> Iterator[None]:
    end.cq = end.program.number("cq")
    end.add("create_cq", cq=end.cq, size=size)
    yield
    end.add("destroy", cq=end.cq)


@contextmanager
def connection(sender: End, sends: int, receiver: End, **receive_queue: int) -> Iterator[None]:
    """The caller destroys the receiver's QP."""
    sender.create_qp(sends=sends, receives=1)
    receiver.create_qp(sends=1, **receive_queue)
    sender.add("modify", qp=sender.qp, to="rts", peer=receiver.qp)
    receiver.add("modify", qp=receiver.qp, to="rts", peer=sender.qp)
    yield
    sender.add("destroy", qp=sender.qp)


def sleep_on_deep_queue(program: Program) -> None:
    """The receiver fills the deepest queue it can get, and sleeps until the last message."""
    if not (ends := two_ends(program)):
        return
    sender, receiver = ends
    program.await_events(receiver.process)
    with (own_cq(sender, STREAM_DEPTH), own_cq(receiver, DEEPEST),
          connection(sender, STREAM_DEPTH, receiver, receives=DEEPEST, or_fewer=True)):
        receiver.add("fill", qp=receiver.qp)
        receiver.add("arm", cq=receiver.cq, solicited=True)
        with program.together():
            sender.add("stream", qp=sender.qp, peer=receiver.qp)
            receiver.add("collect", qp=receiver.qp, asleep=True)
        receiver.add("destroy", qp=receiver.qp)


def drain_deep_queue(program: Program) -> None:
    """In the usual way: the error state, one more receive as a marker, and polls."""
    end = End(program, program.pick(*program.processes), thread=0)
    with own_cq(end, DEEPEST):
        end.create_qp(sends=1, receives=DEEPEST, or_fewer=True)
        end.add("fill", qp=end.qp, spare=1)
        end.add("modify", qp=end.qp, to="error")
        end.add("fill", qp=end.qp)
        end.add("collect", qp=end.qp)
        end.add("destroy", qp=end.qp)


def send_empty(sender: End, receiver: End, count: int, us: int = 0) -> None:
    sender.add("send", qp=sender.qp, peer=receiver.qp, op="send", count=count, chain=1, us=us,
               id=sender.program.wr_numbers(count), signal_last=True)


def drop_connections_of_srq(program: Program) -> None:
    """QPs go while their peers send. Whatever that cost it, the SRQ must then hold a full load."""
    if not (ends := two_ends(program)):
        return
    sender, receiver = ends
    srq, depth = program.number("srq"), program.pick(64, 128)
    receiver.add("create_srq", srq=srq, receives=depth, sges=1)
    with own_cq(sender, depth), own_cq(receiver, depth):
        for _ in range(program.pick(1, 2, 3)):
            with connection(sender, depth, receiver, srq=srq):
                receiver.add("top_up", srq=srq, count=depth)
                resets = program.chance(0.4)
                with program.together():
                    send_empty(sender, receiver, depth, us=program.pick(25, 60))
                    receiver.add("poll", cq=receiver.cq, count=1, batch=1)
                    if resets:
                        receiver.add("modify", qp=receiver.qp, to="reset")
                    receiver.add("destroy", qp=receiver.qp)
        with connection(sender, depth, receiver, srq=srq):
            receiver.add("top_up", srq=srq, count=depth)
            send_empty(sender, receiver, depth)
            receiver.add("poll", cq=receiver.cq, count=depth, batch=16)
            sender.add("poll", cq=sender.cq, count=1, batch=1)
            receiver.add("destroy", qp=receiver.qp)
    receiver.add("destroy", srq=srq)
