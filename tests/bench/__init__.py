"""Benchmarks of our drivers against the kernel's own, as ratios within one run."""
