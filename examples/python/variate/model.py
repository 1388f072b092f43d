"""Fitted models of every kind."""
import ctypes
from ctypes import byref
from typing import Any, Optional

from ._calls import Context, Handle, Path, as_method, encode_path
from ._index import time_to_apply
from ._library import lib
from .dataset import Dataset, DatasetHandle
from .report import Report, ReportHandle


class ModelHandle(Handle):
    __del__ = as_method(lib.vr_model_free)


class Model:
    """What fit() and load() give. It holds none of its data, and threads may share it."""

    def __init__(self, handle: ModelHandle) -> None:
        self._handle = handle
        self.procedure: str = lib.vr_model_procedure(handle).decode()
        self.formula: str = (lib.vr_model_formula(handle) or b"").decode()

    def report(self) -> Report:
        report = ReportHandle()
        Context().call(lib.vr_model_report, self._handle, byref(report))
        return Report(report)

    def _apply(self, function: Any, data: Dataset, threads: Optional[int]) -> DatasetHandle:
        time_variable = lib.vr_model_option(self._handle, b"time")
        time = time_to_apply(data._labels, data, time_variable and time_variable.decode())

        result = DatasetHandle()
        Context(threads).call(function, self._handle, data._handle_with(time), byref(result))
        return result

    def predict(self, data: Any, *, threads: Optional[int] = None) -> Dataset:
        """A row for each row of the data, which may be anything that Dataset takes."""
        rows = Dataset(data, threads=threads)
        return rows._result(self._apply(lib.vr_model_predict, rows, threads), lists_rows=False)

    def cases(self, data: Any, *, threads: Optional[int] = None) -> Dataset:
        """Residuals and the like for each row used, given the data that the model was fitted to."""
        rows = Dataset(data, threads=threads)
        return rows._result(self._apply(lib.vr_model_cases, rows, threads), lists_rows=True)

    def save(self, path: Path) -> None:
        """Writes a file that load(), the C library and the variate command all read."""
        Context().call(lib.vr_model_save, self._handle, encode_path(path))

    def to_bytes(self) -> bytes:
        context, size = Context(), ctypes.c_size_t()
        context.call(lib.vr_model_save_bytes, self._handle, None, 0, byref(size))
        room = ctypes.create_string_buffer(size.value)
        context.call(lib.vr_model_save_bytes, self._handle, room, len(room), byref(size))
        return room.raw

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Model":
        handle, saved = ModelHandle(), bytes(memoryview(saved))
        Context().call(lib.vr_model_load_bytes, saved, len(saved), byref(handle))
        return cls(handle)

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return self.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<variate.Model {self.procedure}: {self.formula}>"


def load(path: Path) -> Model:
    """A saved model of any kind."""
    handle = ModelHandle()
    Context().call(lib.vr_model_load, encode_path(path), byref(handle))
    return Model(handle)
