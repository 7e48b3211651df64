import pytest

from kbbench import Dataset, KbbenchError
from tests.support.labelled import FEE, LAW, asked, labelled, write_lines, write_pdf


def test_every_file_is_a_document_and_the_listing_adds_to_it(tmp_path):
    for name in ("sub/b.PDF", ".hidden.pdf", "~$open.docx", "notes.xyz"):
        write_pdf(tmp_path / "docs" / name, ["Text"])
    data = labelled(tmp_path, asked("a", 1, document="T"), documents=[{"id": "T", "path": "terms.pdf", "access": "hr"}])
    assert [(each.id, each.access) for each in data.documents] == [("T", ("hr",)), ("sub/b.PDF", ())]
    assert [(entry.id, entry.access) for entry in data.sources[0].scan({})] == [("T", ("hr",)), ("sub/b.PDF", None)]


def test_a_name_is_resolved_only_where_it_can_mean_one_document(tmp_path):
    for name in ("2025/policy.pdf", "2026/policy.pdf"):
        write_pdf(tmp_path / "docs" / name, ["Text"])
    names = ["Terms", "2026\\Policy.pdf", "policy.pdf", "old/terms.pdf"]
    data = labelled(tmp_path, *(asked(name, 1, document=name) for name in names))
    assert [q.evidence[0].document for q in data.questions] == ["terms.pdf", "2026/policy.pdf", *names[2:]]


def test_hashes_ignore_order_and_place_but_not_content(tmp_path):
    a, b = asked("a", 2, FEE), asked("b", 4, LAW)
    one, same = labelled(tmp_path / "1", a, b), labelled(tmp_path / "2", b, a)
    other = labelled(tmp_path / "3", a, asked("b", 3, LAW), documents=[{"id": "terms.pdf", "access": ["hr"]}])
    assert one.questions_hash == same.questions_hash != other.questions_hash
    assert one.documents_hash == same.documents_hash != other.documents_hash


@pytest.mark.parametrize(
    ("name", "record", "message"),
    [
        ("questions.jsonl", asked("a"), "line 1: names terms.pdf but no page or quote"),
        ("questions.yaml", {}, "has questions.jsonl and questions.yaml"),
        ("documents.jsonl", {"id": "terms.pdf", "acl": ["hr"]}, "unknown key 'acl'"),
        ("documents.jsonl", {"id": "gone.pdf"}, "there is no 'gone.pdf'"),
        ("documents.jsonl", {"id": "x", "path": "../questions.jsonl"}, "there is no"),
    ],
)
def test_a_set_that_cannot_be_scored_is_refused(tmp_path, name, record, message):
    labelled(tmp_path, asked("a", 1))
    write_lines(tmp_path / name, [record])
    with pytest.raises(KbbenchError, match=message):
        Dataset.load(tmp_path)


def test_its_display_keeps_text_as_text(tmp_path):
    assert "&lt;img src=x&gt;" in labelled(tmp_path, asked("<img src=x>", 1))._repr_html_()
