"""PDFium's functions, applied to whole arrays.

A page has thousands of glyphs and PDFium answers about one at a time. Passing plain addresses, keeping the GIL and
looping inside `map` is several times cheaper than pypdfium2's own wrappers, which is most of this parser's speed.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

Floats = NDArray[np.float64]
BATCH = 256
"""Few enough calls for the pointers that they write through to stay in the processor's cache."""
_pointer = ctypes.c_void_p.from_param
_CHANNELS = np.array([1 << 24, 1 << 16, 1 << 8, 1])


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


@cache
def function(name: str) -> Any:
    """A function of PDFium that takes and gives addresses where its declaration has pointers."""
    declared = getattr(raw, name)
    types = [ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in (declared.restype, *declared.argtypes)]
    result = ctypes.c_size_t if types[0] is ctypes.c_void_p else types[0]  # So that null is 0 rather than None.
    return ctypes.PYFUNCTYPE(result, *types[1:])(address(declared))


def each(name: str, *arguments: int | Sequence[int]) -> list[Any]:
    """The result of one call for each element of the argument that is not a single number."""
    return list(_results(name, arguments))


def column(name: str, dtype: type[np.generic], *arguments: int | Sequence[int]) -> NDArray[Any]:
    """As `each`, in an array."""
    return np.fromiter(_results(name, arguments), dtype)


def _results(name: str, arguments: Sequence[int | Sequence[int]]) -> Iterator[Any]:
    call, pointers = _unchecked(name)
    return map(call, *_columns(arguments, pointers))


def gather(name: str, dtype: type[np.generic], width: int, *arguments: int | Sequence[int]) -> NDArray[Any]:
    """A row for each call of a function that writes `width` numbers, to one struct or through a pointer each."""
    call, pointers = _unchecked(name)
    count = next(len(argument) for argument in arguments if not isinstance(argument, int))
    scratch, targets = _scratch(np.dtype(dtype), width, len(pointers) - len(arguments))
    table, columns = np.empty((count, width), dtype), _columns(arguments, pointers)
    for start in range(0, count, BATCH):
        size = min(BATCH, count - start)
        scratch[:size] = 0  # A call that fails writes nothing.
        deque(map(call, islice(columns[0], size), *columns[1:], *targets), maxlen=0)
        table[start : start + size] = scratch[:size]
    return table


@cache
def _unchecked(name: str) -> tuple[Callable[..., Any], tuple[bool, ...]]:
    """A function that converts no arguments, and which of its arguments must therefore be given as pointers."""
    declared = function(name)
    call: Any = ctypes.PYFUNCTYPE(declared.restype)(address(declared))
    call.argtypes = None
    return call, tuple(kind is ctypes.c_void_p for kind in declared.argtypes)


@cache
def _scratch(dtype: np.dtype[Any], width: int, pointers: int) -> tuple[NDArray[Any], list[list[Any]]]:
    """Room for a batch of results, and pointers into it. Whoever has a document open has PDFium, and so this, alone."""
    table = np.zeros((BATCH, width), dtype)
    memory, cell = ctypes.c_char.from_buffer(table.data), table.itemsize
    return table, [[ctypes.byref(memory, (row * width + i) * cell) for row in range(BATCH)] for i in range(pointers)]


def _columns(arguments: Sequence[int | Sequence[int]], pointers: Sequence[bool]) -> list[Iterator[Any]]:
    columns: list[Iterator[Any]] = []
    for argument, pointer in zip(arguments, pointers, strict=False):
        if isinstance(argument, int):
            columns.append(repeat(_pointer(argument) if pointer else argument))
        else:
            columns.append(map(_pointer, argument) if pointer else iter(argument))
    return columns


def string(name: str, *handles: int, encoding: str = "utf-16-le") -> str:
    """The text that a function writes into a buffer, having first been asked for its length."""
    size = function(name)(*handles, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(name)(*handles, buffer, size)
    return buffer.raw.decode(encoding, "replace").rstrip("\0")


def colors(name: str, *arguments: int | Sequence[int]) -> NDArray[np.int64]:
    """Each object's or glyph's colour as 0xRRGGBBAA."""
    packed: NDArray[np.int64] = gather(name, np.uint32, 4, *arguments) @ _CHANNELS
    return packed


def transform(boxes: NDArray[Any], matrix: Floats) -> Floats:
    """The upright boxes around some boxes after a 3 by 3 matrix, in PDF's convention, has moved them."""
    corners = boxes.reshape(-1, 2) @ matrix[:2, :2] + matrix[2, :2]
    return np.concatenate([np.minimum(corners[::2], corners[1::2]), np.maximum(corners[::2], corners[1::2])], axis=1)
