import json

import pytest

from kbbench import Dataset, KnowledgeBase
from kbbench.errors import SourceError
from kbbench.sources.resolve import as_source
from tests.support.bases import PAY, PUMP, run, write


@pytest.fixture
def dataset(tmp_path):
    folder = tmp_path / "sets" / "mine"
    write(folder / "docs" / "pump.md", PUMP)
    write(folder / "docs" / "people" / "pay.md", PAY)
    write(folder / "README.md", PUMP)
    listed = {"id": "pay", "path": "People/pay.md", "access": ["hr"], "metadata": {"year": 2026}}
    (folder / "documents.jsonl").write_text(json.dumps(listed))
    return folder


@pytest.mark.parametrize(
    ("source", "id"),
    [
        (".", "pay"),
        ("docs", "people/pay.md"),
        ("docs/people", "pay.md"),
        ("docs/people/pay.md", "pay.md"),
        ("..", "mine/docs/people/pay.md"),
    ],
)
def test_a_data_sets_document_stays_restricted_however_it_is_reached(dataset, tmp_path, source, id):
    assert run("sync", tmp_path / "kb", dataset / source).exit_code == 0
    base = KnowledgeBase(tmp_path / "kb")
    assert [record.id for record in base.records("hr") if record not in base.records()] == [id]


def test_a_data_sets_folder_is_the_source_that_the_benchmark_syncs(dataset):
    assert [as_source(dataset)] == Dataset.load(dataset, unfinished=True).sources


def test_a_list_for_a_whole_data_set_covers_the_documents_that_have_none(dataset, tmp_path):
    run("sync", tmp_path / "kb", dataset, "--access", "staff")
    base = KnowledgeBase(tmp_path / "kb")
    assert {each.id: each.access for each in base.records(["hr", "staff"])} == {"pay": ("hr",), "pump.md": ("staff",)}


def test_a_listed_file_may_be_deleted_from_a_synced_folder(dataset):
    (dataset / "docs" / "people" / "pay.md").unlink()
    assert [entry.id for entry in as_source(dataset / "docs").scan({})] == ["pump.md"]


def test_nothing_is_listed_while_the_access_lists_cannot_be_read(dataset):
    (dataset / "documents.jsonl").write_text('{"id": "pump.md", "acess": ["hr"]}')
    with pytest.raises(SourceError, match="who may read"):
        next(as_source(dataset / "docs").scan({}))


def test_a_docs_folder_that_is_a_link_keeps_its_access_lists(dataset, tmp_path):
    (dataset / "docs").symlink_to((dataset / "docs").rename(tmp_path / "elsewhere"))
    assert [entry.access for entry in as_source(dataset / "docs").scan({})] == [("hr",), None]
