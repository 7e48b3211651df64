import time
from email.utils import formatdate
from itertools import repeat

import pytest

from kbbench.replies import TooLargeError, read_body, retry_after


def test_a_body_that_never_ends_is_stopped_by_size_or_by_time():
    assert read_body([b"ab", b"c"], 3, 60) == b"abc"
    with pytest.raises(TooLargeError):
        read_body(repeat(b"x"), 100, 60)
    with pytest.raises(TimeoutError):
        read_body(repeat(b""), 100, 0.01)


def test_retry_after_is_seconds_or_a_date():
    assert [retry_after(value) for value in ("7", "0", "soon", "", formatdate(0))] == [7, 0, None, None, 0]
    assert retry_after(formatdate(time.time() + 3600)) == pytest.approx(3600, rel=0.1)
