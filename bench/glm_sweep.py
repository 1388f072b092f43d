#!/usr/bin/env python3
"""Fits random hard models of every family and link, beside SciPy.

Usage: glm_sweep.py VARIATE [COUNT] [SEED]

The data have a miscoded predictor, long tails, rare levels, strong effects or no intercept. SciPy
minimises the plain deviance from many starts, our own answer among them, and a linear program
decides whether the outcomes are separated. A fit is wrong if SciPy finds a lower deviance, or if it
has no interior maximum. A refusal is needless if it has one. Needs NumPy and SciPy.
"""
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Array = NDArray[np.float64]
POWERS = {"identity": 1.0, "sqrt": 0.5, "inverse": -1.0, "1/mu^2": -2.0}
MODELS = [
    *(("binomial", link) for link in ["logit", "probit", "cloglog", "cauchit", "log", "identity"]),
    *((family, link) for family in ["poisson", "gamma", "gaussian", "inverse-gaussian"]
      for link in ["log", *POWERS]),
    *[("firth", "logit"), ("multinomial", "logit")] * 2,
]
STARTS = 8


@dataclass
class Case:
    family: str
    link: str
    formula: str
    columns: dict[str, Array]
    x: Array
    y: Array


def log_chances(link: str, eta: Array) -> tuple[Array, Array]:
    if link == "logit":
        return -np.logaddexp(0, -eta), -np.logaddexp(0, eta)
    if link == "probit":
        return special.log_ndtr(eta), special.log_ndtr(-eta)
    if link == "cloglog":
        return np.where(eta < -30, eta, np.log(-np.expm1(-np.exp(eta)))), -np.exp(eta)
    if link == "cauchit":
        return np.log(np.arctan2(1, -eta) / np.pi), np.log(np.arctan2(1, eta) / np.pi)
    if link == "log":
        return eta, np.log(-np.expm1(eta))
    return np.log(eta), np.log1p(-eta)


def row_deviances(case: Case, eta: Array) -> Array:
    y = case.y
    if case.family in ("binomial", "firth"):
        yes, no = log_chances(case.link, eta)
        return -2.0 * np.where(y == 1, yes, no)
    mu = np.exp(eta) if case.link == "log" else eta ** (1 / POWERS[case.link])
    log_mu = eta if case.link == "log" else np.log(mu)
    if case.family == "poisson":
        return 2 * (special.xlogy(y, y) - np.where(y > 0, y * log_mu, 0) - y + mu)
    if case.family == "gamma":
        return 2 * (y / mu - 1 - np.log(y) + log_mu)
    return (y - mu) ** 2 if case.family == "gaussian" else (y / mu - 1) ** 2 / y


def range_of(case: Case) -> tuple[float, float]:
    if case.family == "binomial" and case.link in ("log", "identity"):
        return (-np.inf, 0) if case.link == "log" else (0, 1)
    is_free = case.family == "gaussian" and case.link in ("identity", "inverse")
    return (0 if case.link in POWERS and not is_free else -np.inf), np.inf


def objective(case: Case, beta: Array) -> float:
    if case.family == "multinomial":
        etas = np.c_[np.zeros(len(case.y)), case.x @ beta.reshape(-1, case.x.shape[1]).T]
        seen = etas[np.arange(len(case.y)), case.y.astype(int)]
        return float(2 * np.sum(special.logsumexp(etas, axis=1) - seen))
    eta = case.x @ beta
    low, high = range_of(case)
    if eta.min() <= low or eta.max() >= high:
        return np.inf
    value = float(row_deviances(case, eta).sum())
    if case.family == "firth":
        weights = np.exp(np.add(*log_chances("logit", eta)))
        value -= np.linalg.slogdet(case.x.T @ (weights[:, None] * case.x))[1]
    return value if np.isfinite(value) else np.inf


