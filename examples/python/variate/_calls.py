"""What every call shares: handles, contexts, errors, Ctrl-C, text and options."""
import ctypes
import itertools
import numbers
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from typing import Any, Optional, Union

from ._library import Buffer, ContextOptions, Pacer, Progress, lib
from .errors import BY_STATUS, ArgumentError, Error, OutOfMemoryError

Path = Union[str, bytes, "os.PathLike[str]"]
PATH_TYPES = (str, bytes, os.PathLike)
PACER_PROGRESS = ctypes.cast(lib.vr_pacer_progress, ctypes.c_void_p)

# Makes a C function a __del__. One written in Python would swallow a Ctrl-C that came as it ran.
as_method = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object)(
    ("PyInstanceMethod_New", ctypes.pythonapi))


class Handle(ctypes.c_void_p):
    """Owns what a call stores in it. It exists before the call, so an interrupt leaks nothing."""

    def __reduce__(self) -> str:
        raise TypeError("of Variate's objects, only a Model can be pickled")


class ContextHandle(Handle):
    __del__ = as_method(lib.vr_context_free)


lib.vr_context_new.restype = ContextHandle


def watch_signals(caught: list[BaseException]) -> Generator[int, None, None]:
    """The progress callback: it ends when a signal handler raises, as that of Ctrl-C does.

    Python runs handlers as it enters the callback. A function would not yet have reached its `try`,
    and ctypes would print the exception and go on; a generator resumes inside the `try`.
    """
    try:
        yield 0
        while True:
            yield 0
    except GeneratorExit:
        pass
    except BaseException as error:
        caught.append(error)


def thread_count(threads: Optional[int]) -> int:
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not isinstance(threads, numbers.Integral) or not 1 <= threads < 2**31:
        raise ArgumentError(f"threads must be a whole number, 1 or more, not {threads!r}")
    return int(threads)


class Context:
    """Serves one operation, so that threads share nothing."""

    def __init__(self, threads: Optional[int] = 1) -> None:
        self.caught: list[BaseException] = []
        self.options = ContextOptions(threads=thread_count(threads))
        if threading.current_thread() is threading.main_thread():  # no other hears signals
            answers = itertools.chain(watch_signals(self.caught), itertools.repeat(1))
            next(answers)
            if self.caught:
                raise self.caught.pop()
            # Seldom, since each callback must wait for any busy thread to let go of the GIL.
            self.pacer = Pacer(interval=0.05, progress=Progress(answers.__next__))
            self.options.progress, self.options.user = PACER_PROGRESS, ctypes.addressof(self.pacer)
        self.handle = lib.vr_context_new(ctypes.byref(self.options))
        if not self.handle:
            raise OutOfMemoryError("there is no memory for a context")

    def call(self, function: Any, *arguments: object) -> None:
        status = function(self.handle, *arguments)
        if self.caught:
            raise self.caught.pop()
        if status:
            raise BY_STATUS.get(status, Error)(lib.vr_context_error(self.handle).decode())


def written(function: Any, *arguments: object) -> str:
    """The output of a function whose last arguments are a vr_write_fn and its user."""
    capacity = 1 << 16
    while True:
        room = ctypes.create_string_buffer(capacity)
        buffer = Buffer(ctypes.addressof(room), capacity, 0)
        Context().call(function, *arguments, lib.vr_buffer_write, ctypes.byref(buffer))
        if buffer.length <= capacity:
            return ctypes.string_at(room, buffer.length).decode()
        capacity = buffer.length


def each(getter: Callable[..., Any], *owner: object) -> Iterator[Any]:
    """What a getter gives for the places 0, 1, ..., until NULL."""
    for place in itertools.count():
        item = getter(*owner, place)
        if item is None:
            return
        yield item


def texts(getter: Callable[..., Any], *owner: object) -> tuple[str, ...]:
    return tuple([text.decode() for text in each(getter, *owner)])


def encode(text: Union[str, bytes], what: str) -> bytes:
    """C would take a NUL for the end, and pass over the rest in silence."""
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"{what} must be text, not {type(text).__name__}")
    data = text.encode() if isinstance(text, str) else bytes(text)
    if b"\0" in data:
        raise ArgumentError(f"{what} holds a NUL character")
    return data


def encode_path(path: Path) -> bytes:
    return encode(os.fsencode(path), "the path")


def is_scalar(value: object) -> bool:
    """As NumPy's are."""
    return getattr(value, "ndim", None) == 0


def spell_item(name: str, value: Any) -> bytes:
    if isinstance(value, os.PathLike):
        return encode_path(value)
    if isinstance(value, (str, bytes)):
        return encode(value, f"the option '{name}'")
    if is_scalar(value):
        value = value.item()
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, numbers.Number):
        return str(value).encode()
    raise TypeError(f"the option '{name}' cannot hold a {type(value).__name__}")


def spell(name: str, value: object) -> bytes:
    if hasattr(value, "columns"):
        raise TypeError(f"the option '{name}' cannot be a table; see Model.predict()")
    if name in ("weights", "frequencies", "filter") and getattr(value, "ndim", None):
        raise TypeError(f"the option '{name}' takes a column's name or an expression, not values")
    if isinstance(value, Mapping):
        return b",".join(spell_item(name, key) + b"=" + spell_item(name, item)
                         for key, item in value.items())
    if isinstance(value, Iterable) and not (isinstance(value, PATH_TYPES) or is_scalar(value)):
        return b",".join(spell_item(name, item) for item in value)
    return spell_item(name, value)


def unpack_steps(options: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """The options in order, with `steps` replaced by its pairs, since a keyword cannot repeat."""
    for name, value in options.items():
        if name != "steps" or value is None:
            yield name, value
            continue

        if not isinstance(value, (list, tuple)) or not all(map(is_step, value)):
            raise TypeError("steps must be a list of pairs, such as [('filter', 'x > 0')]")
        yield from value


def is_step(step: object) -> bool:
    return isinstance(step, (list, tuple)) and len(step) == 2 and isinstance(step[0], str)


def encode_options(options: Mapping[str, object]) -> "ctypes.Array[ctypes.c_char_p]":
    """As "key=value" strings, then NULL. A key may end in '_', as `lambda_` must."""
    items = [encode(name.removesuffix("_"), "an option's name") + b"=" + spell(name, value)
             for name, value in unpack_steps(options) if value is not None]
    return (ctypes.c_char_p * (len(items) + 1))(*items)
