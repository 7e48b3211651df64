import json

import nbformat
import papermill
import pytest

from kbbench.bench.dataset import Dataset
from kbbench.bench.parser_comparison import compare_parsers
from kbbench.errors import KbbenchError, NotFoundError
from kbbench.resources import shipped
from tests.support.typeset import NEW_PAGE, bold, prose, text, typeset

QUOTE = "Boats under <b>six metres moor free of charge on the inner pontoon."
ELSEWHERE = "Fuel is sold on the north quay from seven until dusk every day."


def dataset(folder, evidence):
    (folder / "docs").mkdir()
    story = [
        bold("Berths", 16),
        prose(),
        text(QUOTE.replace("<", "&lt;")),
        NEW_PAGE,
        prose(1),
        NEW_PAGE,
        text(ELSEWHERE),
    ]
    (folder / "docs/harbour.pdf").write_bytes(typeset(story))
    (folder / "docs/broken.pdf").write_bytes(b"%PDF-1.7 and nothing more")
    (folder / "docs/notes.md").write_text(ELSEWHERE)
    rows = [{"id": f"q{n}", "question": f"Question {n}?", "evidence": [piece]} for n, piece in enumerate(evidence)]
    (folder / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return Dataset.load(folder)


@pytest.fixture
def comparison(tmp_path):
    evidence = [
        {"document": "harbour.pdf", "page": 1, "quote": QUOTE},
        {"document": "harbour.pdf", "page": 1, "quote": ELSEWHERE},
        {"document": "broken.pdf", "page": 1, "quote": QUOTE},
        {"document": "notes.md", "quote": ELSEWHERE},
    ]
    return compare_parsers(dataset(tmp_path, evidence), ["layout", "pypdf"])


def test_evidence_on_another_page_or_in_a_failed_file_counts_as_lost(comparison):
    for result in comparison.results.values():
        assert result.surviving == pytest.approx(1 / 3)
        assert sorted(evidence.document for evidence in result.lost) == ["broken.pdf", "harbour.pdf"]
        assert list(result.failures) == ["broken.pdf"]
        assert len(result.reports["harbour.pdf"].statuses) == 3
    assert "truncated" in repr(comparison.reports())
    assert len(comparison.losses().rows) == 2


def test_the_page_view_draws_boxes_where_a_parser_has_them_and_keeps_text_as_text(comparison):
    shown = comparison.page("harbour.pdf", 1)._repr_html_()
    assert shown.count("<img") == 2
    assert "gives no boxes" in shown
    assert "&lt;b&gt;six metres" in shown
    assert "<b>six" not in shown
    assert "image/svg+xml" in comparison.chart()._repr_html_()


def test_a_wrong_name_or_page_is_refused(comparison):
    with pytest.raises(NotFoundError, match="Did you mean 'layout'"):
        comparison.document("layuot", "harbour.pdf")
    with pytest.raises(NotFoundError, match="no page 9"):
        comparison.page("harbour.pdf", 9)
    with pytest.raises(NotFoundError, match="Valid: broken"):
        comparison.page("notes.md")


def test_a_set_with_no_evidence_in_a_pdf_cannot_rank_parsers(tmp_path):
    with pytest.raises(KbbenchError, match="no gold evidence in a PDF"):
        compare_parsers(dataset(tmp_path, [{"document": "notes.md", "quote": ELSEWHERE}]))


def test_the_notebook_runs_under_papermill(tmp_path):
    data = dataset(tmp_path, [{"document": "harbour.pdf", "page": 1, "quote": QUOTE}])
    parameters = {"dataset": str(data.folder)}
    executed = papermill.execute_notebook(shipped("notebooks") / "parsers.ipynb", None, parameters, progress_bar=False)
    assert "liteparse: 100% of the gold evidence here" in nbformat.writes(executed)
