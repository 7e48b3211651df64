"""PDFium's functions, applied to whole arrays.

A page has thousands of glyphs and PDFium answers about one at a time. Passing plain addresses, keeping the GIL and
looping inside `map` is several times cheaper than pypdfium2's own wrappers, which is most of this parser's speed.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import raw

Floats = NDArray[np.float64]


def address(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


@cache
def function(name: str) -> Callable[..., Any]:
    """A function of PDFium that takes and gives addresses where its declaration has pointers."""
    declared = getattr(raw, name)
    types = [ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in (declared.restype, *declared.argtypes)]
    return ctypes.PYFUNCTYPE(*types)(address(declared))


def each(name: str, *arguments: int | Iterable[int]) -> list[Any]:
    """The result of one call for each element of the arguments that are not single numbers."""
    return list(map(function(name), *_columns(arguments)))


def gather(name: str, dtype: type[np.generic], width: int, *arguments: int | Sequence[int]) -> NDArray[Any]:
    """A row for each call of a function that writes `width` numbers, to one struct or through a pointer each."""
    count = next(len(argument) for argument in arguments if not isinstance(argument, int))
    table = np.zeros((count, width), dtype)
    start, pointers = table.ctypes.data, len(getattr(raw, name).argtypes) - len(arguments)
    targets = [range(start + i * table.itemsize, start + table.nbytes, width * table.itemsize) for i in range(pointers)]
    deque(map(function(name), *_columns(arguments), *targets), maxlen=0)
    return table


def string(name: str, *handles: int, encoding: str = "utf-16-le") -> str:
    """The text that a function writes into a buffer, having first been asked for its length."""
    size = function(name)(*handles, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(name)(*handles, buffer, size)
    return buffer.raw.decode(encoding, "replace").rstrip("\0")


def colors(name: str, objects: Sequence[int]) -> NDArray[np.int64]:
    """Each object's colour as 0xRRGGBBAA."""
    return gather(name, np.uint32, 4, objects) @ np.array([1 << 24, 1 << 16, 1 << 8, 1])


def transform(boxes: NDArray[Any], matrix: Floats) -> Floats:
    """The upright boxes around some boxes after a 3 by 3 matrix, in PDF's convention, has moved them."""
    if not len(boxes):
        return np.zeros((0, 4))
    first, second = boxes[:, :2] @ matrix[:2, :2], boxes[:, 2:] @ matrix[:2, :2]
    return np.hstack([np.minimum(first, second) + matrix[2, :2], np.maximum(first, second) + matrix[2, :2]])


def _columns(arguments: Iterable[int | Iterable[int]]) -> list[Iterable[int]]:
    return [repeat(argument) if isinstance(argument, int) else argument for argument in arguments]
