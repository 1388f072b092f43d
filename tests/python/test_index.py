"""A pandas index labels results, and gives a series its time."""
import pickle
from typing import Any
from unittest import TestCase

import numpy as np
import pandas as pd

import variate
from variate._index import SERIES_PROCEDURES


def frames_with_awkward_indexes() -> list[Any]:
    """Each has a row that cannot be used."""
    frame = pd.read_csv("examples/data/cars.csv")
    frame.loc[20, "speed"] = np.nan
    shuffled = frame.sample(frac=1, random_state=1)
    rows = np.arange(50)

    return [
        shuffled,
        frame[frame["dist"] > 20],
        shuffled.set_axis([f"car {row}" for row in rows], axis=0),
        shuffled.set_axis(rows // 2, axis=0),
        frame.set_axis(np.where(rows == 20, 19, rows), axis=0),  # unique but for the unused row
        shuffled.set_axis(pd.MultiIndex.from_arrays([rows % 5, rows // 5]), axis=0),
        shuffled.set_axis(pd.date_range("2020-01-01", periods=50)[::-1], axis=0),
    ]


def line_through(frame: Any) -> Any:
    """The fitted values, by NumPy."""
    used = frame.dropna()
    return np.polyval(np.polyfit(used["speed"], used["dist"], 1), frame["speed"].to_numpy())


class Labels(TestCase):
    def test_predictions_and_cases_join_their_own_rows(self) -> None:
        for frame in frames_with_awkward_indexes():
            for data in (frame, variate.Dataset(frame), dict(frame.items())):
                with self.subTest(index=frame.index, data=type(data)):
                    model = variate.fit("lm", data, "dist ~ .")
                    joined = frame.assign(fit=model.predict(data).to_pandas()["fitted"],
                                          error=model.cases(data).to_pandas()["residual"])

                    wanted = line_through(frame)
                    np.testing.assert_allclose(joined["fit"], wanted, atol=1e-10)
                    np.testing.assert_allclose(joined["error"], frame["dist"] - wanted, atol=1e-10)

    def test_cases_have_the_labels_of_the_rows_that_a_filter_keeps(self) -> None:
        frame = frames_with_awkward_indexes()[0]
        cases = variate.fit("lm", frame, "dist ~ speed", filter="speed > 15").cases(frame)
        self.assertEqual(list(cases.to_pandas().index), list(frame.index[frame["speed"] > 15]))

    def test_a_series_is_one_variable(self) -> None:
        frame = frames_with_awkward_indexes()[0]
        fitted = variate.fit("lm", frame, "dist ~ speed").predict(frame["speed"]).to_pandas()

        pd.testing.assert_index_equal(fitted.index, frame.index)
        np.testing.assert_allclose(fitted["fitted"], line_through(frame), atol=1e-10)
        self.assertEqual(list(variate.Dataset(pd.Series([1, 2]))), ["x"])


# At the steps 0, 1, 2, 3, 7, 8, the line 2 + 3 t plus residuals that are orthogonal to 1 and t.
STEPS = np.array([8, 0, 2, 1, 7, 3])
VALUES = 2 + 3 * STEPS + np.array([0, 1, -1, -1, 0, 1])
LATER_STEPS = np.array([14, 11])


def calendars() -> list[Any]:
    """Of 15 steps each. Those in London cross a change of the clocks."""
    days = pd.date_range("2021-03-22", periods=15)
    return [
        days,
        days.rename("sales day"),
        days.rename("y"),
        pd.Index(days.date),
        days.tz_localize("Europe/London"),
        pd.bdate_range("2021-03-22 16:00", periods=15, tz="Europe/London", normalize=False),
        pd.date_range("2021-10-30 22:00", periods=15, freq="60min", tz="Europe/London"),
        pd.date_range("2021-01-01", periods=15, freq="MS", tz="Europe/London"),
        pd.period_range("2020-01", periods=15, freq="M"),
        pd.period_range("2020Q1", periods=15, freq="Q"),
        pd.timedelta_range("0s", periods=15, freq="10s"),
        pd.MultiIndex.from_product([["north"], days]),
    ]


class Times(TestCase):
    def test_a_trend_counts_the_steps_of_the_index_and_its_gaps(self) -> None:
        for calendar in calendars():
            with self.subTest(calendar=calendar):
                steps, values = STEPS, VALUES
                if getattr(calendar, "freqstr", None) == "B":  # a working week must show each day
                    steps, values = np.append(STEPS, 4), np.append(VALUES, 14)
                series = pd.Series(values, calendar[steps], name="y")
                model = variate.fit("trend", series, "y")
                later = pd.DataFrame(index=calendar[LATER_STEPS])

                for twin in (model, pickle.loads(pickle.dumps(model))):
                    forecasts = twin.predict(later).to_pandas()
                    pd.testing.assert_index_equal(forecasts.index, later.index)
                    np.testing.assert_allclose(forecasts["forecast"], 2 + 3 * LATER_STEPS, 1e-12)
                np.testing.assert_allclose(model.predict(later[:1])["forecast"], [44], 1e-12)
                np.testing.assert_allclose(model.cases(series).to_pandas()["residual"],
                                           values - 2 - 3 * steps, atol=1e-12)

    def test_every_series_procedure_takes_the_index_as_it_takes_a_column(self) -> None:
        timed = {name for name in variate.procedures() if "places each row" in variate.help(name)}
        self.assertEqual(timed, SERIES_PROCEDURES)

        frame = pd.read_csv("examples/data/nile.csv").sample(frac=1, random_state=2)
        frame["day"] = np.datetime64("2020-01-01") + frame.pop("year").to_numpy().astype("m8[D]")
        columns = {"flow": frame["flow"].to_numpy(), "day": frame["day"].dt.date.tolist()}
        for name in timed:
            options: dict[str, Any] = {"period": 4} if name == "decompose" else {}
            with self.subTest(name):
                self.assertEqual(str(variate.run(name, frame.set_index("day"), "flow", **options)),
                                 str(variate.run(name, columns, "flow", time="day", **options)))

    def test_new_rows_give_their_time_by_any_index_or_by_its_column(self) -> None:
        days = calendars()[0].rename("day")
        frame = pd.DataFrame({"y": VALUES}, days[STEPS])
        later = pd.DataFrame(index=days[LATER_STEPS])

        for model in (variate.fit("trend", frame, "y"),
                      variate.fit("trend", frame, "y", time="day"),
                      variate.fit("trend", frame.reset_index(), "y", time="day")):
            for new in (later, later.rename_axis(None), later.reset_index()):
                np.testing.assert_allclose(model.predict(new)["forecast"], [44, 35], 1e-12)

    def test_a_named_column_comes_before_the_index(self) -> None:
        frame = pd.DataFrame({"y": VALUES, "step": STEPS}, calendars()[0][:6])
        model = variate.fit("trend", frame, "y", time="step")
        np.testing.assert_allclose(model.predict(frame[:1].assign(step=20))["forecast"], [62])

    def test_times_that_could_mean_two_things_are_refused(self) -> None:
        days = calendars()[0]
        repeated = pd.Series(VALUES, days[STEPS // 2])
        self.assertRaisesRegex(variate.DataError, "duplicate", variate.run, "trend", repeated, "x")

        levels = pd.MultiIndex.from_arrays([days[:6], days[STEPS]], names=["sent", "due"])
        series = pd.Series(VALUES, levels)
        self.assertRaisesRegex(variate.DataError, "time=", variate.run, "trend", series, "x")
        model = variate.fit("trend", series, "x", time="due")
        np.testing.assert_allclose(model.predict({"due": days[[14]]})["forecast"], [44], 1e-12)

        local_days = days.tz_localize("Europe/London").rename("day")
        model = variate.fit("trend", pd.Series(VALUES, local_days[STEPS]), "x")
        self.assertRaisesRegex(variate.DataError, "index", model.predict, {"day": local_days})
