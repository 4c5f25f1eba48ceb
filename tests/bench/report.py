"""Turns the RDMA benchmark's samples into a table and a chart."""

import subprocess
from pathlib import Path
from statistics import median

from bench.workloads import BANDWIDTH, CHART_SIZES, EXITS, RATE, WORKLOADS, Workload, writes_of

OURS, IN_TREE, SOFT_ROCE = "Ours", "In-tree", "Soft-RoCE"

# By workload, contender and figure.
type Samples = dict[str, dict[str, dict[str, list[float]]]]


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def spread(values: list[float]) -> str:
    return f"{rounded(median(values))} ({rounded(min(values))} to {rounded(max(values))})"


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |")


def speed_cells(workload: Workload, unit: str, ours: list[float], theirs: list[float]) -> list[str]:
    """No worse means that our median is within their range, or beyond its good end."""
    if unit in (RATE, BANDWIDTH):
        speed_up, no_worse = median(ours) / median(theirs), median(ours) >= min(theirs)
    else:
        speed_up, no_worse = median(theirs) / median(ours), median(ours) <= max(theirs)
    if workload.speed_up is None:
        return [rounded(speed_up), "no worse" if no_worse else "**no worse: missed**"]
    target = rounded(workload.speed_up)
    return [rounded(speed_up), target if speed_up >= workload.speed_up else f"**{target}: missed**"]


def exit_cells(workload: Workload, ours: list[float], theirs: list[float]) -> list[str]:
    limit = max(theirs) if workload.max_exits is None else workload.max_exits
    figure = rounded(median(ours))
    return [rounded(median(theirs)), figure if median(ours) <= limit else f"**{figure}: missed**"]


def print_table(samples: Samples) -> None:
    print_row(["Workload", "Unit", IN_TREE, OURS, "Speed-up", "Target", "In-tree exits",
               "Our exits", SOFT_ROCE])
    print("|---" * 9 + "|")
    for workload in [each for each in WORKLOADS if each.name in samples]:
        ours, theirs = samples[workload.name][OURS], samples[workload.name][IN_TREE]
        soft = samples[workload.name].get(SOFT_ROCE)
        name, exits = workload.name, exit_cells(workload, ours[EXITS], theirs[EXITS])
        for unit in [each for each in ours if each != EXITS]:
            print_row([name, unit, spread(theirs[unit]), spread(ours[unit]),
                       *speed_cells(workload, unit, ours[unit], theirs[unit]), *exits,
                       rounded(median(soft[unit])) if soft else ""])
            name, exits = "", ["", ""]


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
