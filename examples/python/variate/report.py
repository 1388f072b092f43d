"""Reports, and the tables and charts that they lend."""
import ctypes
import functools
import importlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Optional, Union

from ._calls import Context, Handle, as_method, each, encode, texts, written
from ._columns import address_of
from ._library import lib
from .dataset import new_numbers, text_column
from .errors import ArgumentError, UnknownNameError

FORMATS = ("text", "markdown", "json", "csv", "html")  # in the order of vr_format

# The page's own style would restyle the whole notebook. MathJax would read "$" as mathematics.
NOTEBOOK = """<div class="variate-report tex2jax_ignore mathjax_ignore"><style>
.variate-report h1 { font-size: 1.4em }
.variate-report h2 { font-size: 1.1em }
.variate-report table { margin-left: 0; width: auto }
.variate-report th, .variate-report td { text-align: right }
.variate-report tbody th, .variate-report td.words { text-align: left }
.variate-report svg { width: 30em; max-width: 100%; height: auto }
</style>"""


class ReportHandle(Handle):
    __del__ = as_method(lib.vr_report_free)


class Note(NamedTuple):
    code: str
    text: str


def find_column(wanted: str, names: Sequence[str]) -> int:
    if wanted not in names:
        raise KeyError(f"there is no column {wanted!r} among {list(names[:30])}")
    if names.count(wanted) > 1:
        raise KeyError(f"more than one column is called {wanted!r}")
    return names.index(wanted)


class Table:
    """table["estimate"] is a column, and table["wt", "estimate"] or table[1, "estimate"] a cell."""

    def __init__(self, owner: ReportHandle, pointer: int) -> None:
        self._owner, self._pointer = owner, pointer
        self.name: str = lib.vr_table_name(pointer).decode()
        self.title: str = lib.vr_table_title(pointer).decode()

    @functools.cached_property
    def rows(self) -> tuple[str, ...]:
        return texts(lib.vr_table_row_label, self._pointer)

    @functools.cached_property
    def columns(self) -> tuple[str, ...]:
        return texts(lib.vr_table_column_name, self._pointer)

    def address(self, row: int) -> str:
        """What picks out this row alone: "wt", or where labels repeat, "g/Wilks" or "#3"."""
        place = range(lib.vr_table_rows(self._pointer))[row]
        length = lib.vr_table_row_address(self._pointer, place, None, 0)

        room = ctypes.create_string_buffer(length + 1)
        lib.vr_table_row_address(self._pointer, place, room, len(room))
        return room.value.decode()

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def _find_row(self, address: str) -> int:
        place = ctypes.c_size_t()
        try:
            Context().call(lib.vr_table_find_row, self._pointer, encode(address, "the row"),
                           ctypes.byref(place))
        except (ArgumentError, UnknownNameError) as error:
            raise KeyError(str(error)) from None
        return place.value

    def _column(self, place: int) -> Any:
        rows = lib.vr_table_rows(self._pointer)
        values = new_numbers(rows)
        if lib.vr_table_get_numbers(self._pointer, place, address_of(values)):
            return values
        return text_column(lambda row: lib.vr_table_text(self._pointer, row, place), rows)

    def __getitem__(self, key: Union[str, tuple[Union[str, int], str]]) -> Any:
        if not isinstance(key, tuple):
            return self._column(find_column(key, self.columns))
        row, column = key
        place = self._find_row(row) if isinstance(row, str) else row
        value = self[column][place]
        return float(value) if isinstance(value, float) else value

    def to_pandas(self) -> Any:
        columns = {place: self._column(place) for place in range(len(self.columns))}
        frame = importlib.import_module("pandas").DataFrame(columns, index=list(self.rows))
        frame.columns = list(self.columns)
        return frame

    def __repr__(self) -> str:
        rows = lib.vr_table_rows(self._pointer)
        return f"<variate.Table '{self.name}' of {rows} rows: {', '.join(self.columns)}>"


class Chart:
    def __init__(self, owner: ReportHandle, pointer: int) -> None:
        self._owner, self._pointer = owner, pointer
        self.name: str = lib.vr_chart_name(pointer).decode()
        self.title: str = lib.vr_chart_title(pointer).decode()

    def svg(self) -> str:
        return written(lib.vr_chart_write_svg, self._pointer)

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return f"<variate.Chart '{self.name}': {self.title}>"


class Report(Mapping[str, Table]):
    """The result of an analysis. It maps names to tables."""

    def __init__(self, owner: ReportHandle, group: Optional[int] = None) -> None:
        self._owner, self._pointer = owner, group or owner.value

    @functools.cached_property
    def _tables(self) -> dict[str, Table]:
        tables = (Table(self._owner, p) for p in each(lib.vr_report_table_at, self._pointer))
        return {table.name: table for table in tables}

    def __getitem__(self, name: str) -> Table:
        if name not in self._tables:
            hint = "; with `by`, see report.groups" if self.groups else ""
            raise KeyError(f"there is no table {name!r} among {list(self)}{hint}")
        return self._tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    @property
    def notes(self) -> list[Note]:
        return list(map(Note, texts(lib.vr_report_note_code, self._pointer),
                        texts(lib.vr_report_note_text, self._pointer)))

    @functools.cached_property
    def groups(self) -> tuple["Report", ...]:
        """With the option `by`, a report for each group."""
        return tuple(Report(self._owner, p) for p in each(lib.vr_report_group, self._pointer))

    @property
    def by(self) -> dict[str, str]:
        """A group's value of each `by` variable."""
        return dict(zip(texts(lib.vr_report_group_variable, self._pointer),
                        texts(lib.vr_report_group_value, self._pointer)))

    @property
    def charts(self) -> dict[str, Chart]:
        """With the option `charts`, the charts by name."""
        charts = (Chart(self._owner, p) for p in each(lib.vr_report_chart, self._pointer))
        return {chart.name: chart for chart in charts}

    def render(self, format: Literal["text", "markdown", "json", "csv", "html"] = "text") -> str:
        if format not in FORMATS:
            raise ArgumentError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
        return written(lib.vr_report_write, self._pointer, FORMATS.index(format))

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        body = self.render("html").partition("<body>")[2].rpartition("</body>")[0]
        return f"{NOTEBOOK}{body}</div>"
