import threading

import pytest

from kbbench.kb.lookahead import ahead


def test_work_runs_no_further_ahead_than_its_budget():
    begun = []
    for taken, _ in enumerate(ahead(lambda task: begun.append(task), range(200), 3, lambda _: 10, 40), 1):
        assert len(begun) <= taken + 4 + 3
    assert sorted(begun) == list(range(200))


def test_a_slow_task_holds_up_no_other():
    others_done = threading.Event()
    results = ahead(lambda task: task or (others_done.wait(60) and 0), range(4), 2, lambda _: 1, 10)
    assert [next(results) for _ in range(3)] == [1, 2, 3]
    others_done.set()
    assert list(results) == [0]


def test_an_error_reaches_the_consumer():
    with pytest.raises(ZeroDivisionError):
        list(ahead(lambda task: 1 / task, [1, 0, 2], 2, lambda _: 1, 10))
