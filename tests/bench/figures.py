"""Compares samples from alternating rounds, and prints figures."""

import math
from dataclasses import dataclass
from statistics import median

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Ratio:
    median: float
    interval: tuple[float, float] | None  # None if there are too few rounds

    def __str__(self) -> str:
        bounds = " ({:.3f} to {:.3f})".format(*self.interval) if self.interval else ""
        return f"{self.median:.3f}{bounds}"

    @property
    def is_above_one(self) -> bool:
        return self.interval is not None and self.interval[0] > 1

    @property
    def is_below_one(self) -> bool:
        return self.interval is not None and self.interval[1] < 1


def interval_of_median(values: list[float]) -> tuple[float, float] | None:
    """By the sign test, which assumes nothing of the noise. None if there are too few values."""
    ordered, count = sorted(values), len(values)
    interval, risk = None, 0.0
    for dropped in range(count // 2):
        risk += 2 * math.comb(count, dropped) / 2**count
        if risk <= 1 - CONFIDENCE:
            interval = ordered[dropped], ordered[-1 - dropped]
    return interval


def paired_ratio(dividends: list[float], divisors: list[float]) -> Ratio:
    """A machine's speed drifts, so each round gives a ratio of its own."""
    ratios = [dividend / divisor for dividend, divisor in zip(dividends, divisors)]
    return Ratio(median(ratios), interval_of_median(ratios))


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def spread(values: list[float]) -> str:
    return f"{rounded(median(values))} ({rounded(min(values))} to {rounded(max(values))})"


def print_row(cells: list[str]) -> None:
    print(f"| {' | '.join(cells)} |")


def print_head(cells: list[str]) -> None:
    print_row(cells)
    print("|---" * len(cells) + "|")
