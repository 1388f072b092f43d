"""Reports, options, errors, signals, threads and memory."""
import ctypes
import doctest
import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import TestCase

import numpy as np

import variate

CARS = Path("examples/data/cars.csv")
LINE = {"x": [1, 2, 3, 4], "y": [1, 3, 2, 6]}  # by hand, y = -0.5 + 1.4 x


class Reports(TestCase):
    def test_tables_agree_with_json(self) -> None:
        report = variate.run("lm", CARS, "dist ~ speed", cases=True, diagnostics=True)
        wanted = json.loads(report.render("json"))
        self.assertEqual([note._asdict() for note in report.notes], wanted["notes"])
        self.assertEqual(list(report), list(wanted["tables"]))
        for name, table in wanted["tables"].items():
            frame = report[name].to_pandas()
            self.assertEqual(json.loads(json.dumps(frame.to_dict("split")).replace("NaN", "null")),
                             {"index": table["rows"], "columns": table["columns"],
                              "data": table["data"]})

    def test_parts_outlive_their_report(self) -> None:
        group = variate.run("lm", {"x": LINE["x"] * 2, "y": LINE["y"] * 2, "g": list("aaaabbbb")},
                            "y ~ x", by=["g"], charts=True).groups[1]
        table, chart = group["coefficients"], next(iter(group.charts.values()))
        self.assertEqual(group.by, {"g": "b"})
        del group
        gc.collect()
        self.assertAlmostEqual(table["x", "estimate"], 1.4, 14)
        self.assertIn("<svg", chart.svg())
        with self.assertRaisesRegex(KeyError, "no column 'slope' among .*estimate"):
            table["slope"]

    def test_a_row_is_found_by_its_address_and_a_shared_label_is_refused(self) -> None:
        table = variate.run("describe", {"x": [1, 2, 3, 4, 5]}, "x",
                            quantiles=[0.25, 0.75])["quantiles"]
        self.assertEqual([table.address(0), table.address(-1)], ["x/0.25", "x/0.75"])
        self.assertEqual(table["x/0.25", "quantile"], 2)  # R: quantile(1:5)
        self.assertEqual(table["#2", "quantile"], 4)

        with self.assertRaisesRegex(KeyError, "2 rows 'x'"):
            table["x", "quantile"]
        with self.assertRaisesRegex(KeyError, "'y'"):
            table["y", "quantile"]
        with self.assertRaises(IndexError):
            table.address(2)

    def test_steps_run_in_order_and_may_repeat(self) -> None:
        steps = [("compute", "y = 2 * x"), ("filter", "y > 2"), ("compute", "z = y - mean(y)")]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "out.csv")
            variate.run("convert", {"x": [1, 2, 3]}, steps=steps, output=path)
            self.assertEqual(path.read_text().split(), ["x,y,z", "2,4,-1", "3,6,1"])

        with self.assertRaisesRegex(TypeError, "list of pairs"):
            variate.run("convert", {"x": [1]}, steps=("filter", "x > 0"))

    def test_long_output_is_whole(self) -> None:
        report = variate.run("convert", {"x": range(30000)})
        self.assertEqual(str(report).split()[-1], "29999")

    def test_notebook_html_keeps_text_as_text_and_styles_only_itself(self) -> None:
        text = "</body><script>"
        html = variate.run("frequencies", {"g": [text, "b"]}, "g", charts=True)._repr_html_()
        style, body = html.partition("<style>")[2].split("</style>")
        self.assertIn("&lt;/body&gt;&lt;script&gt;", body)
        self.assertNotRegex(body, "<(script|style|/?body|/?html)")
        self.assertTrue(body.endswith("</svg>\n</div>\n</div>"))
        for rule in style.strip().splitlines():
            for selector in rule.partition("{")[0].split(","):
                self.assertRegex(selector, r"^ ?\.variate-report ")

    def test_the_manual_is_true(self) -> None:
        page = Path("docs/python.md").read_text(encoding="utf-8").replace("```", "\n```")
        examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
        result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        self.assertEqual(result.failed, 0)
        self.assertGreater(result.attempted, 10)


