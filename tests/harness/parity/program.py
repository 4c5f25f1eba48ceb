"""A program that is being written: each method adds steps, and books them in the ledger.

A send may reach the device a little after its post returns, which verbs allows. So a step whose
outcome depends on whether a send has been done must first confirm() that it has.
"""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from harness.parity.ledger import GRH_BYTES, Cq, Process, Qp, ReceiveQueue
from harness.parity.script import Script, Step

MOST_SGES = 3
MOST_INLINE_BYTES = 1024


class Program:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.script = Script(seed)
        self.processes: list[Process] = []
        self.cqs: list[Cq] = []
        self.srqs: list[ReceiveQueue] = []
        self.qps: list[Qp] = []
        self.threads: dict[Process, int] = {}  # the one that takes each process's next step
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        self._next_wr = 1
        self._stage_start: int | None = None
        self._sized_at_the_end: list[tuple[Step, Process | Cq]] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick[T](self, *choices: T) -> T:
        return self.random.choice(choices)

    def number(self, kind: str) -> int:
        return next(self._numbers[kind])

    def wr_numbers(self, count: int) -> int:
        """The first of so many."""
        self._next_wr += count
        return self._next_wr - count

    def add(self, process: Process, action: str, /, **arguments: int | str) -> Step:
        steps = self.script.steps
        joins = self._stage_start is not None and len(steps) > self._stage_start
        steps.append(Step(f"{process.name}{self.threads[process]}", action, arguments, joins))
        return steps[-1]

    @contextmanager
    def together(self) -> Iterator[None]:
        """Different threads take the steps that are added within this at the same time."""
        self._stage_start = len(self.script.steps)
        yield
        self._stage_start = None

    def finish(self) -> Script:
        """Each CQ asks for no more entries than it needs, so that rings fill up and wrap."""
        for step, owner in self._sized_at_the_end:
            size = owner.most_unpolled if isinstance(owner, Cq) else owner.memory_used
            step.arguments["size"] = size
        return self.script

    def open(self, name: str) -> Process:
        process = Process(name, threads=self.pick(1, 1, 2, 3))
        self.processes.append(process)
        self.threads[process] = 0
        self._sized_at_the_end.append((self.add(process, "open"), process))
        return process

    def create_cq(self, process: Process) -> Cq:
        cq = Cq(self.number("cq"), process)
        self.cqs.append(cq)
        self._sized_at_the_end.append((self.add(process, "create_cq", cq=cq.number), cq))
        return cq

    def _receive_queue(self, process: Process, sges: int) -> ReceiveQueue:
        longest_message = self.pick(8, 64, 64, 200, MOST_INLINE_BYTES)
        depth = self.pick(2, 7, 16) if longest_message > 200 else self.pick(1, 5, 16, 40, 64, 100)
        return ReceiveQueue(process, depth, sges, longest_message)

    def create_srq(self, process: Process) -> ReceiveQueue:
        srq = self._receive_queue(process, self.random.randint(1, MOST_SGES))
        srq.srq = self.number("srq")
        self.srqs.append(srq)
        self.add(process, "create_srq", srq=srq.srq, receives=srq.depth, sges=srq.sges)
        return srq

    def _some_cq(self, process: Process) -> Cq:
        cqs = [cq for cq in self.cqs if cq.process is process]
        return self.pick(*cqs) if cqs and self.chance(len(cqs) / 3) else self.create_cq(process)

    def _some_srq(self, process: Process) -> ReceiveQueue:
        srqs = [srq for srq in self.srqs if srq.process is process]
        return self.pick(*srqs) if srqs else self.create_srq(process)

    def create_qp(self, process: Process, qp_type: str) -> Qp:
        sges = self.pick(1, 1, 2, MOST_SGES)
        rq = self._some_srq(process) if self.chance(0.3) else self._receive_queue(process, sges)
        qp = Qp(self.number("qp"), process, qp_type, self._some_cq(process), self._some_cq(process),
                rq, self.pick(2, 9, 32, 64, 100, 128, 256), sges, signal_all=self.chance(0.15))
        self.qps.append(qp)
        inlined = self.pick(0, 0, 64, self.random.randint(1, 256))
        if self.chance(0.04):
            inlined = self.pick(828, MOST_INLINE_BYTES, self.random.randint(1, MOST_INLINE_BYTES))
        self.add(process, "create_qp", qp=qp.number, type=qp_type, send_cq=qp.send_cq.number,
                 recv_cq=qp.recv_cq.number, srq=rq.srq, sends=qp.depth,
                 receives=0 if rq.srq else rq.depth, sges=sges, inlined=inlined,
                 signal_all=qp.signal_all)
        return qp

    def connect(self, one: Qp, other: Qp) -> None:
        """They may be the same QP."""
        for qp, peer in {one: other, other: one}.items():
            self.add(qp.process, "modify", qp=qp.number, to="init")
            self.add(qp.process, "modify", qp=qp.number, to="rts", peer=peer.number)
            qp.state, qp.peer = "ready", peer

    def receive(self, qp: Qp, count: int) -> None:
        """Posts to the QP's SRQ, if it has one."""
        rq = qp.rq
        length = GRH_BYTES + rq.longest_message
        start = rq.process.allocate(count * length)
        self.add(rq.process, "receive", qp=0 if rq.srq else qp.number, srq=rq.srq,
                 id=self.wr_numbers(count), count=count, length=length, local=start,
                 sges=self.random.randint(1, rq.sges), chain=self.pick(1, 4, count))
        rq.buffers.extend(range(start, start + count * length, length))
        rq.outstanding += count
        if qp.peer:
            qp.peer.advance()

    def poll(self, cq: Cq, count: int, action: str = "poll") -> None:
        if count:
            self.add(cq.process, action, cq=cq.number, count=count, batch=self.pick(1, 3, 16, 64))
            cq.take(count)

    def drain(self, cq: Cq) -> None:
        self.poll(cq, len(cq.unpolled))

    def confirm(self, qp: Qp) -> None:
        """Waits until the QP's sends are done: by watching memory if it can, else by polling."""
        if not (send := qp.unconfirmed):
            return
        proofs = [cq for cq in self.cqs if any(each.proves is send for each in cq.unpolled)]
        if proofs and (not send.witness or self.chance(0.2)):
            self.drain(self.pick(*proofs))
        elif send.witness:
            process, offset = send.witness
            self.add(process, "watch", local=offset)
        qp.unconfirmed = None

    def confirm_completions(self, cq: Cq) -> None:
        """Afterwards all that the ledger has in the CQ is certain to be there."""
        for qp in self.qps:
            if any(each.proves and each.proves.sender is qp for each in cq.unpolled):
                self.confirm(qp)

    def confirm_arrivals(self, rq: ReceiveQueue, but: Qp | None = None) -> None:
        for qp in self.qps:
            if qp.peer and qp.peer.rq is rq and qp is not but:
                self.confirm(qp)

    def await_events(self, process: Process) -> None:
        if process.events_due:
            self.add(process, "await_events", count=process.events_due)
            process.events_due = 0

    def await_async_events(self, process: Process) -> None:
        self.add(process, "await_async", count=process.async_events_due)
        process.async_events_due = 0

    def forget(self, process: Process) -> None:
        """For one that has ended."""
        for qp in self.qps:
            if qp.process is process:
                qp.disconnect()
        self.processes.remove(process)
        self.qps = [each for each in self.qps if each.process is not process]
        self.cqs = [each for each in self.cqs if each.process is not process]
        self.srqs = [each for each in self.srqs if each.process is not process]
