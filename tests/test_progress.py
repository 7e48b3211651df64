import pytest

from kbbench import progress as module
from kbbench.progress import progress


def test_quick_work_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(module, "QUIET_SECONDS", 1000)
    with progress("Parsing", 3) as advance:
        advance(1)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(("style", "redraws"), [("log", False), ("terminal", True)])
def test_long_work_shows_on_standard_error_and_a_log_gets_plain_lines(capsys, monkeypatch, style, redraws):
    monkeypatch.setattr(module, "QUIET_SECONDS", 0)
    monkeypatch.setenv("KBBENCH_PROGRESS", style)
    with progress("Parsing", 2000) as advance:
        advance(500)
        advance(1500)
    printed, shown = capsys.readouterr()
    assert (printed, "\r" in shown) == ("", redraws)
    assert "500 of 2,000" in shown
    assert "Parsing: 2,000 of 2,000 in" in shown