def draw_response(rng: np.random.Generator, family: str, link: str, signal: Array) -> Array:
    n = len(signal)
    if family == "multinomial":
        etas = np.outer(signal, rng.normal(size=rng.integers(2, 5))) + rng.gumbel(size=(n, 1))
        drawn = np.argmax(etas + rng.gumbel(size=etas.shape), axis=1)
        return np.unique(drawn, return_inverse=True)[1].astype(float)
    if family in ("binomial", "firth"):
        chance = special.expit(signal)
        if link in ("log", "identity"):
            chance = 0.1 + rng.uniform(0.2, 0.9) * chance
        return (rng.random(n) < chance).astype(float)
    mu = np.exp(rng.normal(1, 1) + np.clip(signal * rng.choice([0.1, 0.3, 0.6]), -8, 8))
    shape = rng.choice([0.3, 1, 5, 50])
    if family == "poisson":
        return rng.poisson(mu).astype(float)
    if family == "gamma":
        return rng.gamma(shape, mu / shape) + 1e-9
    if family == "gaussian":
        return mu + rng.normal(size=n) * np.median(mu) / np.sqrt(shape) / 2
    return rng.wald(mu, shape * mu.mean()) + 1e-9


def draw_case(rng: np.random.Generator, family: str, link: str) -> Case:
    n = int(rng.choice([12, 25, 60, 300, 1500], p=[0.15, 0.3, 0.3, 0.2, 0.05]))
    x = rng.normal(size=n) if rng.random() < 0.7 else np.exp(rng.normal(size=n)) - 1.5
    z = rng.normal(size=n) * 10 ** rng.uniform(-2, 2)
    g = rng.permutation(np.r_[0, 1, 2, rng.choice(3, n - 3, p=[0.6, 0.3, 0.1])]).astype(float)
    signal = rng.choice([0.5, 1.5, 3]) * x + 0.7 * z / z.std() + rng.normal(size=3)[g.astype(int)]
    y = draw_response(rng, family, link, signal)
    if rng.random() < 0.5:
        x[rng.choice([0, n // 2, n - 1])] = rng.choice([99, -99, 999, 9999])

    levels = np.eye(3)[g.astype(int)]
    one = np.ones(n)
    formula, design = [
        ("y ~ x + z", np.c_[one, x, z]),
        ("y ~ x + factor(g)", np.c_[one, x, levels[:, 1:]]),
        ("y ~ 0 + factor(g) + x", np.c_[levels, x]),
        ("y ~ x", np.c_[one, x]),
    ][rng.integers(4)]
    return Case(family, link, formula, {"y": y, "x": x, "z": z, "g": g}, design, y)


def fit_with_variate(variate: str, case: Case, path: Path) -> Array | str:
    np.savetxt(path, np.column_stack(list(case.columns.values())), fmt="%.17g", delimiter=",",
               header=",".join(case.columns), comments="")
    own_options: dict[str, list[str]] = {"multinomial": [], "firth": ["--firth"]}
    options = own_options.get(case.family, [f"--family={case.family}", f"--link={case.link}"])
    procedure = "multinomial" if case.family == "multinomial" else "glm"
    done = subprocess.run([variate, procedure, path, case.formula, *options, "--format=json"],
                          capture_output=True, text=True, timeout=60)
    if done.returncode:
        return done.stderr.strip()
    return np.array([row[0] for row in json.loads(done.stdout)["tables"]["coefficients"]["data"]])


def is_separated(case: Case) -> bool:
    """Whether some direction takes a row towards certainty, and none away."""
    x, y = case.x / np.median(np.abs(case.x) + 0.5, axis=0), case.y
    fixed = x[:0]
    if case.family == "multinomial":
        marks = np.eye(int(y.max()) + 1)[:, 1:]
        gains = np.array([np.kron(marks[int(seen)] - other, row)
                          for seen, row in zip(y, x) for other in marks])
    elif case.family == "binomial" and case.link not in ("log", "identity"):
        gains = x * (2 * y - 1)[:, None]
    elif case.family != "firth" and case.link in ("log", "inverse", "1/mu^2"):
        if case.family == "gaussian" and case.link == "inverse":
            return False
        gains, fixed = x[y <= 0] * (-1 if case.link == "log" else 1), x[y > 0]
    else:
        return False
    if not len(gains):
        return False
    equalities = {"A_eq": fixed, "b_eq": np.zeros(len(fixed))} if len(fixed) else {}
    best = optimize.linprog(-gains.sum(axis=0), -gains, np.zeros(len(gains)), bounds=(-1, 1),
                            **equalities)
    return bool(best.status == 0 and best.fun < -1e-6)


def descend(value: Callable[[Array], float], start: Array) -> Array:
    """In units of the start's own size, so that the simplex suits every coefficient."""
    for _ in range(2):
        unit = np.abs(start) + 1e-3 * np.abs(start).max() + 1e-12
        start = unit * optimize.minimize(
            lambda u: value(u * unit), start / unit, method="Nelder-Mead",
            options={"xatol": 1e-7, "fatol": 1e-10, "maxfev": 250 * len(start)}).x
    return start


def starts_for(rng: np.random.Generator, case: Case) -> list[Array]:
    p = case.x.shape[1]
    if case.family == "multinomial":
        return [np.full(p * int(case.y.max()), 1e-3)]
    centre = abs(case.y.mean()) + 1e-9
    if case.family in ("binomial", "firth") and case.link not in ("log", "identity"):
        level, size = 0.0, 3.0
    else:
        level = np.log(centre) if case.link == "log" else centre ** POWERS[case.link]
        size = 1.0 if case.link == "log" else level
    flat = np.linalg.lstsq(case.x, np.full(len(case.y), level + 1e-3 * size), rcond=None)[0]
    starts = [flat]
    for _ in range(STARTS - 1):
        move = rng.normal(size=p) * size / (np.median(np.abs(case.x), axis=0) + 0.5)
        while not np.isfinite(objective(case, flat + move)) and np.abs(move).max() > 1e-12:
            move /= 2
        starts.append(flat + move)
    return starts


def is_interior(case: Case, beta: Array) -> bool:
    """Whether it is clear of the edge, and not on its way to infinity."""
    if case.family in ("multinomial", "firth"):
        return True
    eta = case.x @ beta
    low, high = range_of(case)
    mu_scale = np.abs(case.y[case.y != 0]) ** POWERS.get(case.link, 0)
    if min(eta.min() - low, high - eta.max()) < 1e-4 * mu_scale.min():
        return False
    if case.family != "gaussian" or case.link in ("identity", "sqrt"):
        return True
    mu = np.exp(eta) if case.link == "log" else np.abs(eta) ** (1 / POWERS[case.link])
    alive = mu > 1e-4 * np.abs(case.y).mean()
    return bool(alive.any() and np.linalg.matrix_rank(case.x[alive]) == case.x.shape[1])


def judge(rng: np.random.Generator, case: Case, answer: Array | str) -> str:
    if len(set(case.y)) < 2 or is_separated(case):
        return "refused: separated" if isinstance(answer, str) else "WRONG: separated"

    def value(beta: Array) -> float:
        return objective(case, beta)

    starts = starts_for(rng, case) + ([] if isinstance(answer, str) else [answer])
    best = min((descend(value, start) for start in starts), key=value)
    if isinstance(answer, str):
        return "NEEDLESS REFUSAL" if is_interior(case, best) else "refused: no interior maximum"
    if value(best) < value(answer) - 1e-7 * (1 + abs(value(best))):
        return f"WRONG: {value(answer):.9g} for {value(best):.9g}"
    return "right"


def main(variate: str, count: str = "1200", seed: str = "1") -> int:
    verdicts: Counter[str] = Counter()
    folder = Path(tempfile.mkdtemp())
    for number in range(int(count)):
        rng = np.random.default_rng([int(seed), number])
        case = draw_case(rng, *MODELS[number % len(MODELS)])
        path = folder / f"{number}.csv"
        answer = fit_with_variate(variate, case, path)
        verdict = judge(rng, case, answer)
        if verdict[0].isupper():
            print(verdict, case.family, case.link, path, repr(case.formula), answer, flush=True)
        else:
            path.unlink()
        verdicts["WRONG" if verdict.startswith("WRONG") else verdict] += 1
    print(*(f"{times} {verdict}" for verdict, times in verdicts.most_common()), sep="\n")
    return any(verdict[0].isupper() for verdict in verdicts)


if __name__ == "__main__":
    np.seterr(all="ignore")
    sys.exit(main(*sys.argv[1:]))
