"""Runs of sends on one QP, and the polls and receives that make room for them."""

from dataclasses import dataclass

from harness.parity.ledger import Qp, Send
from harness.parity.program import Program

SENDS = ("send", "send_imm")
WRITES = ("write", "write_imm")
ATOMICS = ("fetch_add", "compare_swap")
TAKE_A_RECEIVE = (*SENDS, "write_imm")
ATOMIC_BYTES = 8
BYTES_PER_BURST = 8192


@dataclass
class Burst:
    qp: Qp
    peer: Qp
    op: str
    count: int
    signal_all: bool = False
    borrowed: bool = False  # from a region that is registered just for it


def prepare(program: Program, qp: Qp, *, ops: tuple[str, ...] = (), count: int = 0,
            may_stall: bool = False) -> Burst | None:
    """Adds the steps that must precede a burst. It may come out shorter than count, or as None."""
    peer = qp.peer
    assert peer
    ops = ops or (*SENDS, *SENDS, *WRITES, "write", "read", program.pick(*ATOMICS))
    op = program.pick(*([op for op in ops if qp.type == "rc" or op in SENDS] or SENDS))
    count = count or program.pick(1, 2, 3, 5, 8, 12, 20, 40, 70)

    # A datagram would be lost, the order of stalled senders to an SRQ is open, and if both ends
    # stalled, neither could be taken down first without the other timing out.
    may_stall = may_stall and qp.type == "rc" and not peer.rq.srq and not peer.stalled
    if not may_stall:
        unstall(program, qp)
    if qp.room < count:
        program.drain(qp.send_cq)
    count = min(count, qp.room)
    if count and op in TAKE_A_RECEIVE:
        # Which sender gets which of an SRQ's buffers must not depend on whose doorbell is first.
        program.confirm_arrivals(peer.rq, but=qp)
        if not may_stall:
            count = min(count, provide_receives(program, peer, count))
    # The first atomic fetches 0, so it takes a second to leave a mark in memory.
    return Burst(qp, peer, op, count) if count >= (2 if op in ATOMICS else 1) else None


def provide_receives(program: Program, qp: Qp, wanted: int) -> int:
    """Returns how many the QP then has."""
    rq = qp.rq
    missing = wanted - len(rq.buffers)
    if missing > rq.room:
        for user in program.qps:
            if user.rq is rq:
                program.drain(user.recv_cq)
    if missing > 0 and rq.room:
        program.receive(qp, min(rq.room, missing + program.pick(0, 0, 3, 20)))
    return len(rq.buffers)


def unstall(program: Program, qp: Qp) -> None:
    while qp.stalled and qp.peer:
        provide_receives(program, qp.peer, sum(send.takes_receive for send in qp.stalled))


def choose_length(program: Program, burst: Burst) -> int:
    if burst.op in ATOMICS:
        return ATOMIC_BYTES
    # An empty message leaves no mark in memory, so only a receive's completion can confirm it.
    if burst.op in TAKE_A_RECEIVE and program.chance(0.08):
        return 0
    longest = min(burst.peer.rq.longest_message, BYTES_PER_BURST // burst.count)
    return program.pick(8, longest, program.random.randint(1, longest))


def post(program: Program, burst: Burst) -> None:
    """Adds exactly one step."""
    qp, peer, op, count = burst.qp, burst.peer, burst.op, burst.count
    length = choose_length(program, burst)
    fetches = op == "read" or op in ATOMICS
    local = qp.process.allocate(count * length) if fetches else 0
    remote = 0
    if op in WRITES + ATOMICS:
        remote = peer.process.allocate(length if op in ATOMICS else count * length)

    signal_every = 1 if burst.signal_all else program.pick(0, 0, 1, 1, 4, 16)
    # A queue that is full of unsignalled sends could never be used again.
    unsignalled = qp.unreported + len(qp.stalled) + count
    signal_last = unsignalled > qp.depth // 2 or program.chance(0.5)
    solicited = op in TAKE_A_RECEIVE and program.chance(0.3)
    program.add(qp.process, "send", qp=qp.number, peer=peer.number, op=op,
                id=program.wr_numbers(count), count=count, length=length, local=local,
                remote=remote, sges=1 if op in ATOMICS else program.random.randint(1, qp.sges),
                chain=program.pick(1, 1, 1, 1, 1, 2, 7, count), signal_every=signal_every,
                signal_last=signal_last, solicited=solicited, borrowed=burst.borrowed,
                inlined=not fetches and not burst.borrowed and program.chance(0.4),
                us=program.pick(10, 25, 60) if program.chance(0.1) else 0)

    for nth in range(1, count + 1):
        is_last = nth == count
        signalled = bool(signal_every and nth % signal_every == 0) or (signal_last and is_last)
        send = Send(qp, length, signalled, solicited and is_last, op in TAKE_A_RECEIVE)
        if op in ATOMICS:
            send.witness = (qp.process, local + (nth - 1) * length)  # the low byte of nth - 1
        elif op == "read":
            send.witness = (qp.process, local + nth * length - 1)
        elif op in WRITES and length:
            send.witness = (peer.process, remote + nth * length - 1)
        qp.post(send)
