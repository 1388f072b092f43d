"""Data on its way into the library, and out of it."""
import ctypes
import datetime as dt
import functools
import importlib
import math
import sys
from array import array
from collections.abc import Callable, Iterator, Mapping
from ctypes import byref
from typing import Any, Optional

from ._calls import (PATH_TYPES, Context, Handle, as_method, encode, encode_options, encode_path,
                     texts)
from ._columns import (EPOCH, Categories, Column, Numbers, Type, address_of, column_of,
                       make_contiguous)
from ._index import Time, index_of, label_rows
from ._library import Code, Variable, lib

SCALE = 3  # of vr_level
MOMENTS: dict[int, Callable[[float], object]] = {
    Type.DATE: lambda days: EPOCH.date() + dt.timedelta(days),
    Type.TIME: lambda seconds: dt.timedelta(seconds=seconds),
    Type.DATE_TIME: lambda seconds: EPOCH + dt.timedelta(seconds=seconds),
}

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


@functools.cache
def numpy_if_installed() -> Any:
    try:
        return importlib.import_module("numpy")
    except ImportError:
        return None


def new_numbers(count: int) -> Any:
    """Room for a result: a NumPy array if NumPy is installed, and else an array("d")."""
    np = numpy_if_installed()
    return np.empty(count) if np else array("d", [0]) * count


def text_column(getter: Callable[[int], Optional[bytes]], rows: int) -> list[Optional[str]]:
    return [None if text is None else text.decode() for text in map(getter, range(rows))]


class DatasetHandle(Handle):
    __del__ = as_method(lib.vr_dataset_free)
    lenders: Any  # whatever owns the memory that it borrows


def add_numbers(context: Context, handle: DatasetHandle, name: bytes, column: Numbers) -> None:
    context.call(lib.vr_dataset_add_numbers_borrow, handle, name, address_of(column.values),
                 len(column.values))
    if column.type:
        context.call(lib.vr_dataset_set_type, handle, name, column.type)
    if column.level:
        context.call(lib.vr_dataset_set_level, handle, name, column.level)
    for value, label in column.labels.items():
        context.call(lib.vr_dataset_label_number, handle, name, value, label)


def convert_columns(table: Any) -> list[tuple[bytes, Column]]:
    columns = [(encode(str(name), "a variable's name"), column_of(name, values))
               for name, values in table.items()]
    make_contiguous([column for _, column in columns])
    return columns


def from_columns(columns: list[tuple[bytes, Column]]) -> DatasetHandle:
    context, handle = Context(), DatasetHandle()
    handle.lenders = columns
    context.call(lib.vr_dataset_new, byref(handle))
    for name, column in columns:
        if isinstance(column, Numbers):
            add_numbers(context, handle, name, column)
        elif isinstance(column, Categories):
            names = (ctypes.c_char_p * len(column.texts))(*column.texts)
            context.call(lib.vr_dataset_add_categories, handle, name, names, len(names),
                         address_of(column.codes), len(column.codes))
        else:
            context.call(lib.vr_dataset_add_text, handle, name, address_of(column.pointers),
                         len(column.pointers))
    return handle


def from_arrow(table: Any) -> DatasetHandle:
    """A capsule releases its Arrow struct when it is collected."""
    handle = DatasetHandle()
    if hasattr(table, "__arrow_c_array__"):
        schema, batch = handle.lenders = table.__arrow_c_array__()
        Context().call(lib.vr_dataset_from_arrow, capsule_pointer(schema, b"arrow_schema"),
                       capsule_pointer(batch, b"arrow_array"), byref(handle))
    else:
        stream = table.__arrow_c_stream__()
        Context().call(lib.vr_dataset_from_arrow_stream,
                       capsule_pointer(stream, b"arrow_array_stream"), byref(handle))
    return handle


