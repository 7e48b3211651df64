import shutil
import zipfile

import pytest

from kbbench import Dataset
from kbbench.bench.gold.check import check, with_fixes
from kbbench.bench.gold.pages import is_there, raw_document
from kbbench.bench.gold.versions import record_versions
from kbbench.model.question import Evidence
from kbbench.resources import shipped
from tests.support.labelled import FEE, LAW, NOTICE, PAGES, asked, labelled, write_pdf


def kinds(dataset, **options):
    return [finding.kind for finding in check(dataset, **options).findings]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (asked("a", 2, FEE), []),
        (asked("a", None, FEE.upper().replace(" ", "\n")), []),
        (asked("a", 2, "The annual fee is 450 euros and is payable … of the invoice."), []),
        (asked("a", 4), []),
        (asked("a", 5), ["no-such-page"]),
        (asked("a", 3, FEE), ["wrong-page"]),
        (asked("a", 2, FEE, document="term.pdf"), ["missing-document"]),
        (asked("a", 2, "Dogs are welcome in the office on Fridays."), ["quote-not-found"]),
        (asked("a", 2, FEE.replace("450", "4.50")), ["quote-differs"]),
        (asked("a", 2, "The annual fee is 45"), ["quote-differs"]),
        (asked("a", 2, "fee is 460 euros"), ["quote-differs"]),
        (asked("a", 2, FEE.replace("thirty", "sixty")), ["quote-differs"]),
        (asked("a", 3, NOTICE.replace("by giving ninety", "by ninety")), ["quote-differs"]),
        (asked("a"), ["unfinished"]),
        (asked("a", 2, FEE, filters={"document": "other.pdf"}), ["filtered-out"]),
        (asked("a", 2, FEE, filters={"yeer": 2026}), ["filtered-out"]),
        ({"question": "Fee?", "answer": "450"}, ["unlabelled"]),
        ({"question": "Fee?"}, []),
    ],
)
def test_one_label(tmp_path, question, expected):
    assert kinds(labelled(tmp_path, question)) == expected


def test_a_quote_may_cross_a_page_and_its_footer(tmp_path):
    pages = [FEE[:-12], f"{FEE[-12:]} {NOTICE}", LAW]
    assert kinds(labelled(tmp_path, asked("a", 1, FEE), pages=pages, first_number=1)) == []


def test_evidence_that_the_roles_may_not_read(tmp_path):
    questions = asked("a", 2, FEE, roles=["hr-admin"]), asked("b", 2, FEE, roles=["hr"])
    [finding] = check(labelled(tmp_path, *questions, documents=[{"id": "terms.pdf", "access": ["hr"]}])).findings
    assert (finding.question, finding.kind) == ("a", "forbidden")


def test_printed_numbers_are_recognised_as_a_constant_offset_and_fixed(tmp_path):
    data = labelled(tmp_path, asked("a", 1, FEE), asked("b", 2, NOTICE), asked("c", 3), first_number=0)
    findings = check(data)
    assert kinds(data) == ["printed-page", "printed-page", "page-offset"]
    assert "Add 1" in findings.findings[-1].message
    fixed = [(question.evidence[0].page, question.tags) for question in with_fixes(data, findings)]
    assert fixed == [(2, ()), (3, ()), (3, ("unreviewed",))]


def test_answers_show_an_offset_where_there_are_no_quotes(tmp_path):
    answers = enumerate(["450 euros", "ninety days", "Portugal"], 1)
    assert kinds(labelled(tmp_path, *(asked(a, page, answer=a) for page, a in answers))) == ["page-offset"]


def test_a_new_version_makes_only_the_affected_labels_stale(tmp_path):
    data = labelled(tmp_path, asked("title", 1), asked("fee", 2), asked("law", 4), asked("quote", 2, FEE))
    record_versions(data)
    write_pdf(data.path("terms.pdf"), [PAGES[0], FEE.replace("450", "480"), NOTICE, "A new page", LAW])
    found = {each.question: (each.kind, each.fix and each.fix.page) for each in check(data).findings}
    assert found == {"fee": ("stale", None), "law": ("stale", 5), "quote": ("stale", None)}


def test_an_unreadable_document_fails_the_check_and_proves_nothing_of_a_label(tmp_path):
    data = labelled(tmp_path, asked("a", 2, FEE))
    data.path("terms.pdf").write_bytes(b"%PDF-1.4 cut short")
    assert kinds(data) == ["unreadable-document"]
    assert is_there(data, data.questions[0].evidence[0]) is None


def test_is_there_and_boxes(tmp_path):
    data = labelled(tmp_path)
    places = [(2, FEE), (None, FEE), (4, None), (3, FEE), (9, None), (None, "Dogs are welcome on Fridays")]
    found = [is_there(data, Evidence(document="terms.pdf", page=page, quote=quote)) for page, quote in places]
    assert found == [True] * 3 + [False] * 3
    [(left, top, _, bottom)] = raw_document(data, "terms.pdf").boxes(2, "The annual fee")
    assert left == pytest.approx(72, abs=2) and top < 842 - 760 <= bottom + 1


def test_a_scan_is_unknown_until_it_is_read_by_ocr(tmp_path):
    (tmp_path / "docs").mkdir()
    shutil.copy(shipped("datasets") / "demo/docs/quality/thermometer-certificate.pdf", tmp_path / "docs/scan.pdf")
    right = asked("right", 1, "The next calibration of this thermometer is due by 17 August 2027.", "scan.pdf")
    data = labelled(tmp_path, right, asked("wrong", 1, FEE, "scan.pdf"))
    assert is_there(data, data.questions[1].evidence[0]) is None
    assert kinds(data, ocr=False) == ["unverified", "unverified"]
    assert [(each.question, each.kind) for each in check(data).findings] == [("wrong", "quote-not-found")]


def test_formats_without_pages(tmp_path):
    docs = tmp_path / "docs"
    docs.mkdir()
    (docs / "a.html").write_text(f"<script>{LAW}</script><p>{FEE.replace('450', '<b>450</b>')}</p>")
    (docs / "a.md").write_text(FEE.replace("fee", "[fee](https://example.org/fees)"))
    with zipfile.ZipFile(docs / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", f"<w:p><w:t>{FEE[:7]}</w:t><w:t>{FEE[7:]}</w:t></w:p>")
    right = [asked(name, None, FEE, name) for name in ("a.html", "a.md", "a.docx")]
    data = labelled(tmp_path, *right, asked("script", None, LAW, "a.html"), asked("page", 1, None, "a.html"))
    assert kinds(data) == ["quote-not-found", "no-such-page"]


def test_ten_thousand_questions(tmp_path):
    clauses = [f"Clause {n} sets a charge of {n * 7} euros." for n in range(10_000)]
    pages = [" ".join(clauses[start : start + 50]) for start in range(0, 10_000, 50)]
    labelled(tmp_path, *(asked(n, n // 50 + 1 + (n == 77), clause) for n, clause in enumerate(clauses)), pages=pages)
    assert [finding.question for finding in check(Dataset.load(tmp_path)).findings] == ["77"]