class Calls(TestCase):
    def test_options_of_each_type(self) -> None:
        given = variate.run("ridge", CARS, "dist ~ speed", lambda_=np.array([0.1 + 0.2, 2]),
                            charts=np.False_, weights=None, newdata=CARS, threads=2)
        spelt = variate.run("ridge", CARS, "dist ~ speed", lambda_="0.30000000000000004,2",
                            newdata=str(CARS))
        self.assertEqual(given.render("json"), spelt.render("json"))
        report = variate.run("lm", {**LINE, "g": list("aabb")}, "y ~ g", reference={"g": "b"})
        self.assertEqual(report["coefficients"].rows, ("(Intercept)", "g[a]"))
        with self.assertRaisesRegex(TypeError, "newdata"):
            variate.run("lm", LINE, "y ~ x", newdata=LINE)

    def test_errors_are_exceptions_by_status(self) -> None:
        self.assertRaisesRegex(variate.UnknownNameError, "lmm", variate.run, "lmm", LINE)
        self.assertRaisesRegex(variate.FormulaError, "'z'", variate.run, "lm", LINE, "y ~ z")
        self.assertRaisesRegex(variate.FileError, "absent.csv", variate.run, "info", "absent.csv")
        self.assertRaises(variate.DataError, variate.run, "t-test", {"x": [1]}, "x")
        self.assertRaises(variate.ArgumentError, variate.run, "lm", LINE, "y ~ x", conf_level=2)
        self.assertRaises(variate.ArgumentError, variate.run, "lm", LINE, "y ~ x", threads=0)
        self.assertRaises(variate.LimitError, variate.run, "lm", LINE,
                          "y ~ " + "(" * 5000 + "x" + ")" * 5000)

    def test_nul_is_refused_everywhere(self) -> None:
        for arguments in (("lm\0", LINE, "y ~ x"), ("lm", LINE, "y ~ x\0 - 1"),
                          ("info", f"{CARS}\0"), ("info", {"x\0": [1]})):
            self.assertRaisesRegex(variate.ArgumentError, "NUL", variate.run, *arguments)
        for options in ({"filter": "x > 0\0"}, {"cases\0": "yes"}):
            self.assertRaisesRegex(variate.ArgumentError, "NUL", variate.run, "lm", LINE, **options)

    def test_every_procedure_has_help(self) -> None:
        self.assertIn("lm", variate.procedures())
        for name in variate.procedures():
            self.assertIn(f"variate {name}", variate.help(name))

    def test_the_library_is_found_by_the_loader_or_named_in_the_error(self) -> None:
        library = Path(os.environ["VARIATE_LIBRARY"])
        for path, folder, words in (("", library.parent, ""), ("absent.so", "", "VARIATE_LIBRARY")):
            done = subprocess.run(
                [sys.executable, "-c", "import variate"], capture_output=True, text=True,
                env={**os.environ, "VARIATE_LIBRARY": path, "LD_LIBRARY_PATH": str(folder)})
            self.assertEqual(done.returncode, 1 if words else 0)
            self.assertIn(words, done.stderr)

    def test_a_signal_cancels_an_endless_run(self) -> None:
        data = variate.Dataset({"x": np.random.default_rng(1).random(2000)})
        self.addCleanup(signal.signal, signal.SIGALRM, signal.getsignal(signal.SIGALRM))
        for handler, raised in ((signal.default_int_handler, KeyboardInterrupt),
                                (lambda *_: sys.exit(), SystemExit)):
            signal.signal(signal.SIGALRM, handler)
            with self.assertRaises(raised):
                signal.setitimer(signal.ITIMER_REAL, 0.1)
                variate.run("kmeans", data, "x", clusters=20, restarts=1000000)
        self.assertIn("coefficients", variate.run("lm", LINE, "y ~ x"))

    def test_no_interrupt_is_lost_among_short_runs(self) -> None:
        self.addCleanup(signal.signal, signal.SIGALRM, signal.getsignal(signal.SIGALRM))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for microseconds in range(1, 500):
            with self.assertRaises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, microseconds * 1e-6)
                for _ in range(20000):
                    variate.run("lm", LINE, "y ~ x")

    def test_threads_share_a_dataset_and_keep_their_own_errors(self) -> None:
        data = variate.Dataset(CARS)

        def work(i: int) -> float:
            self.assertRaisesRegex(variate.Error, f"'z{i}'", variate.run, "lm", data, f"z{i} ~ 1")
            return variate.run("lm", data, f"I({i} * dist) ~ speed")["coefficients"][1, "estimate"]

        with ThreadPoolExecutor(8) as pool:  # R 4.2.2: coef(lm(dist ~ speed, cars))
            np.testing.assert_allclose(list(pool.map(work, range(1, 99))),
                                       3.932408759124088 * np.arange(1, 99), 1e-14)

    def test_nothing_leaks_or_waits_for_the_collector(self) -> None:
        class Usage(ctypes.Structure):  # glibc's mallinfo2
            _fields_ = [("counts", ctypes.c_size_t * 10)]

        def bytes_in_use_after(rounds: int) -> int:
            for _ in range(rounds):
                model = variate.fit("lm", {**LINE, "g": list("abba")}, "y ~ x")
                variate.Model.from_bytes(model.to_bytes()).predict(LINE)["fitted"]
                model.report()["fit"]["n"]
                str(variate.run("lm", LINE, "y ~ x"))
                try:
                    variate.run("lm", LINE, "y ~ z")
                except variate.FormulaError:
                    pass
            counts = usage().counts
            return counts[4] + counts[7] + 16 * sys.getallocatedblocks()

        usage = ctypes.CDLL(None).mallinfo2
        usage.restype = Usage
        gc.disable()
        self.addCleanup(gc.enable)
        before = bytes_in_use_after(200)
        self.assertLess(bytes_in_use_after(500) - before, 500 * 16)
