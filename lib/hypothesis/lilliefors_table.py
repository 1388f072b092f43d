#!/usr/bin/env python3
"""Simulate Lilliefors' statistic, and print the rows of the table in normality_tests.c."""
import math

import numpy as np

SIZES = [5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 200, 500]
TAILS = [0.999, 0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.125, 0.1,
         0.075, 0.05, 0.025, 0.01]
BATCHES = 20
BATCH = 5000

# The normal distribution function, for interpolation.
GRID = np.linspace(-8, 8, 8001)
NORMAL = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in GRID])


def quantiles(n: int) -> list[float]:
    """The values of sqrt(n) D that have the upper tails TAILS."""
    random = np.random.default_rng(n)
    found = []

    for _ in range(BATCHES):
        x = np.sort(random.standard_normal((BATCH, n)))
        z = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)

        # From the middle of each step of the sample's distribution function, and then to its end.
        gaps = np.interp(z, GRID, NORMAL) - (np.arange(n) + 0.5) / n
        found.append((np.abs(gaps).max(axis=1) + 0.5 / n) * math.sqrt(n))

    return list(np.quantile(np.concatenate(found), 1 - np.array(TAILS)))


def main() -> None:
    """Fit each quantile as a + b / sqrt(n) + c / n."""
    powers = np.vander(1 / np.sqrt(SIZES), 3, increasing=True)
    fits = np.linalg.lstsq(powers, np.array([quantiles(n) for n in SIZES]), rcond=None)[0]

    for tail, (a, b, c) in zip(TAILS, fits.T):
        print(f"{{.tail = {tail}, .a = {a:.4f}, .b = {b:.4f}, .c = {c:.4f}}},")


if __name__ == "__main__":
    main()
