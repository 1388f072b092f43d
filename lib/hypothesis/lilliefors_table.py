#!/usr/bin/env python3
"""Simulate Lilliefors' statistic, and print the rows of the table in normality.c."""
import math

import numpy as np

SIZES = [5, 6, 7, 8, 10, 12, 15, 20, 30, 50, 100, 200, 500]
TAILS = [0.999, 0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.125, 0.1,
         0.075, 0.05, 0.025, 0.01]
BATCHES, BATCH = 20, 5000
GRID = np.linspace(-8, 8, 8001)
NORMAL = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in GRID])


def quantiles(n: int) -> list[float]:
    """The values of sqrt(n) D that have the upper tails TAILS."""
    random = np.random.default_rng(n)
    found = []
    for _ in range(BATCHES):
        x = np.sort(random.standard_normal((BATCH, n)))
        z = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)
        gaps = np.interp(z, GRID, NORMAL) - (np.arange(n) + 0.5) / n
        found.append((np.abs(gaps).max(axis=1) + 0.5 / n) * math.sqrt(n))
    return list(np.quantile(np.concatenate(found), 1 - np.array(TAILS)))


def main() -> None:
    powers = np.vander(1 / np.sqrt(SIZES), 3, increasing=True)
    fits = np.linalg.lstsq(powers, np.array([quantiles(n) for n in SIZES]), rcond=None)[0]
    for tail, (a, b, c) in zip(TAILS, fits.T):
        print(f"{{{tail}, {a:.4f}, {b:.4f}, {c:.4f}}},")


if __name__ == "__main__":
    main()
