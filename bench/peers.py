"""Python peers.  usage: peers.py DIR WORKLOAD; prints one JSON line per peer.

Each timed function returns a check value, so that `run` shows whether the
peers computed the same thing.  A peer that is not installed is skipped.
"""
import importlib
import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

warnings.simplefilter("ignore")
DIR, WORKLOAD = sys.argv[1:3]
BUDGET = float(os.environ.get("PEERS_BUDGET", 1))


def load(name: str, columns: int) -> Any:
    return np.fromfile(os.path.join(DIR, name + ".f64")).reshape(columns, -1).T


def have(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        return None


def status_mb(key: str) -> float:
    with open("/proc/self/status") as f:
        return next(int(line.split()[1]) for line in f if line.startswith(key)) / 1024


def bench(module: Any, what: str, fn: Callable[[], Any], inner: int = 1,
          note: Callable[[], str] | None = None) -> None:
    top = module.__name__.split(".")[0]
    rec: dict[str, Any] = {"workload": WORKLOAD,
                           "peer": f"{top} {sys.modules[top].__version__} {what}"}
    with open("/proc/self/clear_refs", "w") as f:  # resets this process's peak RSS
        f.write("5")
    base = status_mb("VmRSS")
    runs: list[tuple[float, float]] = []
    while len(runs) < 25 and sum(w for w, _ in runs) < BUDGET:
        w, c = time.perf_counter(), time.process_time()
        for _ in range(inner):
            check = fn()
        runs.append((time.perf_counter() - w, time.process_time() - c))
    wall, cpu = min(runs)
    rec.update(seconds=wall / inner, cpu_seconds=cpu / inner, runs=len(runs), check=float(check),
               extra_mb=round(status_mb("VmHWM") - base), note=note() if note else "")
    print(json.dumps(rec), flush=True)


def csv() -> None:
    path = os.path.join(DIR, "table.csv")
    if pd := have("pandas"):
        bench(pd, "read_csv", lambda: pd.read_csv(path).iloc[-1, -1])
    if pl := have("polars"):
        bench(pl, "read_csv", lambda: pl.read_csv(path)[-1, -1])
    if pa := have("pyarrow.csv"):
        bench(pa, "read_csv", lambda: pa.read_csv(path)["x19"][-1].as_py())
    if db := have("duckdb"):
        def duck() -> Any:
            with db.connect(config={"threads": os.environ.get("OMP_NUM_THREADS", "1")}) as c:
                c.execute("set enable_progress_bar=false")
                c.execute("create table t as select * from read_csv(?)", [path])
                return c.execute("select x19 from t where rowid = 999999").fetchone()[0]
        bench(db, "read_csv", duck)


def moments() -> None:
    from scipy import stats
    x = load("vector", 1)[:, 0]
    bench(stats, "describe", lambda: stats.describe(x).skewness)

    def by_hand() -> Any:
        d = x - x.mean()
        d2 = d * d
        return (d2 @ d / len(x) / (d @ d / len(x)) ** 1.5, d2 @ d2, x.min(), x.max())[0]
    bench(np, "by hand", by_hand)
    if pl := have("polars"):
        df, c = pl.DataFrame({"x": x}), pl.col("x")
        bench(pl, "select", lambda: df.select(
            s=c.skew(), k=c.kurtosis(), m=c.mean(), d=c.std(), a=c.min(), b=c.max())[0, 0])


def quartiles() -> None:
    x, q = load("vector", 1)[:, 0], [0.25, 0.5, 0.75]
    bench(np, "quantile", lambda: np.quantile(x, q)[0])

    def by_hand() -> Any:  # partition with a single rank takes numpy's SIMD path
        h, k = len(x) // 2, len(x) // 4
        v = np.partition(x, h)
        v[:h].partition(k)
        v[h:].partition(k)
        return v[k]
    bench(np, "partition by hand (no interp.)", by_hand)
    if pl := have("polars"):
        df = pl.DataFrame({"x": x})
        bench(pl, "quantile", lambda: df.select(
            [pl.col("x").quantile(p, "linear").alias(str(p)) for p in q])[0, 0])


def corr() -> None:
    x = load("corr", 200)
    bench(np, "corrcoef", lambda: np.corrcoef(x.T)[0, 1])


def lm() -> None:
    import statsmodels.api as sm
    from sklearn import linear_model
    d = load("lm", 51)
    x, y = d[:, :50], d[:, 50]
    x1 = np.asfortranarray(np.column_stack([np.ones(len(y)), x]))

    def ols() -> Any:
        f = sm.OLS(y, x1, hasconst=True).fit(method="qr")
        return (f.params[1], f.bse)[0]

    def normal_equations() -> Any:
        v = np.linalg.inv(x1.T @ x1)
        b = v @ (x1.T @ y)
        r = y - x1 @ b
        return (b[1], np.sqrt(np.diag(v) * (r @ r) / (len(y) - 51)))[0]
    bench(sm, "OLS qr", ols)
    bench(linear_model, "LinearRegression (no SE)",
          lambda: linear_model.LinearRegression().fit(x, y).coef_[0])
    bench(np, "[floor] raw normal equations", normal_equations)


def lm_small() -> None:
    import statsmodels.api as sm
    d = load("lm-small", 4)
    x1, y = sm.add_constant(d[:, :3]), d[:, 3]

    def ols() -> Any:
        f = sm.OLS(y, x1).fit()
        return (f.params[1], f.bse)[0]
    bench(sm, "OLS", ols, inner=50)


def logistic() -> None:
    import statsmodels.api as sm
    from sklearn import linear_model
    d = load("logistic", 21)
    x, y = np.ascontiguousarray(d[:, :20]), d[:, 20]
    x1 = sm.add_constant(x)

    def logit() -> Any:
        f = sm.Logit(y, x1, check_rank=False).fit(disp=0)
        return (f.params[1], f.bse)[0]
    bench(sm, "Logit", logit)
    for solver in ("newton-cholesky", "lbfgs"):
        m = linear_model.LogisticRegression(C=np.inf, solver=solver, tol=1e-8, max_iter=1000)
        bench(linear_model, solver + " (no SE)", lambda: m.fit(x, y).coef_[0, 0],
              note=lambda: f"{m.n_iter_[0]} iterations")


def pca() -> None:
    from sklearn import decomposition
    x = load("pca", 100)
    bench(decomposition, "PCA", lambda: decomposition.PCA().fit(x).explained_variance_[0])
    bench(np, "cov + eigh", lambda: np.linalg.eigh(np.cov(x.T))[0][-1])


def lda() -> None:
    from sklearn import discriminant_analysis as da
    d = load("lda", 31)
    x, y = np.ascontiguousarray(d[:, :30]), d[:, 30].astype(int)
    for solver in ("svd", "eigen"):
        bench(da, "LDA " + solver,
              lambda: da.LinearDiscriminantAnalysis(solver=solver).fit(x, y)
              .explained_variance_ratio_[0])


def kmeans() -> None:
    from sklearn import cluster
    x = np.ascontiguousarray(load("kmeans", 16))
    for algorithm in ("lloyd", "elkan"):
        m = cluster.KMeans(16, init=x[:16], n_init=1, tol=0, max_iter=1000, algorithm=algorithm)
        bench(cluster, algorithm, lambda: m.fit(x).inertia_, note=lambda: f"{m.n_iter_} iterations")


def ward() -> None:
    from scipy.cluster import hierarchy
    x = np.ascontiguousarray(load("ward", 10))
    if fc := have("fastcluster"):
        bench(fc, "linkage_vector", lambda: fc.linkage_vector(x, "ward")[-1, 2])
        bench(fc, "linkage", lambda: fc.linkage(x, "ward")[-1, 2])
    bench(hierarchy, "linkage", lambda: hierarchy.linkage(x, "ward")[-1, 2])


def mann_whitney() -> None:
    from scipy import stats
    a, b = load("mann-whitney", 2).T
    bench(stats, "mannwhitneyu", lambda: stats.mannwhitneyu(a, b, method="asymptotic").pvalue)


def kendall() -> None:
    from scipy import stats
    a, b = load("kendall", 2).T
    bench(stats, "kendalltau", lambda: stats.kendalltau(a, b)[0])


def arima(name: str, **spec: Any) -> None:
    from statsmodels.tsa.arima import model
    y = load(name, 1)[:, 0]
    bench(model, "ARIMA", lambda: model.ARIMA(y, **spec).fit().maparams[0])


def arima_airline() -> None:
    arima("airline", order=(0, 1, 1), seasonal_order=(0, 1, 1, 12))


def arima_arma() -> None:
    arima("arma", order=(2, 0, 1))


globals().get(WORKLOAD.replace("-", "_"), lambda: None)()
