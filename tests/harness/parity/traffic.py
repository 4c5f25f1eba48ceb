"""Scenes that move data, poll and wait. One that does not fit the program's state adds nothing."""

from harness.parity import bursts
from harness.parity.ledger import Cq, Process, Qp
from harness.parity.program import Program

# A poll may miss a completion that is younger than 100 us, but no older one.
OLD_ENOUGH_US = 1000


def connected(program: Program) -> list[Qp]:
    """In random order."""
    qps = [qp for qp in program.qps if qp.peer]
    return program.random.sample(qps, len(qps))


def some_cq(program: Program) -> Cq | None:
    """Mostly one that has completions."""
    cqs = program.cqs + 4 * [cq for cq in program.cqs if cq.unpolled]
    return program.pick(*cqs) if cqs else None


def send_on(program: Program, qp: Qp, may_stall: bool = False) -> None:
    if burst := bursts.prepare(program, qp, may_stall=may_stall):
        bursts.post(program, burst)


def send(program: Program) -> None:
    for qp in connected(program)[:1]:
        for _ in range(program.pick(1, 1, 2)):
            send_on(program, qp, may_stall=program.chance(0.2))


def send_and_deregister(program: Program) -> None:
    for qp in connected(program)[:1]:
        if burst := bursts.prepare(program, qp, ops=("write", "write", "send")):
            burst.borrowed = True
            program.add(qp.process, "borrow")
            bursts.post(program, burst)
            program.add(qp.process, "give_back")


def send_and_stop(program: Program) -> None:
    """The other process must get the messages while the sender is stopped."""
    for qp in [qp for qp in connected(program) if qp.peer and qp.peer.process != qp.process][:1]:
        if burst := bursts.prepare(program, qp, ops=bursts.TAKE_A_RECEIVE):
            bursts.post(program, burst)
            program.add(qp.process, "leave", by="stop")
            program.drain(burst.peer.recv_cq)
            program.add(burst.peer.process, "resume", target=ord(qp.process.name) - ord("a") + 1)


def receive(program: Program) -> None:
    for qp in [qp for qp in connected(program) if qp.rq.room][:1]:
        program.receive(qp, program.random.randint(1, qp.rq.room))


def poll(program: Program) -> None:
    if (cq := some_cq(program)) and cq.unpolled:
        count = len(cq.unpolled)
        program.poll(cq, program.random.randint(1, count) if cq.has_one_queue() else count)


def poll_for_more(program: Program, cq: Cq) -> None:
    """One poll for more than the CQ has must return it all, if it is confirmed and old enough."""
    program.add(cq.process, "poll_once", cq=cq.number, batch=len(cq.unpolled) + program.pick(1, 8))
    cq.take(len(cq.unpolled))


def poll_once(program: Program, cq: Cq) -> None:
    program.confirm_completions(cq)
    program.add(cq.process, "pause", us=OLD_ENOUGH_US)
    poll_for_more(program, cq)


def poll_everything(program: Program) -> None:
    if cq := some_cq(program):
        poll_once(program, cq)


def fall_behind(program: Program) -> None:
    """Leaves completions behind in a CQ, lets more join them, and then asks for them all."""
    for qp in connected(program)[:1]:
        assert qp.peer
        cq = program.pick(qp.send_cq, qp.peer.recv_cq)
        send_on(program, qp)
        if cq.has_one_queue():
            program.poll(cq, 1)
        send_on(program, qp)
        poll_once(program, cq)


def arm(program: Program, cq: Cq) -> None:
    program.confirm_completions(cq)
    solicited = program.chance(0.4)
    program.add(cq.process, "arm", cq=cq.number, solicited=solicited)
    cq.armed = "solicited" if solicited and cq.armed != "any" else "any"


def arm_and_send(program: Program) -> None:
    for qp in connected(program)[:1]:
        assert qp.peer
        cq = program.pick(qp.send_cq, qp.peer.recv_cq, qp.peer.recv_cq)
        arm(program, cq)
        if program.chance(0.8):
            send_on(program, qp)
        if program.chance(0.6):
            program.await_events(cq.process)


def list_events_of(program: Program, process: Process) -> None:
    for cq in program.cqs:
        if cq.process is process:
            program.confirm_completions(cq)
    program.add(process, "list_events")
    process.events_due = 0


def list_events(program: Program) -> None:
    list_events_of(program, program.pick(*program.processes))


def watch(program: Program) -> None:
    for qp in [qp for qp in connected(program) if qp.unconfirmed][:1]:
        program.confirm(qp)


def pause(program: Program) -> None:
    program.add(program.pick(*program.processes), "pause", us=program.pick(30, 200, 900, 2500))


def reach_srq_limit(program: Program) -> None:
    """The event tells how many receives are used up, and they are replaced before any poll."""
    for qp in [qp for qp in connected(program) if qp.peer and qp.peer.rq.srq][:1]:
        assert qp.peer
        srq = qp.peer.rq
        if srq.room:
            program.receive(qp.peer, srq.room)
        if burst := bursts.prepare(program, qp, ops=bursts.SENDS):
            program.confirm_arrivals(srq)
            srq.limit = len(srq.buffers) - burst.count + 1
            program.add(srq.process, "limit", srq=srq.srq, count=srq.limit)
            if program.chance(0.3):
                program.add(srq.process, "query", srq=srq.srq)
            bursts.post(program, burst)
            program.await_async_events(srq.process)
            program.receive(qp.peer, srq.depth - len(srq.buffers))
