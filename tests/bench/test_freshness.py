import papermill
import pytest

from kbbench.bench.freshness import Freshness
from kbbench.errors import KbbenchError
from kbbench.resources import shipped
from tests.support.bases import PAY, PUMP, TRAVEL, write


@pytest.fixture
def docs(tmp_path):
    for name, sections in {"travel": TRAVEL, "pump": PUMP, "pay": PAY}.items():
        write(tmp_path / "docs" / f"{name}.md", sections)
    return tmp_path / "docs"


def test_a_rebuild_starts_cold_and_the_users_files_are_left_alone(docs):
    study = Freshness(docs)
    study.edit("travel.md", "sixty", "seventy")
    study.remove("pay.md")
    assert study.table().rows == [
        ["A few words edited", "1 of 3", "1 of 6", "2 of 9", "yes"],
        ["One file removed", "0 of 2", "0 of 5", "0 of 7", "yes"],
    ]
    assert ("sixty" in (docs / "travel.md").read_text(), (docs / "pay.md").exists()) == (True, True)
    with pytest.raises(KbbenchError, match="no document"):
        study.remove(str(docs / "pump.md"))


def test_the_notebook_runs(docs, tmp_path):
    parameters = {
        "documents": str(docs),
        "edited": ["travel.md", "sixty", "seventy"],
        "revised": ["pump.md", str(write(tmp_path / "new.md", PUMP | {"Oil": "Change the oil yearly."}))],
        "removed": "pay.md",
    }
    executed = papermill.execute_notebook(
        shipped("notebooks") / "freshness.ipynb", None, parameters, progress_bar=False
    )
    shown = str([cell.get("outputs") for cell in executed.cells])
    assert "image/svg+xml" in shown
    assert (shown.count(">yes<"), shown.count(">NO<")) == (6, 0)
