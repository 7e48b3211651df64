import json

import pytest
from openpyxl import load_workbook

from kbbench import Dataset, KbbenchError
from kbbench.bench.gold.saving import export, save
from kbbench.model.question import Evidence
from tests.support.labelled import FEE, LAW, asked, labelled, write_lines


def moved(question, page):
    return question.model_copy(update={"evidence": (Evidence(document="terms.pdf", page=page),)})


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "yaml", "json", "jsonl"])
def test_an_export_reads_back_as_the_same_set(tmp_path, suffix):
    first = asked("007", 2, "=1+1\nand more", answer="-5", tags=["a, b"], roles=["hr"], filters={"year": {"gte": 2020}})
    first["evidence"].append({"document": "terms.pdf", "page": 3})
    data = labelled(tmp_path / "a", first, {"id": "no", "question": "Ünïcode?", "answer": "no"})
    labelled(tmp_path / "b").questions_file.unlink()
    export(data, tmp_path / "b" / f"questions.{suffix}")
    copy = Dataset.load(tmp_path / "b")
    assert copy.questions == data.questions and copy.questions_hash == data.questions_hash


def test_exported_text_is_never_a_formula_and_no_file_is_replaced(tmp_path):
    data = labelled(tmp_path, asked("a", 2, "=1+1"))
    export(data, tmp_path / "out.csv")
    export(data, tmp_path / "out.xlsx")
    assert ",'=1+1," in (tmp_path / "out.csv").read_text("utf-8")
    assert load_workbook(tmp_path / "out.xlsx").active["F2"].data_type == "s"
    with pytest.raises(KbbenchError, match="exists"):
        export(data, tmp_path / "out.csv")


def test_saving_keeps_other_questions_edits_and_the_users_own_keys(tmp_path):
    first = asked("a", 1, FEE, owner="Finance")
    first["evidence"][0]["checked"] = "in May"
    data = labelled(tmp_path, first)
    write_lines(data.questions_file, [first, added := asked(2.0, 4, LAW, answer=7)])
    save(data, [moved(data.questions[0], 2)])
    saved, untouched = map(json.loads, data.questions_file.read_text().splitlines())
    assert saved == first | {"evidence": [{"document": "terms.pdf", "page": 2, "checked": "in May"}]}
    assert untouched == added


def test_a_question_that_changed_meanwhile_is_not_overwritten(tmp_path):
    data = labelled(tmp_path, asked("a", 1))
    save(data, [moved(data.questions[0], 2)])
    with pytest.raises(KbbenchError, match="a has changed"):
        save(data, [moved(data.questions[0], 3)])


def test_a_spreadsheet_is_kept_whole_when_its_set_is_saved(tmp_path):
    labelled(tmp_path).questions_file.unlink()
    original = b"id;question;document;page;Notes\na;Fee?;terms.pdf;1;ask Finance\nb;Law?;Terms;4;\n"
    (tmp_path / "questions.csv").write_bytes(original)
    data = Dataset.load(tmp_path)
    saved = save(data, [moved(data.questions[0], 2)])
    assert saved.questions == (moved(data.questions[0], 2), data.questions[1])
    assert (tmp_path / "originals" / "questions.csv").read_bytes() == original
    assert '"Notes": "ask Finance"' in saved.questions_file.read_text()
