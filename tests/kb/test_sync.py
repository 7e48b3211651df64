"""What each kind of change costs, and what a sync does when something fails."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from kbbench import stage
from kbbench.chunkers.base import Chunker
from kbbench.errors import KbbenchError, SourceError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.model.chunk import Chunk, Chunking, Span
from kbbench.model.document import Block, Document
from kbbench.parsers.base import Parser
from kbbench.runners.local import LocalRunner
from kbbench.sources.folder import Folder
from kbbench.sources.web import Web
from tests.support.bases import PAY, PUMP, TRAVEL, counts, files, found, pdf, rows, text_of, work, write
from tests.support.endpoint import serve, status
from tests.support.site import page, serve_site

pytestmark = pytest.mark.usefixtures("empty_cache")


def changed(base, overrides):
    return KnowledgeBase(base.folder, base.pipeline.with_overrides(overrides))


def test_no_change_or_only_a_files_time_costs_nothing(base, docs):
    first = base.sync(docs)
    assert (counts(first), work(first)) == ({"added": 3}, (3, 6, 9))
    for _ in range(2):
        report = base.sync(docs)
        assert (counts(report), work(report)) == ({"unchanged": 3}, (0, 0, 0))
        assert (report.root, report.chunks) == (first.root, 6)
        os.utime(docs / "pay.md", (1, 1))
    assert base.record("pay.md").version == 1


def test_one_paragraph_costs_one_file_and_one_string(base, docs):
    first = base.sync(docs)
    write(docs / "travel.md", TRAVEL | {"Flights": "Economy class is the rule on every flight."}, "Travel")
    report = base.sync(docs)
    # The second row is the document's card, which holds its opening.
    assert (counts(report), work(report)) == ({"changed": 1, "unchanged": 2}, (1, 1, 2))
    assert report.root != first.root
    assert "Economy" in base.search("Which class may I fly?")[0].text
    assert base.record("travel.md").version == 2


def test_an_edit_that_keeps_the_size_and_time_is_seen(base, docs):
    base.sync(docs)
    path, before = docs / "pay.md", (docs / "pay.md").stat()
    path.write_text(path.read_text().replace("four", "nine"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert base.sync(docs).documents == {"pay.md": "changed"}


def test_text_that_moves_to_another_page_keeps_its_rows_and_its_citation_follows(base, tmp_path):
    meals, flights = (["# " + topic, TRAVEL[topic]] for topic in ("Meals", "Flights"))
    (path := tmp_path / "travel.pdf").write_bytes(pdf(meals + flights))
    base.sync(path)
    assert base.search("business class")[0].page == 1
    path.write_bytes(pdf(meals, flights))
    report = base.sync(path)
    assert (counts(report), work(report)) == ({"changed": 1}, (1, 0, 0))
    assert base.search("business class")[0].page == 2


@pytest.mark.parametrize("description", [{"title": "Aquamax manual"}, {"metadata": {"product": "Aquamax"}}])
def test_a_header_edit_embeds_that_document_and_parses_nothing(base, docs, description):
    base.sync(files(docs))
    report = base.sync(files(docs, pump=description))
    assert (counts(report), work(report)) == ({"changed": 1, "unchanged": 2}, (0, 2, 3))
    assert found(changed(base, {"retriever": {"use": "flat", "mode": "keyword"}}), "Aquamax") == {"pump.md"}


def test_metadata_outside_the_header_embeds_nothing_and_still_filters(base, docs):
    base.sync(files(docs, pump={"metadata": {"draft": 1}}))
    base = changed(base, {"chunker.header": ["title", "section"]})
    base.sync(files(docs, pump={"metadata": {"draft": 1}}))
    assert found(base, "pump", filters={"draft": True}) == set()
    report = base.sync(files(docs, pump={"metadata": {"draft": True}}))
    assert (report.changed, report.embedded) == (1, 0)
    assert found(base, "pump", filters={"draft": True}) == {"pump.md"}


def test_another_chunker_parses_nothing_and_reaches_sources_that_are_not_given(base, docs, tmp_path, fresh):
    other = write(tmp_path / "other" / "note.md", {"Note": "The canteen closes at three."}).parent
    base.sync([docs, other])
    whole = changed(base, {"chunker": {"use": "recursive", "size": 2000}})
    report = whole.sync(docs)
    assert (counts(report), work(report)) == ({"changed": 4}, (0, 4, 4))
    assert report.root == fresh([docs, other], whole.pipeline)[1].root
    with pytest.raises(KbbenchError, match="another chunker"):
        base.search("pump")
    assert work(base.sync(docs)) == (0, 0, 7)


def test_another_embedder_fills_a_new_collection_and_changes_the_root(base, docs, fresh):
    first = base.sync(docs)
    prompted = changed(base, {"embedder.passage_prompt": "passage: "})
    report = prompted.sync(docs)
    assert (counts(report), work(report)) == ({"changed": 3}, (0, 6, 9))
    assert first.root != report.root == fresh(docs, prompted.pipeline)[1].root
    assert len(list(base.folder.glob("index_*"))) <= 1


def test_the_old_embedder_serves_until_the_new_one_is_complete(base, docs):
    base.sync(docs)
    before = base.search("pump pressure")
    with serve() as server:
        remote = changed(base, {"embedder": {"use": "endpoint", "endpoint": server.options()}})
        server.script(status(400))
        with pytest.raises(KbbenchError):
            remote.sync(docs)
        assert KnowledgeBase(base.folder).search("pump pressure") == before
        (docs / "pay.md").write_text("")
        assert counts(remote.sync(docs)) == {"changed": 2, "failed": 1}
        assert remote.search("bonus pool")[0].document == "pay.md"
        assert remote.verify() == []


def test_search_settings_cost_nothing_and_are_remembered(base, docs):
    root = base.sync(docs).root
    report = changed(base, {"hydrator.k": 2, "retriever": {"use": "flat", "mode": "dense"}}).sync(docs)
    assert (counts(report), work(report), report.root) == ({"unchanged": 3}, (0, 0, 0), root)
    assert len(KnowledgeBase(base.folder).search("pump")) == 2


def test_a_shortened_document_leaves_no_ghosts(base, docs, fresh):
    base.sync(docs)
    write(docs / "travel.md", {"Meals": TRAVEL["Meals"]}, "Travel")
    report = base.sync(docs)
    assert not any("director" in passage.text for passage in base.ranking("hotel director"))
    built, expected = fresh(shutil.copytree(docs, docs.with_name("elsewhere")), base.pipeline)
    assert (rows(base), report.root) == (rows(built), expected.root)


def test_identical_sections_keep_a_row_each(base, tmp_path):
    (path := tmp_path / "twice.md").write_text("# Rules\n" + "".join(f"\n## {h}\n\n{PAY['Bonus']}\n" for h in "ABA"))
    report = base.sync(path)
    assert (report.chunks, report.embedded, len(rows(base))) == (3, 2, 4)


def test_removing_a_file_spares_those_with_similar_names(base, docs):
    for name in ("a.md", "a-v2.md", "a.md.md", "A.txt"):
        write(docs / name, PAY)
    base.sync(docs)
    (docs / "a.md").unlink()
    assert base.sync(docs).documents == {"a.md": "removed"}
    assert found(base, "bonus") == {"a-v2.md", "a.md.md", "A.txt", "pay.md", "pump.md", "travel.md"}


def test_a_failed_listing_or_a_subset_removes_nothing(base, docs, tmp_path):
    other = write(tmp_path / "other" / "note.md", PAY).parent
    root = base.sync([docs, other]).root
    assert (counts(report := base.sync(other)), report.root) == ({"unchanged": 1}, root)

    class Partial(Folder):
        def scan(self, known):
            yield next(super().scan(known))
            raise SourceError("The share went away.")

    assert (counts(report := base.sync(Partial(path=docs))), report.root) == ({"unchanged": 1, "failed": 1}, root)
    shutil.rmtree(docs)
    assert (list((report := base.sync(docs)).failures), report.root) == ([str(docs)], root)


def test_a_document_that_fails_keeps_its_version_and_is_reported_until_it_is_mended(base, docs):
    base.sync(docs)
    (docs / "pay.md").write_text("")
    (docs / "new.pdf").write_text("not a PDF")
    write(docs / "pump.md", PUMP | {"Oil": "Change the oil yearly."})
    assert counts(base.sync(docs)) == {"changed": 1, "unchanged": 1, "failed": 2}
    assert "it is not a PDF" in base.sync(docs).failures["new.pdf"]
    assert PAY["Bonus"] in text_of(base, "pay.md")
    write(docs / "pay.md", PAY, "Pay")
    (docs / "new.pdf").unlink()
    assert counts(base.sync(docs)) == {"unchanged": 3}


def test_two_sources_with_one_id_are_refused_until_one_has_a_prefix(base, docs, tmp_path):
    other = write(tmp_path / "other" / "pay.md", {"Bonus": "There is no bonus."}).parent
    with pytest.raises(KbbenchError, match="prefix"):
        base.sync([docs, other])
    assert not base.folder.exists()
    root = base.sync(docs).root
    with pytest.raises(KbbenchError, match="prefix"):
        base.sync(other)
    assert base.sync(docs).root == root
    assert base.sync(Folder(path=other, prefix="other/")).documents == {"other/pay.md": "added"}
    assert counts(base.sync([docs, other])) == {"unchanged": 4}


def test_a_mistyped_source_leaves_nothing_behind(base, docs, tmp_path):
    with pytest.raises(SourceError, match="no folder or file"):
        base.sync(tmp_path / "dcos")
    assert not base.folder.exists()
    assert counts(base.sync([docs, tmp_path / "dcos"])) == {"added": 3, "failed": 1}
    assert [each.source for each in base.sources()] == [str(docs)]


def test_a_forgotten_source_takes_only_its_own_documents(base, docs, tmp_path, fresh):
    other = write(tmp_path / "other" / "note.md", PAY).parent
    base.sync([docs, other])
    shutil.rmtree(docs)
    assert base.forget(docs) == 3
    assert rows(base) == rows(fresh(other, base.pipeline)[0])
    with pytest.raises(KbbenchError, match="not a source of this base"):
        base.forget(docs)


def test_a_web_page_that_is_not_modified_costs_nothing(base):
    with serve_site({"/": page(TRAVEL["Meals"], "pump"), "/pump": page(PUMP["Seals"])}) as site:
        source = Web(url=site.url, delay=0, retries=0)
        base.sync(source)
        site.log.clear()
        assert work(base.sync(source)) == (0, 0, 0)
        assert {("/", 304), ("/pump", 304)} <= set(site.log)
        site.pages["/pump"] = (500, {}, "")
        assert base.sync(source).removed == 0
        site.pages["/pump"] = (404, {}, "")
        assert base.sync(source).documents == {f"{site.url}/pump": "removed"}


@pytest.mark.parametrize(("batch", "expected"), [(128, 3), (1000, 2)])
def test_small_documents_reach_the_model_together_and_each_string_once(base, tmp_path, batch, expected):
    for n in range(32):
        write(tmp_path / "many" / f"{n}.md", {f"Part {i}": f"Rule {i} of text {n % 30} holds." for i in range(20)})
    calls = []

    class Watched(LocalRunner):
        @contextmanager
        def start(self):
            with super().start() as workers:
                encode, workers.batch = workers.encode, batch
                workers.encode = lambda *given: calls.append(given[1]) or encode(*given)
                yield workers

    pipeline = base.pipeline.model_copy(update={"runner": Watched()})
    report = KnowledgeBase(base.folder, pipeline).sync(tmp_path / "many")
    sent = [text for call in calls for text in call]
    assert report.embedded == len(sent) == len(set(sent)) == 600
    assert len(calls) == expected


def test_a_dry_run_changes_nothing_and_foretells_the_sync(base, docs, tmp_path):
    plan = base.sync(docs, dry_run=True)
    assert (counts(plan), plan.parsed, plan.uncounted, plan.root) == ({"added": 3}, 3, 3, "")
    assert not base.folder.exists()
    base.sync(files(docs))
    (docs / "pay.md").unlink()
    write(docs / "new.md", {"New": "The canteen closes at three."})
    KnowledgeBase(tmp_path / "twin", base.pipeline).sync(docs)
    source = files(docs, pump={"title": "Aquamax"}, travel={"access": ["hr"]})
    for each in (base, changed(base, {"chunker.header": []}), changed(base, {"embedder.passage_prompt": "passage: "})):
        before = (base.folder / "catalog.sqlite").read_bytes(), rows(base), sorted(base.folder.glob("originals/*"))
        plan = each.sync(source, dry_run=True)
        assert before == (
            (base.folder / "catalog.sqlite").read_bytes(),
            rows(base),
            sorted(base.folder.glob("originals/*")),
        )
        assert plan.embedded
        assert plan == each.sync(source).model_copy(update={"dry_run": True})


def test_a_dry_run_calls_no_endpoint(base, docs):
    base.sync(docs)
    with serve() as server:
        paid = changed(base, {"chunker.header": ["summary"], "chunker.summarizer": server.options()})
        assert paid.sync(docs, dry_run=True).uncounted == 3
    assert server.requests == []


@pytest.fixture
def notebook_base(base, monkeypatch):
    for kind in ("parser", "chunker"):
        monkeypatch.setitem(stage._registry, kind, stage.stages(kind))

    class Lines(Parser):
        name = "lines"
        formats = ("markdown",)

        def parse(self, file):
            if b"crash" in file.data:
                os._exit(1)
            return Document(blocks=[Block(kind="paragraph", text=line) for line in file.data.decode().split("\n\n")])

    class Blocks(Chunker):
        name = "blocks"

        def chunk(self, document, context):
            texts = [block.text for block in document.blocks]
            offset = 1 // ("divide" not in texts[-1]) - 1 + 99 * ("outside" in texts[-1])
            chunks = [Chunk(spans=[Span(i + offset, 0, len(text))], indexed=text) for i, text in enumerate(texts)]
            return Chunking(chunks=[] if "nothing" in texts[-1] else chunks)

    return changed(base, {"parser": "lines", "structure": None, "chunker": "blocks"})


def test_a_fault_in_ones_own_stage_fails_only_that_document(notebook_base, docs):
    notebook_base.sync(docs)
    for word in ("crash", "outside", "nothing"):
        write(docs / f"{word}.md", {"Part": word})
    write(docs / "pay.md", {"Part": "divide"})
    report = notebook_base.sync(docs)
    assert counts(report) == {"unchanged": 2, "failed": 4}
    assert "the parser 'lines' crashed" in report.failures["crash.md"]
    assert "the chunker 'blocks' failed: ZeroDivisionError" in report.failures["pay.md"]
    assert "outside the document" in report.failures["outside.md"]
    assert "no chunks" in report.failures["nothing.md"]
    assert PAY["Bonus"] in text_of(notebook_base, "pay.md")


def test_a_base_built_with_a_notebooks_stages_is_served_without_them(notebook_base, base, docs):
    notebook_base.sync(docs)
    command = [sys.executable, "-m", "kbbench", "search", base.folder, "bonus pool", "-k", "1"]
    assert PAY["Bonus"] in subprocess.run(command, capture_output=True, text=True).stdout
    del stage._registry["chunker"]["blocks"]
    with pytest.raises(KbbenchError, match="Define or install that stage"):
        KnowledgeBase(base.folder).sync(docs)
    assert counts(base.sync(docs)) == {"changed": 3}


def test_a_damaged_cache_entry_is_computed_again(base, docs, tmp_path, empty_cache):
    first = base.sync(docs)
    with closing(sqlite3.connect(empty_cache / "store.sqlite")) as db, db:
        db.execute("UPDATE entries SET value=substr(value, 1, 40)")
    assert KnowledgeBase(tmp_path / "second", base.pipeline).sync(docs) == first


def test_a_later_format_is_refused(base, docs):
    base.sync(docs)
    with closing(sqlite3.connect(base.folder / "catalog.sqlite")) as db:
        db.execute("PRAGMA user_version=99")
    for use in (lambda: base.search("pump"), lambda: base.sync(docs)):
        with pytest.raises(KbbenchError, match=r"format 99.*Upgrade"):
            use()


def test_a_report_shows_itself_and_keeps_names_as_text(base, docs):
    (docs / "<b>.md").write_text("")
    report = base.sync(docs)
    assert "3 added, 0 changed, 0 unchanged, 0 removed, 1 failed." in repr(report)
    assert "&lt;b&gt;.md: the file is empty" in report._repr_html_()
    assert "<b>" not in report._repr_html_()
