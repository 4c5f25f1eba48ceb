"""Strings scenes together at random. To see a script: python3 -m harness.parity.generate SEED"""

import sys
from collections.abc import Callable

from harness.parity import full_queues, lifecycle, races, traffic
from harness.parity.program import Program
from harness.parity.script import Script

# How often each is chosen. Those on full queues are rare because they are slow.
SCENES: dict[Callable[[Program], None], float] = {
    traffic.send: 18,
    traffic.send_and_deregister: 3,
    traffic.send_and_stop: 3,
    traffic.receive: 4,
    traffic.poll: 10,
    traffic.poll_everything: 4,
    traffic.fall_behind: 4,
    traffic.arm_and_send: 10,
    traffic.list_events: 3,
    traffic.watch: 4,
    traffic.pause: 5,
    traffic.reach_srq_limit: 3,
    races.send_on_many_qps: 7,
    races.send_on_one_qp: 4,
    lifecycle.connect: 4,
    lifecycle.take_down: 6,
    lifecycle.query: 1,
    lifecycle.destroy_busy: 1,
    lifecycle.move_memory: 1,
    lifecycle.count_threads: 1,
    lifecycle.leave: 0.7,
    full_queues.drop_connections_of_srq: 0.4,
    full_queues.sleep_on_deep_queue: 0.2,
    full_queues.drain_deep_queue: 0.2,
}


def generate(seed: int) -> Script:
    program = Program(seed)
    for name in program.pick("a", "ab", "ab"):
        program.open(name)
    for _ in range(program.pick(1, 2)):
        lifecycle.connect(program)

    count = program.random.randint(10, 35)
    for scene in program.random.choices(list(SCENES), list(SCENES.values()), k=count):
        if not program.processes:
            break
        if not traffic.connected(program):
            lifecycle.connect(program)
        for process in program.processes:
            if program.chance(0.3):
                program.threads[process] = program.random.randrange(process.threads)
        scene(program)
    while program.processes:
        lifecycle.leave(program)
    return program.finish()


if __name__ == "__main__":
    print(generate(int(sys.argv[1])).numbered())
