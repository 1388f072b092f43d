"""Seeded synthetic inputs shared by every peer.  usage: gen.py DIR

NAME.f64 holds raw native-endian doubles, one column after another.
A response or class label, where there is one, is the last column.
"""
import os
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def correlated(g: Generator, n: int, p: int) -> Array:
    """p columns with five common factors and non-zero means, as a (p, n) array."""
    x = g.standard_normal((p, n))
    x += 0.3 * g.standard_normal((p, 5)) @ g.standard_normal((5, n))
    return x + g.uniform(-2, 2, (p, 1))


def regression(g: Generator, n: int, p: int, active: int) -> Array:
    x = correlated(g, n, p)
    b = np.zeros(p)
    b[g.permutation(p)[:active]] = g.uniform(0.2, 1, active)
    return np.vstack([x, 1 + b @ x + g.standard_normal(n)])


def logistic(g: Generator, n: int = 500_000, p: int = 20) -> Array:
    x = correlated(g, n, p)
    eta = g.uniform(-0.6, 0.6, p) @ x
    return np.vstack([x, g.random(n) < 1 / (1 + np.exp(eta.mean() - eta))])


def lda(g: Generator, n: int = 500_000, p: int = 30, k: int = 4) -> Array:
    y = g.integers(0, k, n)
    return np.vstack([correlated(g, n, p) + 0.4 * g.standard_normal((p, k))[:, y], y])


def blobs(g: Generator, n: int, p: int, k: int) -> Array:
    return g.standard_normal((p, n)) + g.standard_normal((p, k))[:, g.integers(0, k, n)]


def kendall(g: Generator, n: int = 1_000_000) -> Array:
    x = g.standard_normal(n)
    return np.vstack([x, 0.5 * x + g.standard_normal(n)])


def airline(g: Generator, n: int = 144) -> Array:
    e = 0.037 * g.standard_normal(n + 13)
    w = e[13:] - 0.4 * e[12:-1] - 0.56 * e[1:-12] + 0.4 * 0.56 * e[:-13]
    return 5 + w.reshape(-1, 12).cumsum(0).ravel().cumsum()


def arma(g: Generator, n: int = 10_000) -> Array:
    e = g.standard_normal(n + 500)
    y = np.zeros(n + 500)
    for t in range(2, len(y)):
        y[t] = 0.9 * y[t - 1] - 0.4 * y[t - 2] + e[t] + 0.3 * e[t - 1]
    return 2 + y[500:]


MAKERS: dict[str, Callable[[Generator], ArrayLike]] = {
    "vector": lambda g: 100 + g.gamma(4, 2, 10_000_000),
    "corr": lambda g: correlated(g, 100_000, 200),
    "lm": lambda g: regression(g, 1_000_000, 50, 50),
    "lm-small": lambda g: regression(g, 100, 3, 3),
    "stepwise": lambda g: regression(g, 10_000, 60, 15),
    "logistic": logistic,
    "pca": lambda g: correlated(g, 100_000, 100),
    "lda": lda,
    "kmeans": lambda g: blobs(g, 500_000, 16, 16),  # start: the first 16 rows
    "ward": lambda g: blobs(g, 10_000, 10, 8),
    "mann-whitney": lambda g: g.standard_normal((2, 1_000_000)) + [[0], [0.002]],
    "kendall": kendall,
    "airline": airline,
    "arma": arma,
}


def write_csv(path: str) -> None:
    g = np.random.default_rng(99)
    scale = 10.0 ** (np.arange(20) % 5)
    row = ",".join(["%.10g"] * 20) + "\n"
    with open(path, "w") as f:
        f.write(",".join(f"x{j}" for j in range(20)) + "\n")
        for _ in range(100):
            values = g.standard_normal((10_000, 20)) * scale
            f.write(row * 10_000 % tuple(values.ravel().tolist()))


def write_doubles(seed: int, name: str, path: str) -> None:
    np.asarray(MAKERS[name](np.random.default_rng(seed)), float).tofile(path)


def ensure(path: str, write: Callable[[str], None]) -> None:
    if not os.path.exists(path):
        write(path + ".part")
        os.rename(path + ".part", path)


if __name__ == "__main__":
    out = sys.argv[1]
    for seed, name in enumerate(MAKERS):
        ensure(os.path.join(out, name + ".f64"), partial(write_doubles, seed, name))
    ensure(os.path.join(out, "table.csv"), write_csv)
