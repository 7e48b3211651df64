import json
import shutil

import ir_measures
from click.testing import CliRunner

from kbbench import Dataset
from kbbench.cli import main
from kbbench.resources import shipped
from tests.support.endpoint import serve
from tests.support.labelled import FEE, LAW, NOTICE, PAGES, asked, labelled, write_lines, write_pdf

DEMO = shipped("datasets") / "demo"


def gold(*arguments):
    return CliRunner().invoke(main, ["gold", *map(str, arguments)], catch_exceptions=False)


def errors(folder):
    result = gold("check", folder, "--no-ocr", "--json")
    found = [each["kind"] for each in json.loads(result.stdout)["findings"] if each["severity"] == "error"]
    assert result.exit_code == bool(found)
    return found


def test_from_a_spreadsheet_to_a_sound_set_and_then_a_new_version(tmp_path):
    folder = tmp_path / "mine"
    start = ("init", folder, "--documents", DEMO / "docs", "--questions", DEMO / "tutorial/questions.xlsx")
    assert gold(*start).exit_code == 0
    assert Dataset.load(folder, unfinished=True).documents == Dataset.load(DEMO).documents
    assert errors(folder) == ["unfinished", "unfinished", "printed-page"]
    gold("check", folder, "--fix", "--no-ocr")
    gold("locate", folder, "--accept", "--no-ocr")
    assert errors(folder) == []
    shutil.copy(DEMO / "tutorial/revised/travel-2026.pdf", folder / "docs/policies")
    assert errors(folder) == ["stale"]
    assert "is not empty" in gold(*start).stderr


def test_bad_input_exits_2_and_leaves_nothing(tmp_path):
    (tmp_path / "q.csv").write_text("question,document,page\nA?,a.pdf,iv")
    result = gold("init", tmp_path / "new", "--documents", DEMO / "docs", "--questions", tmp_path / "q.csv")
    assert result.exit_code == 2 and "q.csv, row 2, column page" in result.stderr
    assert not (tmp_path / "new").exists()
    assert gold("check", tmp_path).exit_code == 2
    assert gold("draft", DEMO, "--url", "nowhere", "--model", "m").exit_code == 2


def test_financebench_pages_count_from_0(tmp_path):
    write_pdf(tmp_path / "repository/pdfs/ACME_10K.pdf", PAGES)
    (data := tmp_path / "repository/data").mkdir()
    evidence = [{"evidence_text": FEE, "doc_name": "ACME_10K", "evidence_page_num": 1}]
    question = {"financebench_id": "f1", "question": "Fee?", "answer": "450", "evidence": evidence}
    write_lines(data / "financebench_open_source.jsonl", [question])
    facts = {"doc_name": "ACME_10K", "company": "Acme", "doc_type": "10k", "doc_period": 2020}
    write_lines(data / "financebench_document_information.jsonl", [facts])
    gold("import-financebench", tmp_path / "repository", tmp_path / "set")
    imported = Dataset.load(tmp_path / "set")
    assert imported.questions[0].evidence[0].page == 2 and errors(tmp_path / "set") == []
    assert imported.documents[0].metadata == {"company": "Acme", "type": "10k", "period": 2020}


def test_trec_files_keep_the_ranks_that_were_delivered(tmp_path):
    labelled(tmp_path, asked("q 1", None, LAW))
    (tmp_path / "run/naive").mkdir(parents=True)
    passages = [{"document": "terms.pdf", "page": page, "score": 1} for page in (2, 2, 4)]
    write_lines(tmp_path / "run/naive/retrieved.jsonl", [{"id": "q 1", "passages": passages}])
    gold("trec", tmp_path, "--run", tmp_path / "run", "--out", tmp_path / "trec")
    qrels = ir_measures.read_trec_qrels(str(tmp_path / "trec/qrels.txt"))
    run = ir_measures.read_trec_run(str(tmp_path / "trec/naive.run"))
    assert ir_measures.calc_aggregate([ir_measures.RR], qrels, run) == {ir_measures.RR: 1 / 3}


def test_drafts_can_be_taken_at_once_and_are_then_marked(tmp_path):
    labelled(tmp_path, pages=[f"{FEE} {NOTICE} {LAW} " * 2])
    with serve(lambda _: json.dumps({"question": "What does it cost?", "answer": 450, "quote": FEE})) as server:
        assert gold("draft", tmp_path, "--url", server.url, "--model", "m", "--accept").exit_code == 0
    assert Dataset.load(tmp_path).questions[0].tags == ("model-labelled", "unreviewed")
