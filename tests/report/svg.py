#!/usr/bin/env python3
"""Reads every analysis's charts as XML, and finds known points by the ticks: svg.py VARIATE"""
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Union
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

ROOT = Path(__file__).resolve().parents[2]
SVG = "{http://www.w3.org/2000/svg}"
PIXELS = 0.25  # ticks and points are each rounded to a tenth
Place = Union[float, date, str, None]  # a value, a category, or anywhere
MARKUP = "<b>温度 & \"Ü\"</b>"
LONG = "Довольны ли вы обслуживанием, вопрос"

# A command, one of its charts, and a point on it: a row of the file, or else R's value.
CASES: list[tuple[str, str, Place, Place]] = [
    ("describe mtcars 'mpg ~ am'", "box-plot-mpg", None, 17.3),  # median
    ("frequencies mtcars cyl", "bars-cyl", None, 14),  # table
    ("normality mtcars hp", "qq-hp", 2.153875, 335),  # qqnorm
    ("grubbs mtcars hp", "box-plot-hp", None, 335),
    ("correlate mtcars 'wt + mpg'", "scatter", 2.62, 21),
    ("correlate mtcars 'wt + mpg + hp'", "scatter-matrix", None, None),
    ("crosstab mtcars 'am + vs'", "bars-am", None, 12),  # table
    ("chisq-test mtcars gear", "null-distribution", 4.9375, None),  # chisq.test
    ("distribution --name=normal --parameters=0,1 --x=1", "density", 0, 0.398942),  # dnorm
    ("z-test mtcars mpg --sigma=6 --mu=18", "null-distribution", 1.971060, None),
    ("t-test mtcars 'mpg ~ am'", "null-distribution", -3.767123, None),  # t.test
    ("proportion-test mtcars am", "null-distribution", None, 0.139950),  # dbinom(16, 32, 0.5)
    ("variance-test mtcars 'mpg ~ am'", "box-plot-mpg", None, 22.8),  # median
    ("kruskal-wallis mtcars 'mpg ~ cyl'", "null-distribution", 25.746156, None),  # kruskal.test
    ("friedman trees 'Girth + Height + Volume'", "null-distribution", 5.991465, None),  # qchisq
    ("wilcoxon mtcars mpg", "box-plot-mpg", None, 19.2),  # median
    ("mann-whitney mtcars 'mpg ~ am'", "box-plot-mpg", None, 22.8),
    ("ks-test mtcars 'mpg ~ am'", "box-plot-mpg", None, 22.8),
    ("lm cars 'dist ~ speed'", "residuals-fitted", -1.849460, 3.849460),  # lm
    ("stepwise cars 'dist ~ speed'", "observed-fitted", -1.849460, 2),
    ("glm mtcars 'am ~ wt'", "roc", 0, 7 / 13),  # the seven lightest cars are manual
    ("ridge cars 'dist ~ speed' --lambda=0,1,10", "ridge-trace", 1, 0.806895),  # cor
    ("anova warpbreaks 'breaks ~ wool * tension'", "means-tension", "L", 36.388889),  # tapply
    ("curves mtcars 'mpg ~ hp'", "curve", 335, 15),
    ("curves mtcars 'mpg ~ hp' --models=linear --by=am", "curves", 62, 22.95835),  # lm, am = 0
    ("curves mtcars 'mpg ~ hp' --models=linear --by=am", "curves", 52, 28.78833),  # am = 1
    ("nls mtcars 'mpg ~ a + b*exp(-k*wt)' --start=a=5,b=40,k=0.3", "curve", 2.62, 21),
    ("piecewise mtcars 'mpg ~ hp'", "curve", 335, 15),
    ("smooth mtcars 'mpg ~ hp'", "curve", 335, 15),
    ("calibrate assay 'signal ~ amount' --model=4pl", "curve", 0, 0.052),
    ("discriminant iris 'species ~ .'", "scores", -7.607600, 0.215133),  # MASS::lda, up to sign
    ("canonical cars 'dist ~ speed'", "variates-1", -2.155969, -1.590260),  # scale
    ("pca iris '. - species'", "scree", 1, 2.918498),  # eigen(cor())
    ("factor iris '. - species' --factors=1", "scree", 2, 0.914030),
    ("hclust mtcars mpg --linkage=complete", "dendrogram", 23.5, None),  # the range
    ("kmeans cars 'speed + dist' --clusters=2", "clusters", 24, 120),
    ("mds cars 'speed + dist'", "shepard", 119.682914, 119.682914),  # max(dist())
    ("acf nile flow", "acf", 1, 0.498408),  # acf
    ("spectrum nile flow", "periodogram", 0.5, None),
    ("stationarity nile flow", "differences", 2, 40),
    ("trend nile flow --time=year", "series", 1871, 1120),
    ("decompose airpassengers passengers --period=12", "trend", 7, 126.791667),  # decompose
    ("holt-winters nile flow --time=year", "series", 1913, 456),
    ("arima airpassengers passengers --order=0,1,1 --time=month", "series", date(1960, 7, 1), 622),
    ("control-chart nile flow --time=year", "control", 1913, 456),
]


