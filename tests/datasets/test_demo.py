import shutil
import subprocess
import sys

from kbbench import Dataset
from kbbench.bench.gold.check import check
from kbbench.bench.gold.pages import page_texts
from kbbench.bench.gold.questions import read_questions
from kbbench.resources import shipped

DEMO = shipped("datasets") / "demo"


def test_every_label_outside_the_scan_is_right():
    data = Dataset.load(DEMO)
    scanned = [question.id for question in data.questions if "scan" in question.tags]
    assert [(each.question, each.kind) for each in check(data, ocr=False).findings] == [
        (q, "unverified") for q in scanned
    ]
    assert len(data.questions) >= 80 and "model-labelled" in data.labelled_by.lower()


def test_the_built_files_are_those_of_the_sources(tmp_path):
    copy = shutil.copytree(DEMO, tmp_path / "demo", ignore=shutil.ignore_patterns("*.pdf", "*.xlsx", "questions.jsonl"))
    subprocess.run([sys.executable, "-B", copy / "source/build.py"], check=True)
    built, kept = Dataset.load(copy), Dataset.load(DEMO)
    assert built.questions == kept.questions
    assert all(page_texts(built, id) == page_texts(kept, id) for id in kept.by_id)
    assert read_questions(copy / "tutorial/questions.xlsx") == read_questions(DEMO / "tutorial/questions.xlsx")


def test_the_folder_does_not_hide_the_datasets_library():
    assert not list(shipped("datasets").rglob("__init__.py"))
