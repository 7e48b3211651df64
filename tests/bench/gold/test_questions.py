import pytest
from openpyxl import Workbook

from kbbench.bench.gold.questions import read_questions
from kbbench.errors import KbbenchError
from kbbench.model.question import Evidence, Question

EXPECTED = (
    Question(
        id="7",
        question="Fee, in €?",
        answer="45",
        evidence=(Evidence(document="a.pdf", page=2, quote='It is "45".'), Evidence(document="a.pdf", page=3)),
    ),
    Question(id="010", question="Any discount?", answer="no"),
)
CLEAN = """id,question,answer,document,page,quote
7,"Fee, in €?",45,a.pdf,2,"It is ""45""."
7,"Fee, in €?",45,a.pdf,3,
010,Any discount?,no,,,
"""
UNTIDY = """Questions;;;;;;
;;;;;;
Question ID; QUESTION ;Expected answer;File name;Page no.;Evidence;Question type
7,0;Fee, in\u00a0€?;45;a.pdf;p. 2;"It is ""45"".";lookup
;;;;3.0;;

010;Any discount?;no;;;;
11;;;;;;
"""
JSONL = """{"id": 7.0, "Question": "Fee, in €?", "answer": 45, "source": "a call", "evidence": [
  {"document": "a.pdf", "page": "2", "quote": "It is \\"45\\"."}, {"document": "a.pdf", "page": 3.0, "quote": null}]}

{"id": "010", "question": "Any discount?", "answer": "no", "evidence": [], "tags": null}"""
YAML = """questions:
- id: 7
  question: Fee, in €?
  answer: 45
  evidence:
  - {document: a.pdf, page: 2, quote: It is "45".}
  - {document: a.pdf, page: 3}
- {id: 010, question: "Any discount?", answer: no}
"""


def read(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_questions(folder / name)


def workbook(path, *sheets):
    book = Workbook()
    for title, rows in sheets:
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content"), [("q.csv", CLEAN), ("q.CSV", UNTIDY), ("q.jsonl", JSONL), ("q.yaml", YAML)], ids=range(4)
)
def test_every_way_of_saving_gives_the_same_questions(tmp_path, name, content, encoding):
    assert read(tmp_path, name, content.replace("\n", "\r\n").encode(encoding)) == EXPECTED


def test_a_workbook_with_a_cover_sheet_a_title_and_numbers_for_text(tmp_path):
    rows = [
        ["Our questions"],
        [None, "ID", "Question", "Answer", "Document", "Page", "Quote"],
        [None, 7.0, "Fee, in €?", 45, "a.pdf", 2, 'It is "45".'],
        [None, None, None, None, None, "3"],
        [None, "010", "Any discount?", "no"],
    ]
    assert read_questions(workbook(tmp_path / "q.xlsx", ("Read me", [["Hello"]]), ("Set", rows))) == EXPECTED


def test_a_percentage_reads_as_it_was_typed(tmp_path):
    book = Workbook()
    book.active.append(["question", "answer"])
    book.active.append(["Rate?", 0.07])
    book.active["B2"].number_format = "0%"
    book.save(tmp_path / "q.xlsx")
    assert read_questions(tmp_path / "q.xlsx")[0].answer == "7%"


def test_ids_made_from_the_wording_survive_sorting(tmp_path):
    one, other = (read(tmp_path, "q.csv", f"question\n{rows}") for rows in ("A?\nB?", "B?\nA?"))
    assert one == other[::-1]


def test_tags_roles_and_filters_in_cells(tmp_path):
    [question] = read(
        tmp_path, "q.csv", 'question,tags,roles,filters\nA?,Must Pass; x,"hr, staff",year=2025; year=2026'
    )
    assert (question.tags, question.roles) == (("must-pass", "x"), ("hr", "staff"))
    assert question.filters == {"year": ["2025", "2026"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.csv", "question,document,page\nA?,a.pdf,4-5", "row 2, column page: '4-5' is not a page"),
        ("q.csv", "question,document,page\nA?,a.pdf,0", "counted from 1"),
        ("q.csv", "question,document,page\nA?,,3", "row 2, column document: is empty"),
        ("q.csv", "id,question\n1,A?\n1,B?", "row 3, column question: differs from row 2"),
        ("q.csv", "question,document,qoute\nA?,a.pdf,x", "Did you mean 'quote'"),
        ("q.csv", "question,document,page,Page 2\nA?,a.pdf,1,2", "each piece of evidence a row"),
        ("q.csv", "id,question\n1,Fee, in euros?", "row 2: more cells than the header"),
        ("q.csv", 'id,question\n1,"Fee?\n2,Law?', "row 2: .* Close the quoted cell"),
        ("q.csv", "id,question,answer\n1,A?,#NAME?", "row 2, column answer: holds #NAME"),
        ("q.csv", "id,question\n1,Café?".encode("cp1252"), "line 2: not UTF-8"),
        ("q.csv", "1,A?", "no header row"),
        ("q.jsonl", '{"question": "A?"}\n{"question": }', "line 2, column 14: not JSON"),
        ("q.jsonl", '{"question": "A?", "question": "B?"}', "'question' is given twice"),
        ("q.jsonl", '{"question": "A?", "evidence": ["text"]}', "line 1, key evidence: expected keys"),
        ("q.jsonl", "[" * 100_000, "line 1"),
        ("q.yaml", "- question: A?\n- question: [B]", "line 2, key question: expected one value"),
        ("q.yaml", "- question: \x1b", "not valid YAML"),
        ("q.xlsx", "not a workbook", "cannot be opened"),
        ("q.xls", "", "Save it as one of those"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_wrong_or_ambiguous_is_named(tmp_path, name, content, message):
    with pytest.raises(KbbenchError, match=message):
        read(tmp_path, name, content)


def test_two_sheets_of_questions_and_unsaved_formulas_are_refused(tmp_path):
    rows = [["id", "question"], [1, "A?"]]
    with pytest.raises(KbbenchError, match="on the sheets Old, New"):
        read_questions(workbook(tmp_path / "q.xlsx", ("Old", rows), ("New", rows)))
    with pytest.raises(KbbenchError, match="cell A3: a formula"):
        read_questions(workbook(tmp_path / "q.xlsx", ("Set", [*rows, ["=A2+1", "B?"]])))
