"""Scenes in which several threads call verbs at the same time."""

from harness.parity import bursts
from harness.parity.ledger import Cq
from harness.parity.program import Program
from harness.parity.traffic import connected


def poll_in_threads(program: Program, cq: Cq, threads: list[int]) -> None:
    """They share what is due between them."""
    for left in range(len(threads), 0, -1):
        program.threads[cq.process] = threads[left - 1]
        program.poll(cq, len(cq.unpolled) // left, "gather")


def send_on_many_qps(program: Program) -> None:
    """Threads post to a QP each, while the others, if any, poll one of the CQs."""
    idle = {each: list(range(each.threads)) for each in program.processes}
    planned: list[tuple[int, bursts.Burst]] = []
    for qp in connected(program)[:3]:
        assert qp.peer
        if idle[qp.process] and all(qp.peer.rq is not each.peer.rq for _, each in planned):
            if burst := bursts.prepare(program, qp):
                planned.append((idle[qp.process].pop(), burst))
    if not planned:
        return

    first = planned[0][1]
    cq = program.pick(first.qp.send_cq, first.peer.recv_cq)
    pollers = idle[cq.process]
    with program.together():
        for thread, burst in planned:
            program.threads[burst.qp.process] = thread
            bursts.post(program, burst)
        if len(pollers) == 1:
            program.threads[cq.process] = pollers[0]
            program.drain(cq)
        else:
            poll_in_threads(program, cq, pollers)
    if len(pollers) > 1:
        program.add(cq.process, "tally")


def send_on_one_qp(program: Program) -> None:
    """All threads write through one QP, in an order that is left open, and then all poll."""
    for qp in [qp for qp in connected(program) if qp.type == "rc" and qp.process.threads > 1][:1]:
        threads = list(range(qp.process.threads))
        burst = bursts.prepare(program, qp, ops=("write",), count=program.pick(12, 60, 120))
        if not burst or burst.count < len(threads):
            return
        burst.count //= len(threads)
        burst.signal_all = True
        with program.together():
            for thread in threads:
                program.threads[qp.process] = thread
                bursts.post(program, burst)
            poll_in_threads(program, qp.send_cq, threads)
        program.add(qp.process, "tally")
