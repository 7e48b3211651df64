"""History, duplicates, `verify` and `gc`."""

import random
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from kbbench.errors import KbbenchError
from kbbench.indexes.base import Row
from kbbench.kb import erasure
from kbbench.kb.knowledge_base import KnowledgeBase
from tests.support.bases import PAY, TRAVEL, collection_of, counts, files, files_holding, found, rows, work, write
from tests.support.documents import paragraph
from tests.support.endpoint import serve

SECRET = "zqxjvwk"


def test_history_tells_the_causes_apart(base, docs):
    base.sync(files(docs))
    write(docs / "pay.md", {"Bonus": "There is no bonus."})
    base.sync(files(docs))
    base.sync(files(docs), rebuild=True)
    base = KnowledgeBase(base.folder, base.pipeline.with_overrides({"chunker.header": []}))
    base.sync(files(docs))
    base.sync(files(docs, pay={"access": ["hr"], "metadata": {"year": 2026}}))
    assert [(each.version, each.causes, each.stages) for each in base.history("pay.md", "hr")] == [
        (1, ("added",), ()),
        (2, ("source",), ()),
        (2, ("pipeline",), ("chunker",)),
        (2, ("access", "metadata"), ()),
    ]
    assert base.history("pay.md", "hr")[-1].content_hash == sha256((docs / "pay.md").read_bytes()).hexdigest()


def test_near_duplicates_are_flagged_and_stay_apart(base, tmp_path):
    rng = random.Random(0)
    contract, other = ({f"Clause {n}": paragraph(rng, 2) for n in range(20)} for _ in range(2))
    revised = contract | {"Clause 3": paragraph(rng, 2)}
    for name, sections in {"a": contract, "a-copy": contract, "b-revised": revised, "c-other": other}.items():
        write(tmp_path / "contracts" / f"{name}.md", sections)
    base.sync(tmp_path / "contracts")
    copy, revision = base.duplicates()
    assert (copy.document, copy.of, copy.exact, copy.similarity) == ("a.md", "a-copy.md", True, 1)
    assert (revision.document, revision.exact) == ("b-revised.md", False)
    assert 0.8 < revision.similarity < 1
    assert base.duplicates(threshold=1) == [copy]
    assert len(found(base, "clause")) == 4


def spoil_catalog(statement):
    def spoil(base):
        with closing(sqlite3.connect(base.folder / "catalog.sqlite")) as db, db:
            db.execute(statement)

    return spoil


def spoil_original(base):
    (base.folder / "originals" / base.record("pay.md").content_hash).write_text("overwritten")


def lose_a_row(base):
    with collection_of(base) as collection:
        collection.delete([base.search("bonus pool")[0].chunk])


def add_a_ghost(base):
    with collection_of(base) as collection:
        collection.add([Row("0" * 32, "pay.md", "card", (), "ghost")])


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (spoil_catalog("UPDATE blocks SET block=replace(block, 'four percent', 'nine percent')"), "pay.md: its stored"),
        (spoil_catalog("DELETE FROM blocks WHERE document='pay.md'"), "pay.md: its stored"),
        (spoil_original, "pay.md: its original"),
        (lose_a_row, "index"),
        (add_a_ghost, "no manifest names: 1"),
    ],
)
def test_verify_finds_damage_and_a_rebuild_mends_it(base, docs, spoil, problem):
    root = base.sync(docs).root
    assert base.verify() == []
    spoil(base)
    (said,) = base.verify()
    assert problem in said
    report = base.sync(docs, rebuild=True)
    assert (report.root, report.parsed, report.embedded, base.verify()) == (root, 0, 0, [])


def test_a_sync_restores_deleted_originals(base, docs):
    base.sync(docs)
    shutil.rmtree(base.folder / "originals")
    with pytest.raises(KbbenchError, match="missing or damaged"):
        base.original("pay.md")
    assert counts(base.sync(docs)) == {"unchanged": 3}
    assert base.original("pay.md") == (docs / "pay.md").read_bytes()


