"""Python's, NumPy's and pandas' columns as the library's numbers, text and categories."""
import ctypes
import datetime as dt
import decimal
import enum
import math
import numbers
import sys
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NoReturn, Union

from ._calls import encode
from .errors import DataError

EPOCH = dt.datetime(1970, 1, 1)
NOMINAL, ORDINAL = 1, 2  # of vr_level
NUMBER_TYPES = (numbers.Real, decimal.Decimal)


class Type(enum.IntEnum):
    """vr_variable_type"""
    NUMBER = 0
    DATE = 1
    TIME = 2
    DATE_TIME = 3
    TEXT = 4


@dataclass
class Numbers:
    values: Any  # a NumPy array, or a memoryview of a whole array("d")
    type: Type = Type.NUMBER
    level: int = 0
    labels: dict[float, bytes] = field(default_factory=dict)


@dataclass
class Text:
    pointers: Any  # an array of each row's `const char *`, into `texts`
    texts: list[bytes]


@dataclass
class Categories:
    texts: list[bytes]  # in their own order
    codes: Any  # an array of int32


Column = Union[Numbers, Text, Categories]


def address_of(values: Any) -> int:
    if isinstance(values, memoryview):
        values = values.obj
    return values.buffer_info()[0] if isinstance(values, array) else values.ctypes.data


def address_of_text(text: bytes) -> int:
    return ctypes.c_void_p.from_buffer(ctypes.c_char_p(text)).value or 0


def refuse_long_numbers(name: str) -> NoReturn:
    raise DataError(f"'{name}' has more digits than a number keeps; "
                    "convert the column to text or to float")


def require_exact(name: str, whole_numbers: Iterable[Any]) -> None:
    if any(abs(int(number)) >= 2**53 for number in whole_numbers):
        refuse_long_numbers(name)


def significant_digits(number: decimal.Decimal) -> int:
    return len("".join(map(str, number.as_tuple().digits)).strip("0"))


def require_distinct(name: str, values: list[Any]) -> None:
    """Decimals may be rounded, but not by whole units, nor so that different ones become equal."""
    distinct = {value for value in values if not is_missing(value)}
    if len({float(value) for value in distinct}) < len(distinct):
        refuse_long_numbers(name)

    for value in distinct:
        is_large = isinstance(value, decimal.Decimal) and abs(float(value)) >= 2**53
        if is_large and significant_digits(value) > sys.float_info.dig:
            refuse_long_numbers(name)


def seconds_of_moment(moment: dt.datetime) -> float:
    epoch = EPOCH if moment.utcoffset() is None else EPOCH.replace(tzinfo=dt.timezone.utc)
    return (moment - epoch).total_seconds()


def seconds_of_time(time: dt.time) -> float:
    return seconds_of_moment(dt.datetime.combine(EPOCH, time))


# A datetime is also a date, so the order matters.
READERS: list[tuple[Any, Type, Callable[[Any], float]]] = [
    ((str, bytes), Type.TEXT, float),
    (dt.datetime, Type.DATE_TIME, seconds_of_moment),
    (dt.date, Type.DATE, lambda date: date.toordinal() - EPOCH.toordinal()),
    (dt.timedelta, Type.TIME, lambda span: span.total_seconds()),
    (dt.time, Type.TIME, seconds_of_time),
    (NUMBER_TYPES, Type.NUMBER, float),
]


def reader_of(name: str, kind: type) -> tuple[Type, Callable[[Any], float]]:
    for bases, meaning, reader in READERS:
        if issubclass(kind, bases):
            return meaning, reader
    raise DataError(f"'{name}' holds a {kind.__name__}; "
                    "only numbers, text, dates and times can be read")


def without_markers(values: list[Any]) -> tuple[list[Any], set[type]]:
    """With None for NumPy's and pandas' missing values, and Python's scalars for NumPy's."""
    np, pd = sys.modules.get("numpy"), sys.modules.get("pandas")
    given, kinds = values, set(map(type, values))
    markers = ([np.ma.masked] if np else []) + ([pd.NA, pd.NaT] if pd else [])
    missing = kinds & set(map(type, markers))
    if missing:
        values = [None if type(value) in missing else value for value in values]
    if np and np.bool_ in kinds:
        values = [bool(value) if type(value) is np.bool_ else value for value in values]
    if np and kinds & {np.datetime64, np.timedelta64}:
        values = [value.astype(f"{value.dtype.kind}8[{'D' if is_date(value.dtype) else 'us'}]")
                  .item() if type(value) in (np.datetime64, np.timedelta64) else value
                  for value in values]
    return values, kinds if values is given else set(map(type, values))


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, NUMBER_TYPES) and value != value)


