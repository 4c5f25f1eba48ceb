"""Turns the RDMA benchmark's samples into tables and a chart."""

import subprocess
from pathlib import Path
from statistics import median

from bench.figures import paired_ratio, print_head, print_row, rounded
from bench.workloads import BANDWIDTH, CHART_SIZES, EXITS, RATE, WORKLOADS, writes_of
from harness.instructions import VERBS, Steps

OURS, IN_TREE, SOFT_ROCE = "Ours", "In-tree", "Soft-RoCE"

# By workload, contender and figure.
type Samples = dict[str, dict[str, dict[str, list[float]]]]


def speed_up(unit: str, ours: list[float], theirs: list[float]) -> str:
    ratio = paired_ratio(ours, theirs) if unit in (RATE, BANDWIDTH) else paired_ratio(theirs, ours)
    return f"**{ratio}**" if ratio.is_below_one else str(ratio)


def exit_cells(ours: list[float], theirs: list[float]) -> list[str]:
    figure = rounded(median(ours))
    is_more = paired_ratio(ours, theirs).is_above_one
    return [rounded(median(theirs)), f"**{figure}**" if is_more else figure]


def print_table(samples: Samples) -> None:
    has_soft_roce = any(SOFT_ROCE in each for each in samples.values())
    heads = ["Workload", "In-tree exits", "Our exits", "Unit", IN_TREE, OURS, "Speed-up"]
    print_head(heads + [SOFT_ROCE] * has_soft_roce)
    for name in [each.name for each in WORKLOADS if each.name in samples]:
        ours, theirs = samples[name][OURS], samples[name][IN_TREE]
        soft = samples[name].get(SOFT_ROCE)
        lead = [name, *exit_cells(ours[EXITS], theirs[EXITS])]
        for unit in [each for each in ours if each != EXITS]:
            cells = [*lead, unit, rounded(median(theirs[unit])), rounded(median(ours[unit])),
                     speed_up(unit, ours[unit], theirs[unit])]
            print_row(cells + [rounded(median(soft[unit])) if soft else ""] * has_soft_roce)
            lead = [""] * len(lead)


def print_instructions(ours: dict[str, Steps], theirs: dict[str, Steps]) -> None:
    print_head(["Verb", "Stock provider", OURS, "Ratio", "Locked, stock", "Locked, ours"])
    for verb, name in VERBS.items():
        # The stock provider has no ibv_wr_*(), so a program must post with ibv_post_send().
        our, their = ours[verb], theirs["post_send" if verb == "wr_send" else verb]
        print_row([name, str(their.instructions), str(our.instructions),
                   f"{our.instructions / their.instructions:.2f}", str(their.locked),
                   str(our.locked)])


def draw_chart(samples: Samples, path: Path) -> None:
    contenders = OURS, IN_TREE, SOFT_ROCE
    points = ""
    for size in CHART_SIZES:
        rates = [median(samples[f"`{writes_of(size)}`"][each][RATE]) for each in contenders]
        points += f"{size} {' '.join(str(rate * size / 1e3) for rate in rates)}\n"
    lines = [
        f"$points using 1:{column} with linespoints linewidth 2 pointtype 7 title '{name}'"
        for column, name in enumerate(contenders, start=2)
    ]
    script = f"""$points <<END\n{points}END
        set terminal svg size 640,400 background 'white'
        set title 'RDMA writes between emulated guests on a software device, not ESXi'
        set logscale xy; set grid; set key top left
        set xtics ({", ".join(map(str, CHART_SIZES))}); set xrange [4:131072]
        set xlabel 'Message size, bytes'; set ylabel '{BANDWIDTH}'
        plot {", ".join(lines)}
    """
    with path.open("w") as chart:
        subprocess.run(["gnuplot"], input=script, text=True, stdout=chart, check=True)
