"""Applied statistics, through the Variate C library.

    print(variate.run("lm", "cars.csv", "dist ~ speed"))
"""
from ctypes import byref
from typing import Any, Optional

from ._calls import PATH_TYPES, Context, Handle, encode, encode_options, encode_path, texts, written
from ._index import SERIES_PROCEDURES, time_to_fit
from ._library import lib
from .dataset import Dataset, DatasetHandle
from .errors import (ArgumentError, ConvergenceError, DataError, Error, FileError, FormulaError,
                     LimitError, OutOfMemoryError, UnknownNameError)
from .model import Model, ModelHandle, load
from .report import Chart, Note, Report, ReportHandle, Table

__all__ = [
    "run", "fit", "load", "procedures", "help", "Dataset", "Report", "Table", "Chart", "Note",
    "Model", "Error", "ArgumentError", "ConvergenceError", "DataError", "FileError", "FormulaError",
    "LimitError", "OutOfMemoryError", "UnknownNameError",
]
__version__: str = lib.vr_version().decode()


def _prepare(procedure: str, data: Dataset,
             options: dict[str, object]) -> tuple[DatasetHandle, dict[str, object]]:
    """The data and the options, with an index of dates as the time of a series."""
    if procedure in SERIES_PROCEDURES:
        time = time_to_fit(data._labels, data, options.get("time"))
        if time is not None:
            return data._handle_with(time), {**options, "time": f"`{time.name}`"}
    return data._handle, options


def _analyse(on_data: Any, on_file: Any, procedure: str, data: Any, formula: Optional[str],
             threads: Optional[int], options: dict[str, object], result: Handle) -> None:
    name = encode(procedure, "the procedure")
    text = None if formula is None else encode(formula, "the formula")

    if isinstance(data, PATH_TYPES):
        Context(threads).call(on_file, name, encode_path(data), text, encode_options(options),
                              byref(result))
        return

    handle = None
    if data is not None:
        handle, options = _prepare(procedure, Dataset(data), options)
    Context(threads).call(on_data, name, handle, text, encode_options(options), byref(result))


def run(procedure: str, data: Any = None, formula: Optional[str] = None, *,
        threads: Optional[int] = None, **options: object) -> Report:
    """Runs an analysis on anything that Dataset takes. help(procedure) lists its options."""
    report = ReportHandle()
    _analyse(lib.vr_run, lib.vr_run_file, procedure, data, formula, threads, options, report)
    return Report(report)


def fit(procedure: str, data: Any, formula: Optional[str] = None, *,
        threads: Optional[int] = None, **options: object) -> Model:
    """As run(), but keeps the model."""
    model = ModelHandle()
    _analyse(lib.vr_fit, lib.vr_fit_file, procedure, data, formula, threads, options, model)
    return Model(model)


def procedures() -> tuple[str, ...]:
    """The name of every analysis."""
    return texts(lib.vr_procedure_name)


def help(procedure: Optional[str] = None) -> str:
    """An analysis's formulas and options; or the list of analyses."""
    return written(lib.vr_help, None if procedure is None else encode(procedure, "the procedure"))