class Dataset(Mapping[str, Any]):
    """Data that is read or converted once, for many analyses. It maps names to columns.

    `data` is a path, a mapping of names to sequences or arrays, a pandas Series, or a pandas or
    Arrow table. The options say how to read a file.
    """

    def __init__(self, data: Any, *, threads: Optional[int] = None, **options: object) -> None:
        pd = sys.modules.get("pandas")
        self._handle: DatasetHandle
        self._index: Any = None  # the pandas index of the data, or of those that gave this result
        self._positions: Any = None  # of the rows in that index, if they are not simply all of it

        if pd and isinstance(data, pd.Series):
            data = {"x" if data.name is None else data.name: data}
        if getattr(getattr(data, "dtype", None), "names", None):  # a structured array
            data = {name: data[name] for name in data.dtype.names}

        if isinstance(data, PATH_TYPES):
            self._handle = DatasetHandle()
            Context(threads).call(lib.vr_read_file, encode_path(data), encode_options(options),
                                  byref(self._handle))
        elif options:
            raise TypeError(f"the option '{min(options)}' is for reading a file, and none is read")
        elif isinstance(data, Dataset):
            self._handle = data._handle
            self._index = data._index
            self._positions = data._positions
        elif isinstance(data, DatasetHandle):
            self._handle = data
        elif isinstance(data, Mapping) or (pd and isinstance(data, pd.DataFrame)):
            self._index = index_of(data)
            self._handle = from_columns(convert_columns(data))
        elif hasattr(data, "__arrow_c_array__") or hasattr(data, "__arrow_c_stream__"):
            self._handle = from_arrow(data)
        else:
            raise TypeError("the data must be a path, a dict of columns, or a pandas or Arrow "
                            f"table, not a {type(data).__name__}")

    @property
    def _labels(self) -> Any:
        """The index of this dataset's own rows, or None."""
        if self._positions is None:
            return self._index
        return self._index.take(self._positions)

    def _handle_with(self, time: Optional[Time]) -> DatasetHandle:
        """The data, and beside them the time that their index gives."""
        if time is None:
            return self._handle
        columns = getattr(self._handle, "lenders", None)
        if columns is None:  # a result, whose columns the library holds
            columns = convert_columns(self)
        return from_columns(columns + convert_columns({time.name: time.values}))

    def _result(self, handle: DatasetHandle, *, lists_rows: bool) -> "Dataset":
        """A result with a row for each of these; or for those that its column `row` lists."""
        result = Dataset(handle)
        if self._index is None:
            return result

        result._index = self._labels
        if lists_rows:
            result._positions = result["row"].astype("intp") - 1
        elif result.row_count != len(result._index):
            result._index = None  # the data had no columns, and so no rows
        return result

    @functools.cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(texts(lib.vr_dataset_name, self._handle))}

    @property
    def row_count(self) -> int:
        return lib.vr_dataset_rows(self._handle)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> Any:
        """A copy: an array of numbers, or a list of texts, labels or dates with None if missing."""
        place, rows, variable = self._places[name], self.row_count, Variable()
        Context().call(lib.vr_dataset_get_variable, self._handle, place, byref(variable))
        is_text = variable.type == Type.TEXT
        values: Any
        if is_text:
            values = text_column(functools.partial(lib.vr_dataset_text, self._handle, place), rows)
        else:
            values = new_numbers(rows)
            ctypes.memmove(address_of(values), lib.vr_dataset_numbers(self._handle, place),
                           rows * ctypes.sizeof(ctypes.c_double))
        for row in range(rows if variable.missing_codes else 0):
            if lib.vr_dataset_is_missing(self._handle, place, row):
                values[row] = None if is_text else math.nan
        return values if is_text else self._interpret(place, variable, values)

    def _interpret(self, place: int, variable: Variable, values: Any) -> Any:
        if variable.type in MOMENTS:
            return [MOMENTS[variable.type](x) if x == x else None for x in values.tolist()]
        if not variable.value_labels or variable.level == SCALE:
            return values
        context, code, labels = Context(), Code(), {}
        for i in range(variable.value_labels):
            context.call(lib.vr_dataset_get_value_label, self._handle, place, i, byref(code))
            labels[code.low] = code.label.decode()
        only_spelt = all(label in (str(x), f"{x:.0f}") for x, label in labels.items())
        if only_spelt or not all(x in labels or x != x for x in values.tolist()):
            return values
        return [labels.get(x) for x in values.tolist()]

    def to_pandas(self) -> Any:
        """A DataFrame, with the index of the pandas data that its rows came from."""
        pd = importlib.import_module("pandas")
        if self._index is None:
            return pd.DataFrame(dict(self))
        frame = pd.DataFrame(dict(self), index=None if self else self._labels)
        return label_rows(frame, self._index, self._positions)

    def __repr__(self) -> str:
        return f"<variate.Dataset of {self.row_count} rows: {', '.join(self)}>"
