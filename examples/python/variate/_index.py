"""A pandas index: the labels that results carry, and the time of a series."""
import sys
from collections.abc import Container, Mapping
from typing import Any, NamedTuple, Optional

from .errors import DataError

SERIES_PROCEDURES = frozenset(["acf", "arima", "control-chart", "decompose", "holt-winters",
                               "spectrum", "stationarity", "trend"])

# Ends the name of a time that counts days by the calendar of its zone. A saved model keeps the
# name, so new rows are read in the same way.
LOCAL_DATE = " (local date)"


class Time(NamedTuple):
    """A column that stands for the dates of an index."""
    name: str
    values: Any


def index_of(table: Any) -> Any:
    """That of a DataFrame, or the one that the Series in a mapping share; else None."""
    pd = sys.modules.get("pandas")
    if not pd:
        return None
    if not isinstance(table, Mapping):
        return table.index

    # Rows go by position, where pandas would pair those of two Series by their index.
    indexes = [(name, values.index) for name, values in table.items()
               if isinstance(values, pd.Series)]
    for (first, index), (second, other) in zip(indexes, indexes[1:]):
        if not index.equals(other):
            raise DataError(f"'{first}' and '{second}' have different indexes; pair their rows by "
                            "index with pandas.DataFrame(), or by position with to_numpy()")
    return indexes[0][1] if indexes else None


def as_times(labels: Any) -> Any:
    """One level of an index as a DatetimeIndex or TimedeltaIndex; None if it holds no times."""
    pd = sys.modules["pandas"]
    if isinstance(labels, pd.CategoricalIndex):
        labels = labels.astype(labels.categories.dtype)

    if isinstance(labels, (pd.DatetimeIndex, pd.TimedeltaIndex)):
        return labels
    if isinstance(labels, pd.PeriodIndex):
        return labels.to_timestamp()
    if labels.inferred_type in ("date", "datetime", "datetime64"):
        return pd.DatetimeIndex(labels.tolist(), name=labels.name)
    return None


def times_in(index: Any, wanted: Optional[str] = None) -> Any:
    """The level of times with the wanted name, or else the only one; None if there is none."""
    if index is None:
        return None
    levels = [as_times(index.get_level_values(level)) for level in range(index.nlevels)]
    found = [times for times in levels if times is not None]

    for times in found:
        if wanted is not None and times.name == wanted:
            return times
    if len(found) > 1:
        raise DataError("the index has several levels of dates; name one of them in time=")
    return found[0] if found else None


def local_dates(times: Any) -> Any:
    return times.tz_localize(None).to_numpy().astype("M8[D]")


def times_of_day(times: Any) -> Any:
    """The different readings of the local clock."""
    local = times.tz_localize(None).dropna()
    return (local - local.normalize()).unique()


def column_for(times: Any, name: str) -> Any:
    if name.endswith(LOCAL_DATE) and hasattr(times, "tz"):
        return local_dates(times)

    is_naive = hasattr(times, "tz") and times.tz is None
    if is_naive and not any(times_of_day(times)):
        return local_dates(times)
    return times


def time_to_fit(index: Any, columns: Container[str], option: object) -> Optional[Time]:
    """The time that the index gives a series, unless the option `time` names something else."""
    if index is None:
        return None
    if option is not None:
        names_a_level = isinstance(option, str) and option in index.names
        if not names_a_level or option in columns:
            return None

    times = times_in(index, None if option is None else str(option))
    if times is None or option not in (None, times.name):
        return None

    # Where clocks change, days are not evenly spaced in UTC, and hours are not in local time.
    counts_local_days = getattr(times, "tz", None) is not None and len(times_of_day(times)) == 1
    suffix = LOCAL_DATE if counts_local_days else ""

    name = "index" if times.name in (None, "") else str(times.name).replace("`", "'")
    while name + suffix in columns:
        name += "_"
    return Time(name + suffix, column_for(times, name + suffix))


def time_to_apply(index: Any, columns: Container[str], variable: Optional[str]) -> Optional[Time]:
    """The index as a model's time `variable`, if it has one and the columns do not."""
    if variable is None:
        return None
    name = variable.strip("`")
    if name in columns:
        return None

    plain_name = name.removesuffix(LOCAL_DATE)
    times = times_in(index, plain_name)
    if times is not None:
        return Time(name, column_for(times, name))
    if plain_name in columns:
        raise DataError(f"the model took its time from the index; make '{plain_name}' the index")
    return None


def label_rows(frame: Any, index: Any, positions: Any) -> Any:
    """Gives a result the labels of its rows, which are at these positions or else are all."""
    if positions is None:
        return frame.set_axis(index, axis=0)
    if index.is_unique:
        return frame.set_axis(index.take(positions), axis=0)

    # A label that repeats cannot say which of its rows were used, so the others stay, empty.
    every_row = frame.set_axis(positions, axis=0).reindex(range(len(index)))
    return every_row.set_axis(index, axis=0)
