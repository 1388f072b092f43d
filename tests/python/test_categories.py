"""Categories and decimals from Arrow and Polars columns, through stand-ins for their classes."""
import sys
from decimal import Decimal
from types import SimpleNamespace
from typing import Any
from unittest import TestCase, mock

import pandas as pd

import variate


def dictionary_array(values: list[Any], *dictionaries: Any, ordered: bool) -> Any:
    """As a pyarrow.ChunkedArray, with a chunk for each dictionary."""
    chunks = [SimpleNamespace(dictionary=SimpleNamespace(to_pylist=list(dictionary).copy))
              for dictionary in dictionaries]
    return SimpleNamespace(to_pylist=values.copy, type=SimpleNamespace(ordered=ordered),
                           chunks=chunks)


class PolarsEnum(SimpleNamespace):
    pass


class PolarsSeries(SimpleNamespace):
    pass


def contrasts_of(column: Any) -> dict[str, float]:
    """By hand, the three pairs of rows have the means 1.5, 4.5 and 10."""
    report = variate.run("lm", {"y": [1, 2, 4, 5, 9, 11, 99], "g": column}, "y ~ g")
    table = report["coefficients"]
    return {row: round(table[row, "estimate"], 10) for row in table.rows[1:]}


DOSES = [*"LLMMHH", None]
CYLINDERS = [8, 8, 4, 4, 6, 6, None]


class Categories(TestCase):
    def test_ordered_text_keeps_its_order(self) -> None:
        wanted = {"g[M]": 3, "g[H]": 8.5}
        for dictionaries in (["LMH"], ["LM", "MH"], ["LMH", "LH"]):
            column = dictionary_array(DOSES, *dictionaries, ordered=True)
            self.assertEqual(contrasts_of(column), wanted)

        enum = PolarsEnum(categories=SimpleNamespace(to_list=lambda: list("LMH")))
        with mock.patch.dict(sys.modules,
                             polars=SimpleNamespace(Series=PolarsSeries, Enum=PolarsEnum)):
            self.assertEqual(contrasts_of(PolarsSeries(dtype=enum, to_list=DOSES.copy)), wanted)

    def test_unordered_text_is_sorted(self) -> None:
        column = dictionary_array(DOSES, "LM", "HL", ordered=False)
        self.assertEqual(contrasts_of(column), {"g[L]": -8.5, "g[M]": -5.5})

    def test_dictionaries_that_leave_the_order_in_doubt_are_refused(self) -> None:
        for dictionaries in (["LMH", "HML"], ["LH", "LMH"], ["MH", "L"]):
            column = dictionary_array(DOSES, *dictionaries, ordered=True)
            self.assertRaisesRegex(variate.DataError, "no single order", contrasts_of, column)

    def test_numbers_are_factors_that_ascend_unless_they_are_ordered(self) -> None:
        for ordered, wanted in ((False, {"g[6]": 5.5, "g[8]": -3}),
                                (True, {"g[4]": 3, "g[6]": 8.5})):
            for column in (dictionary_array(CYLINDERS, [8, 4, 6], ordered=ordered),
                           pd.Categorical(CYLINDERS, [8, 4, 6], ordered=ordered)):
                self.assertEqual(contrasts_of(column), wanted)


class Decimals(TestCase):
    def test_each_becomes_the_nearest_number(self) -> None:
        texts = ["590.310000000000000000", "0.333333333333333333", "-1E+30", "590.31"]
        numbers = variate.Dataset({"x": [*map(Decimal, texts), None, Decimal("NaN")]})["x"]
        self.assertEqual(list(numbers[:4]), [590.31, 1 / 3, -1e30, 590.31])

    def test_none_merges_or_loses_whole_units(self) -> None:
        for texts in (["9007199254740993"], ["0.1", "0.100000000000000001"]):
            with self.assertRaisesRegex(variate.DataError, "'x' has more digits"):
                variate.Dataset({"x": list(map(Decimal, texts))})