def from_texts(name: str, values: list[Any]) -> Text:
    addresses, texts = dict.fromkeys(values, 0), []
    for value in addresses:
        if isinstance(value, (str, bytes)):
            texts.append(encode(value, f"a value of '{name}'"))
            addresses[value] = address_of_text(texts[-1])
        elif not is_missing(value):
            raise DataError(f"'{name}' mixes text and {value!r}; use None for a missing value")
    pointer = "Q" if ctypes.sizeof(ctypes.c_void_p) == 8 else "I"
    return Text(array(pointer, map(addresses.__getitem__, values)), texts)


def from_objects(name: str, values: list[Any]) -> Column:
    values, kinds = without_markers(values)
    readers = {kind: reader_of(name, kind) for kind in kinds - {type(None)}}
    meanings = {meaning for meaning, _ in readers.values()}
    if Type.TEXT in meanings:
        return from_texts(name, values)
    if meanings - {Type.NUMBER}:
        present = {readers[type(value)][0] for value in values if not is_missing(value)}
        if len(present) > 1:
            raise DataError(f"'{name}' mixes {' and '.join(sorted(k.__name__ for k in readers))}")
        values = [math.nan if is_missing(x) else readers[type(x)][1](x) for x in values]
        return Numbers(memoryview(array("d", values)), present.pop())
    whole = {kind for kind in kinds if issubclass(kind, numbers.Integral)}
    if whole:
        integers = values if whole == kinds else [x for x in values if type(x) in whole]
        require_exact(name, (min(integers), max(integers)))
    if any(issubclass(kind, decimal.Decimal) for kind in kinds):
        require_distinct(name, values)
    if type(None) in kinds:
        values = [math.nan if value is None else value for value in values]
    return Numbers(memoryview(array("d", values)))


def unit_of(dtype: Any) -> str:
    return sys.modules["numpy"].datetime_data(dtype)[0]


def is_date(dtype: Any) -> bool:
    return dtype.kind == "M" and unit_of(dtype) in ("Y", "M", "W", "D")


def from_numpy(name: str, values: Any) -> Column:
    np = sys.modules["numpy"]
    kind = values.dtype.kind
    if values.ndim != 1:
        raise DataError(f"'{name}' must have one dimension, not {values.ndim}")
    if kind in "OUST":
        return from_objects(name, values.tolist())
    if kind not in "fiubMm" or (kind == "m" and unit_of(values.dtype) in ("Y", "M")):
        raise DataError(f"'{name}' holds {values.dtype}; "
                        "only numbers, text, dates and times can be read")
    if type(values) is not np.ndarray and np.ma.isMaskedArray(values):
        column = from_numpy(name, values.filled(np.zeros((), values.dtype)))
        assert isinstance(column, Numbers)
        return Numbers(np.where(np.ma.getmaskarray(values), np.nan, column.values), column.type)
    if is_date(values.dtype):
        days = values.astype("M8[D]") - np.datetime64(0, "D")
        return Numbers(days / np.timedelta64(1, "D"), Type.DATE)
    if kind == "M":
        return Numbers((values - np.datetime64(0, "s")) / np.timedelta64(1, "s"), Type.DATE_TIME)
    if kind == "m":
        return Numbers(values / np.timedelta64(1, "s"), Type.TIME)
    if kind in "iu" and values.itemsize > 4 and len(values):
        require_exact(name, (values.min(), values.max()))
    return Numbers(np.asarray(values, np.float64))


def spell_category(name: str, category: object) -> bytes:
    text: Union[str, bytes] = category if isinstance(category, bytes) else str(category)
    return encode(text, f"a category of '{name}'")


def numbers_by_code(numbers: Sequence[float], codes: Any) -> Any:
    with_missing = [*numbers, math.nan]  # which the code -1 picks
    if isinstance(codes, array):
        return memoryview(array("d", [with_missing[code] for code in codes]))
    return sys.modules["numpy"].array(with_missing)[codes]


def from_categories(name: str, categories: list[Any], codes: Any, ordered: bool) -> Column:
    """`codes` is an array of int32. Numbers stay numbers, unless they have an order of their own,
    which only text can keep."""
    are_numbers = all(isinstance(item, NUMBER_TYPES) for item in categories)
    if are_numbers:
        categories = [int(item) if isinstance(item, bool) else item for item in categories]
    texts = [spell_category(name, item) for item in categories]

    if categories and are_numbers and (not ordered or categories == sorted(categories)):
        known = from_objects(name, categories)
        assert isinstance(known, Numbers)
        return Numbers(numbers_by_code(known.values, codes), level=ORDINAL if ordered else NOMINAL,
                       labels=dict(sorted(zip(known.values, texts))))

    if len(set(texts)) < len(texts):
        raise DataError(f"two categories of '{name}' are spelt alike")
    return Categories(texts, codes)


