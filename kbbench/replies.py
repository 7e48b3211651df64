"""What every HTTP client here does with a reply, whichever library fetched it."""

import time
from collections.abc import Iterable
from email.utils import mktime_tz, parsedate_tz


class TooLargeError(ValueError):
    """A reply passed its limit of size."""


def read_body(pieces: Iterable[bytes], limit: int, seconds: float) -> bytes:
    """Raises `TimeoutError` after `seconds`. A client's time-out is for each read, which a trickle never reaches."""
    deadline, body = time.monotonic() + seconds, bytearray()
    for piece in pieces:
        body += piece
        if len(body) > limit:
            raise TooLargeError(f"it is larger than the limit of {limit:,} bytes")
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)


def retry_after(value: str) -> float | None:
    """The seconds that a `Retry-After` header asks for, as a number or as a date."""
    if value.isdecimal():
        return float(value)
    moment = parsedate_tz(value)
    try:
        return max(mktime_tz(moment) - time.time(), 0) if moment else None
    except (ValueError, OverflowError):
        return None