@pytest.mark.parametrize("harm", ["delete", "overwrite"])
@pytest.mark.parametrize("name", ["*.sqlite", "meta.json"])
def test_a_damaged_index_is_an_error_and_not_an_empty_result(tmp_path, pipeline, docs, name, harm):
    folder, embedded = tmp_path / "kb", pipeline.with_overrides({"index": "embedded"})
    KnowledgeBase(folder, embedded).sync(docs)
    for path in list(folder.glob(f"index_*/**/{name}")):
        for each in path.parent.glob(f"{path.name}*"):
            each.unlink()
        if harm == "overwrite":
            path.write_text("rubbish " * 100)
    with pytest.raises(KbbenchError, match="missing or damaged"):
        KnowledgeBase(folder).search("pump")
    assert work(KnowledgeBase(folder).sync(docs)) == (0, 0, 9)
    assert KnowledgeBase(folder).search("pump")[0].document == "pump.md"
    assert len(list(folder.glob("index_*"))) == 1


@pytest.mark.parametrize("how", ["edited", "removed", "forgotten", "edited under another pipeline"])
def test_gc_leaves_no_byte_of_deleted_text(base, docs, tmp_path, empty_cache, how):
    sections = TRAVEL | {"Code": f"The vault code is {SECRET}."}
    path = write(tmp_path / "private" / f"{'note' if 'edited' in how else SECRET}.md", sections)
    base.sync([docs, path.parent])
    (indexed,) = (chunk.indexed for chunk in base.chunking(path.name).chunks if "vault" in chunk.indexed)
    vector = base.pipeline.embedder.embed([indexed], "passage")[0]
    traces = [SECRET, vector[:16].tobytes(), vector[:16].astype("float16").tobytes()]
    with serve(lambda prompt: f"The vault code is {SECRET} [1].") as server:
        answering = base.pipeline.with_overrides({"answerer": {"use": "endpoint", "endpoint": server.options()}})
        assert SECRET in KnowledgeBase(base.folder, answering).ask("What is the vault code?").text
    assert files_holding(SECRET, base.folder)
    assert all(files_holding(trace, empty_cache) for trace in traces[:2])

    if how == "forgotten":
        base.forget(path.parent)
    else:
        write(path, TRAVEL) if "edited" in how else path.unlink()
        if "pipeline" in how:
            base = KnowledgeBase(base.folder, base.pipeline.with_overrides({"embedder.passage_prompt": "passage: "}))
        base.sync(path.parent)
    before = rows(base), found(base, "hotel")
    assert base.gc().originals == 1
    assert [files_holding(trace, base.folder, empty_cache) for trace in traces] == [[], [], []]
    assert (rows(base), found(base, "hotel"), base.verify()) == (*before, [])
    assert work(base.sync(docs, rebuild=True))[:2] == (0, 0)


def test_gc_spares_what_a_copy_still_needs_and_files_that_are_not_its_own(base, docs, empty_cache):
    shutil.copy(docs / "pay.md", docs / "copy.md")
    base.sync(docs)
    (mine := base.folder / "originals" / "mine.txt").write_text("A user's file.")
    (docs / "pay.md").unlink()
    base.sync(docs)
    assert base.gc() == erasure.Erased(originals=0, cache_entries=0)
    assert PAY["Bonus"].encode() in base.original("copy.md")
    assert mine.exists()


def test_gc_refuses_while_a_search_still_reads_the_deleted_text(base, docs, monkeypatch):
    monkeypatch.setattr(erasure, "READER_SECONDS", 0.01)
    monkeypatch.setattr("kbbench.kb.sync.READER_SECONDS", 0.01)
    base.sync(docs)
    next(ranking := base.ranking("pump"))
    (docs / "pay.md").unlink()
    base.sync(docs)
    with pytest.raises(KbbenchError, match="still reading"):
        base.gc()
    ranking.close()
    assert base.gc().originals == 1


def test_a_damaged_catalog_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "catalog.sqlite").write_text("rubbish " * 100)
    with pytest.raises(KbbenchError, match="into a new folder"):
        KnowledgeBase(tmp_path).search("pump")