def draw(variate: str, arguments: list[str]) -> dict[str, Element]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([variate, *arguments, f"--charts={folder}"], check=True,
                       stdout=subprocess.DEVNULL)
        return {file.stem: ElementTree.parse(file).getroot() for file in Path(folder).iterdir()}


def words_of(command: str) -> list[str]:
    procedure, data, *rest = shlex.split(command)
    return [procedure, data if data[0] == "-" else f"{ROOT}/examples/data/{data}.csv", *rest]


def ticks(chart: Element, axis: str) -> dict[str, float]:
    return {text.text or "": float(text.attrib[axis])
            for text in chart.iter(SVG + "text") if text.get("class") == axis}


def is_at(chart: Element, axis: str, place: Place, pixel: float) -> bool:
    if place is None:
        return True
    if isinstance(place, str):
        return abs(ticks(chart, axis)[place] - pixel) <= PIXELS
    labelled = ticks(chart, axis)
    pixels = list(labelled.values())
    values = [float(label) for label in labelled]
    if isinstance(place, date):
        place, values = place.toordinal(), [date(int(year), 1, 1).toordinal() for year in values]
    share = (place - values[0]) / (values[-1] - values[0])
    return abs(pixels[0] + share * (pixels[-1] - pixels[0]) - pixel) <= PIXELS


def vertices(chart: Element) -> Iterator[tuple[float, float]]:
    """The points and corners of the marks, without the grid's."""
    x = y = 0.0
    for path in chart.iter(SVG + "path"):
        if path.get("stroke") == "#fff" and not path.get("fill"):
            continue
        for move, numbers in re.findall(r"([MLHV])([^MLHVhz]*)", path.attrib["d"]):
            to = [float(number) for number in numbers.split()]
            x, y = x if move == "V" else to[0], y if move == "H" else to[-1]
            yield x, y


def is_within_page(chart: Element) -> bool:
    width, height = float(chart.attrib["width"]), float(chart.attrib["height"])
    return all(0 <= x <= width and 0 <= y <= height for x, y in vertices(chart))


def shows(chart: Element, x: Place, y: Place) -> bool:
    return any(is_at(chart, "x", x, across) and is_at(chart, "y", y, up)
               for across, up in vertices(chart))


def checks(variate: str) -> Iterator[tuple[str, bool]]:
    for command, name, x, y in CASES:
        charts = draw(variate, words_of(command))
        yield f"{command}: all within the page", all(map(is_within_page, charts.values()))
        yield f"{command}: {name} shows ({x}, {y})", name in charts and shows(charts[name], x, y)

    listed = re.findall(r"^CHARTED\((\w+)", (ROOT / "lib/procedure/list.inc").read_text(), re.M)
    charted = {name.removesuffix("_analysis").replace("_", "-") for name in listed}
    yield "each analysis with charts has a case", charted == {case[0].split()[0] for case in CASES}

    tree = draw(variate, words_of("hclust cars 'speed + dist'"))["dendrogram"]
    rows = sorted(ticks(tree, "y").values())
    yield "a dendrogram names 50 leaves", len(rows) == 50
    yield "the names do not overlap", all(b - a >= 12 for a, b in zip(rows, rows[1:]))

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "markup.csv")
        quoted = MARKUP.replace('"', '""')
        file.write_text(f'g\n"{quoted}"\n{LONG} 1\n{LONG} 2\n', encoding="utf-8")
        bars = draw(variate, ["frequencies", str(file), "g"])["bars-g"]
        names = [name for name in (*ticks(bars, "x"), *ticks(bars, "y")) if name[0] in "<Д"]
        yield "markup stays text", MARKUP in names
        yield "long names stay apart", len(names) == 3 and max(map(len, names)) <= 20


def main() -> int:
    results = list(checks(sys.argv[1]))
    failed = [claim for claim, holds in results if not holds]
    for claim in failed:
        print(f"not so: {claim}")
    print(f"svg: {len(results) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
