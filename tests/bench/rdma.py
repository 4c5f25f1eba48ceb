"""Runs the in-tree driver with the stock provider, and ours, in turn on the same guests."""

import argparse
import json
import re
from contextlib import closing
from dataclasses import replace
from itertools import product
from typing import Any

from bench import report
from bench.figures import CONFIDENCE
from bench.report import Samples
from bench.workloads import WORKLOADS, Workload
from harness.cluster import Cluster
from harness.device import counter, unbind_command
from harness.instructions import Steps, count_verbs
from harness.paths import BUILD
from harness.perftest import perftest
from harness.stack import IN_TREE, OURS, Stack
from harness.topology import Topology

RESULTS = BUILD / "bench.json"
CHART = BUILD / "bandwidth.svg"
COMPLETION_MODES = ["at_once", "held"]
STACKS = {report.IN_TREE: IN_TREE, report.OURS: OURS}
SOFT_ROCE = Stack("ours", "rxe")
STREAM_WRITES = 200000


def record(samples: Samples, cluster: Cluster, contender: str, stack: Stack,
           workloads: list[Workload]) -> None:
    for workload in workloads:
        figures = samples.setdefault(workload.name, {}).setdefault(contender, {})
        for unit, figure in workload.run(cluster, stack).items():
            figures.setdefault(unit, []).append(figure)
    problems = cluster.take_problems()
    if problems and stack.driver == "ours":
        raise RuntimeError("\n".join(problems))


def alternate(cluster: Cluster, workloads: list[Workload], completions: str,
              rounds: int) -> Samples:
    samples: Samples = {}
    for number in range(rounds):
        print(f"{len(workloads)} workloads, completions {completions}, round {number + 1}")
        for contender in sorted(STACKS, reverse=bool(number % 2)):
            stack = replace(STACKS[contender], device={"completions": completions})
            cluster.load(stack)
            record(samples, cluster, contender, stack, workloads)
    return samples


def add_soft_roce(samples: Samples, cluster: Cluster, workloads: list[Workload],
                  rounds: int) -> None:
    """Over function 0. With function 1 unbound, it is the device that programs pick."""
    print(f"{len(workloads)} workloads on Soft-RoCE")
    cluster.load(SOFT_ROCE)
    cluster.mark_disturbed()
    netdev = f"$(ls /sys/bus/pci/devices/{cluster.client.adapter.pci_address(0)}/net)"
    cluster.run_on_both(f"{unbind_command(cluster.client)}; modprobe rdma_rxe; "
                        f"rdma link add soft type rxe netdev {netdev}")
    for _ in range(rounds):
        record(samples, cluster, report.SOFT_ROCE, SOFT_ROCE, workloads)
    cluster.run_on_both("rdma link delete soft")


def measure(workloads: list[Workload], modes: list[str], rounds: int) -> dict[str, Samples]:
    """A guest has a second CPU only for workloads that leave the other guest idle."""
    results: dict[str, Samples] = {mode: {} for mode in modes}
    for cpus in sorted({workload.cpus for workload in workloads}):
        group = [workload for workload in workloads if workload.cpus == cpus]
        with closing(Cluster(Topology(cpus=cpus))) as cluster:
            for mode in modes:
                results[mode] |= alternate(cluster, group, mode, rounds)
            if workloads == WORKLOADS and (soft := [each for each in group if each.on_soft_roce]):
                add_soft_roce(results[modes[0]], cluster, soft, rounds)
    return results


def count_instructions(modes: list[str]) -> dict[str, dict[str, dict[str, Steps]]]:
    """By completion mode, contender and verb."""
    counts: dict[str, dict[str, dict[str, Steps]]] = {mode: {} for mode in modes}
    with closing(Cluster(Topology())) as cluster:
        for mode, contender in product(modes, STACKS):
            cluster.load(replace(STACKS[contender], device={"completions": mode}))
            counts[mode][contender] = count_verbs(cluster.client)
    return counts


def measure_backstop() -> dict[str, Any]:
    with closing(Cluster(Topology(cpus=2))) as cluster:
        cluster.load(OURS)
        figures: dict[str, Any] = json.loads(cluster.client.run("time_backstop"))
    with closing(Cluster(Topology())) as cluster:
        cluster.load(OURS)
        perftest(cluster, f"ib_write_bw -s 8 -F -n {STREAM_WRITES}")
        figures[f"{STREAM_WRITES} writes"] = {
            name: counter(cluster.client, f"backstop_{name}") for name in ["starts", "misses"]
        }
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench BENCH=", description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--completions", choices=COMPLETION_MODES, action="append")
    parser.add_argument("--only", default="", metavar="REGEX",
                        help="these workloads, or instructions, or backstop; no Soft-RoCE or chart")
    options = parser.parse_args()
    workloads = [each for each in WORKLOADS if re.search(options.only, each.name)]
    times_backstop = re.search(options.only, "backstop")
    counts_instructions = re.search(options.only, "instructions")
    if not (workloads or times_backstop or counts_instructions) or options.rounds < 1:
        parser.error("that leaves nothing to run")

    modes = options.completions or COMPLETION_MODES
    instructions = count_instructions(modes) if counts_instructions else {}
    results = measure(workloads, modes, options.rounds)
    backstop = measure_backstop() if times_backstop else {}
    RESULTS.write_text(json.dumps(
        {"instructions": instructions, "samples": results, "backstop": backstop}, indent=1))

    for mode, counts in instructions.items():
        print(f"\nInstructions, with completions {mode}.\n")
        report.print_instructions(counts[report.OURS], counts[report.IN_TREE])
    for mode, samples in results.items() if workloads else []:
        print(f"\nCompletions {mode}; medians of {options.rounds} rounds.")
        print(f"The speed-up is the median of the rounds' own, with its {CONFIDENCE:.0%} interval.")
        print("Bold is shown to be worse.\n")
        report.print_table(samples)
    if workloads == WORKLOADS:
        report.draw_chart(results[modes[0]], CHART)
        print(f"\nThe chart is build/{CHART.name}.")
    if backstop:
        print(f"The backstop: {backstop}")
    print(f"Every sample is in build/{RESULTS.name}. These are emulated guests, not ESXi.")


if __name__ == "__main__":
    main()
