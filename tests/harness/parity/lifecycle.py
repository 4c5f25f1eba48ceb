"""Scenes in which connections and processes begin and end, mostly with work pending."""

from harness.parity import bursts, traffic
from harness.parity.ledger import Process, Qp, Send
from harness.parity.program import Program

MOST_QPS = 6
ENDINGS = ("exit", "_exit", "pthread_exit", "exec", "kill")


def unconnected_qp(program: Program, process: Process, qp_type: str, but: Qp | None = None) -> Qp:
    """One that has been reset, or else a new one."""
    for qp in program.qps:
        if (qp.process, qp.type, qp.state) == (process, qp_type, "reset") and qp is not but:
            return qp
    return program.create_qp(process, qp_type)


def connect(program: Program) -> None:
    if sum(qp.state != "reset" for qp in program.qps) >= MOST_QPS:
        return
    qp_type = program.pick("rc", "rc", "rc", "ud")
    here, there = program.processes[0], program.processes[-1]
    if program.chance(0.2):
        here = there = program.pick(here, there)
    one = unconnected_qp(program, here, qp_type)
    loops_back = here is there and program.chance(0.4)
    program.connect(one, one if loops_back else unconnected_qp(program, there, qp_type, but=one))


def flush(program: Program, qp: Qp) -> None:
    """Each queue gets a marker WR after the error, since a device may flush only at a doorbell."""
    if qp.state != "ready" or not qp.room or not (qp.rq.srq or qp.rq.room):
        return
    program.add(qp.process, "modify", qp=qp.number, to="error")
    qp.state, qp.unconfirmed = "error", None
    qp.disconnect()
    program.add(qp.process, "send", qp=qp.number, peer=qp.number, op="send",
                id=program.wr_numbers(1), count=1, chain=1, signal_last=True)
    qp.post(Send(qp, 0, signalled=True))
    if qp.rq.srq:
        qp.process.async_events_due += 1
        program.await_async_events(qp.process)
    else:
        program.receive(qp, 1)
        qp.flush_receives()
    if program.chance(0.7):
        program.drain(qp.send_cq)
        program.drain(qp.recv_cq)


def destroy(program: Program, qp: Qp) -> None:
    program.add(qp.process, "destroy", qp=qp.number)
    qp.reset()
    program.qps.remove(qp)


def quiesce_peer(program: Program, qp: Qp) -> None:
    """A send to a QP that is going would race with that, or time out."""
    if qp.peer and qp.peer is not qp:
        bursts.unstall(program, qp.peer)
        program.confirm(qp.peer)


def take_down(program: Program) -> None:
    if not program.qps:
        return
    qp = program.pick(*program.qps)
    quiesce_peer(program, qp)
    if qp.peer and program.chance(0.7):
        traffic.send_on(program, qp, may_stall=program.chance(0.5))
    if program.chance(0.5):
        flush(program, qp)
    if qp.state == "reset" or program.chance(0.5):
        destroy(program, qp)
    else:
        program.add(qp.process, "modify", qp=qp.number, to="reset")
        qp.reset()


def query(program: Program) -> None:
    if program.qps:
        qp = program.pick(*program.qps)
        program.add(qp.process, "query", qp=qp.number)


def destroy_busy(program: Program) -> None:
    if program.qps:
        qp = program.pick(*program.qps)
        # With no number, the step is about the PD.
        kind, number = program.pick(("cq", qp.send_cq.number), ("srq", qp.rq.srq), ("cq", 0))
        program.add(qp.process, "destroy_busy", **{kind: number})


def move_memory(program: Program) -> None:
    program.add(program.pick(*program.processes), "move_memory")


def count_threads(program: Program) -> None:
    program.add(program.pick(*program.processes), "count_threads")


def take_stock(program: Program, process: Process) -> None:
    """Records all that the process has received and has not looked at yet."""
    for qp in program.qps:
        program.confirm(qp)
    traffic.list_events_of(program, process)
    program.add(process, "pause", us=traffic.OLD_ENOUGH_US)
    for cq in program.cqs:
        if cq.process is process:
            traffic.poll_for_more(program, cq)
    program.await_async_events(process)
    program.add(process, "checksum")


def close(program: Program, process: Process) -> None:
    for qp in [qp for qp in program.qps if qp.process is process]:
        quiesce_peer(program, qp)
        destroy(program, qp)
    for srq in program.srqs:
        if srq.process is process:
            program.add(process, "destroy", srq=srq.srq)
    for cq in program.cqs:
        if cq.process is process:
            program.add(process, "destroy", cq=cq.number)
    program.add(process, "close")


def leave(program: Program) -> None:
    """A process ends, often straight after posting. The other must still get those messages."""
    process = program.pick(*program.processes)
    outward = [qp for qp in traffic.connected(program)
               if qp.peer and qp.process is process and qp.peer.process is not process]
    for qp in outward:
        quiesce_peer(program, qp)
    if len(program.processes) == 1 or program.chance(0.7):
        take_stock(program, process)
    if outward and (burst := bursts.prepare(program, outward[0], count=program.pick(5, 12, 40))):
        bursts.post(program, burst)
    if program.chance(0.2):
        close(program, process)
    program.add(process, "leave", by=program.pick(*ENDINGS))
    program.forget(process)