def from_coded_values(name: str, values: list[Any], categories: list[Any], ordered: bool) -> Column:
    places = {category: place for place, category in enumerate(categories)}
    codes = array("i", [places.get(value, -1) for value in values])
    return from_categories(name, categories, codes, ordered)


def merge_dictionaries(name: str, dictionaries: Iterable[list[Any]], ordered: bool) -> list[Any]:
    """By the library's rule for batches: a later dictionary may leave ordered categories out, and
    may add some after the last that is known."""
    places: dict[Any, int] = {}
    for dictionary in dictionaries:
        next_place = 0
        for category in dictionary:
            if is_missing(category) or category == "":
                continue
            is_new = category not in places
            place = places.setdefault(category, len(places))
            if ordered and not (place == next_place if is_new else place >= next_place):
                raise DataError(f"the categories of '{name}' have no single order; give every "
                                "chunk the same dictionary, with each category once")
            next_place = place + 1
    return list(places)


def from_pyarrow(name: str, values: Any) -> Column:
    """An Array or a ChunkedArray, read as the library reads the column of a table."""
    items = values.to_pylist()
    ordered = getattr(getattr(values, "type", None), "ordered", None)  # of a dictionary alone
    if ordered is None:
        return from_objects(name, items)

    chunks = getattr(values, "chunks", [values])
    dictionaries = (chunk.dictionary.to_pylist() for chunk in chunks)
    categories = merge_dictionaries(name, dictionaries, ordered)

    factor_types = (*NUMBER_TYPES, str, bytes) if ordered else NUMBER_TYPES
    if categories and isinstance(categories[0], factor_types):
        return from_coded_values(name, items, categories, ordered)
    return from_objects(name, items)


def from_pandas(name: str, values: Any) -> Column:
    np, dtype = sys.modules["numpy"], values.dtype
    if isinstance(dtype, np.dtype):
        return from_numpy(name, values.to_numpy())
    values = getattr(values, "array", values)
    if dtype.name == "category":
        codes = np.ascontiguousarray(values.codes, np.int32)
        return from_categories(name, values.categories.tolist(), codes, values.ordered)
    if hasattr(getattr(dtype, "pyarrow_dtype", None), "ordered"):  # an Arrow dictionary
        return from_pyarrow(name, values.__arrow_array__())
    if getattr(dtype, "tz", None):
        return from_numpy(name, values.tz_convert(None).to_numpy())
    if dtype.kind in "fiub" and hasattr(dtype, "numpy_dtype"):
        filled = values.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return from_numpy(name, np.ma.array(filled, mask=values.isna()))
    return from_objects(name, list(values))


def column_of(name: str, values: Any) -> Column:
    np, pd = sys.modules.get("numpy"), sys.modules.get("pandas")
    polars = sys.modules.get("polars")
    if np and isinstance(values, np.ndarray):
        return from_numpy(name, values)
    if pd and isinstance(values, (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)):
        return from_pandas(name, values)
    if isinstance(values, array) and values.typecode == "d":
        return Numbers(memoryview(values))  # which also stops it from being resized
    if hasattr(values, "to_pylist"):
        return from_pyarrow(name, values)
    if polars and isinstance(values, polars.Series) and isinstance(values.dtype, polars.Enum):
        categories = values.dtype.categories.to_list()
        return from_coded_values(name, values.to_list(), categories, ordered=True)
    if (not isinstance(values, Iterable) or isinstance(values, (str, bytes, Mapping, Set))
            or hasattr(values, "columns")):
        raise DataError(f"'{name}' must be a sequence, but its type is {type(values).__name__}")
    return from_objects(name, list(values))


def make_contiguous(columns: Sequence[Column]) -> None:
    """Copies strided arrays. They are often one matrix, which going by blocks reads only once."""
    block = 4096
    scattered = [column for column in columns
                 if isinstance(column, Numbers) and not isinstance(column.values, memoryview)
                 and not (column.values.flags.c_contiguous and column.values.flags.aligned)]
    sources = [column.values for column in scattered]
    for column in scattered:
        column.values = sys.modules["numpy"].empty(len(column.values))
    for first in range(0, max(map(len, sources), default=0), block):
        rows = slice(first, first + block)
        for column, source in zip(scattered, sources):
            column.values[rows] = source[rows]
