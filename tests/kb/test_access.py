"""Permissions hold on every path, and a sync never widens them by itself."""

import shutil
from contextlib import suppress

import pytest

from kbbench.agent.tools import Tools
from kbbench.errors import KbbenchError, NotFoundError, SourceError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.kb.search import FIRST_DEPTH
from kbbench.sources.folder import Folder
from kbbench.stage import stages
from tests.support.bases import PAY, counts, files, found, interrupt, report_pdf, work, write
from tests.support.endpoint import serve

ALL = {"travel.md", "pump.md", "pay.md"}
BONUS = "How large is the bonus pool?"


def readable(base, roles=()):
    """The same by the catalog and by the index."""
    listed = {record.id for record in base.records(roles)}
    assert found(base, "the", roles) == listed
    return listed


def test_every_retriever_filters_before_it_ranks(base, docs):
    write(docs / "pay.md", {f"Bonus {n}": f"The bonus pool is large: {n}." for n in range(FIRST_DEPTH + 20)})
    write(docs / "rumour.md", {"Canteen": "Someone mentioned a bonus by the swimming baths."})
    base.sync(files(docs, pay={"access": ["hr"]}))
    for retriever in [*({"use": "flat", "mode": mode} for mode in ("dense", "keyword")), *stages("retriever")]:
        searched = KnowledgeBase(base.folder, base.pipeline.with_overrides({"retriever": retriever}))
        assert searched.search(BONUS, ["hr"])[0].document == "pay.md"
        assert searched.search(BONUS, ["staff"])[0].document == "rumour.md"
        assert "pay.md" not in found(searched, BONUS) | found(searched, BONUS, filters={"document": "pay.md"})
        assert found(searched, BONUS, ["hr"], filters={"document": "rumour.md"}) == {"rumour.md"}


def test_roles_match_exactly_and_any_one_suffices(base, docs):
    base.sync(files(docs, pay={"access": ["hr-admin", "board"]}, pump={"access": ["hr"]}))
    for roles in ([], ["HR"], ["admin"], ["h"], ["public"], ["hr*"]):
        assert readable(base, roles) == {"travel.md"}
    assert readable(base, "hr") == {"travel.md", "pump.md"}
    assert readable(base, ["hr-admin"]) == readable(base, ["board", "other"]) == {"travel.md", "pay.md"}
    with pytest.raises(KbbenchError, match="not a role"):
        base.search(BONUS, "hr,board")


def test_forbidden_and_absent_look_the_same_on_every_path(base, docs):
    (docs / "pay.md").unlink()
    (docs / "pay.pdf").write_bytes(report_pdf())
    base.sync(files(docs, pay={"access": ["hr"], "metadata": {"band": "secret"}}))
    chunk = base.search(BONUS, "hr")[0].chunk

    def outcomes(roles):
        tools = Tools(base, roles)
        reads = (base.record, base.document, base.chunking, base.original, base.history)
        calls = [
            *(lambda read=read: read("pay.pdf", roles) for read in reads),
            *(lambda read=read: read("pay.pdf") for read in (tools.get_section, tools.get_table, tools.get_figure)),
            lambda: tools.get_pages("pay.pdf", 1),
            lambda: tools.get_chunk(chunk),
            lambda: tools.cite(chunk),
            lambda: tools.cite(document="pay.pdf", quote=PAY["Bonus"]),
            lambda: tools.find_exact("QX-7741"),
            lambda: tools.list_documents(),
            lambda: tools.search_documents(BONUS),
            lambda: tools.search_documents(BONUS, filters={"band": "secret"}),
        ]
        for call in calls:
            try:
                yield call()
            except KbbenchError as error:
                yield type(error), str(error)

    allowed, forbidden = list(outcomes(["hr"])), list(outcomes(["staff"]))
    assert not any(isinstance(outcome, tuple) for outcome in allowed)
    (docs / "pay.pdf").unlink()
    base.sync(files(docs))
    assert forbidden == list(outcomes(["staff"]))


def test_an_answer_and_an_export_hold_nothing_forbidden(base, docs, tmp_path):
    base.sync(files(docs, pay={"access": ["hr"]}))
    with serve() as server:
        answerer = {"use": "endpoint", "endpoint": server.options()}
        KnowledgeBase(base.folder, base.pipeline.with_overrides({"answerer": answerer})).ask(BONUS)
    assert server.prompts
    assert "operating profit" not in " ".join(server.prompts)
    assert base.export(tmp_path / "out").folders.keys() == ALL - {"pay.md"}


def test_an_access_change_writes_only_that_documents_rows(base, docs, empty_cache):
    base.sync(files(docs))
    report = base.sync(files(docs, pay={"access": ["hr"]}))
    assert counts(report) == {"changed": 1, "unchanged": 2}
    assert work(report) == (0, 0, len(base.chunking("pay.md", "hr").chunks) + 1)
    assert readable(base) == ALL - {"pay.md"}


def test_a_sync_that_omits_access_keeps_the_list(base, docs):
    base.sync(Folder(path=docs, access=["hr"]))
    write(docs / "new.md", {"New": "The new document arrives later."})
    assert counts(base.sync(docs)) == {"added": 1, "unchanged": 3}
    assert readable(base) == set()
    base.sync(Folder(path=docs, access=[]))
    assert readable(base) == ALL | {"new.md"}


def test_the_list_outlives_a_source_that_was_emptied(base, docs):
    base.sync(Folder(path=docs, access=["hr"]))
    for path in docs.iterdir():
        path.unlink()
    base.sync(docs)
    write(docs / "pay.md", PAY)
    base.sync(docs)
    assert (readable(base), readable(base, "hr")) == (set(), {"pay.md"})


@pytest.mark.parametrize("fault", ["parse", "fetch", "listing"])
def test_a_revocation_holds_though_the_document_then_fails(base, docs, fault):
    base.sync(files(docs, pay={"access": ["hr", "staff"]}))
    if fault == "listing":
        source = files(docs).model_copy(update={"access": ("hr",)})
        shutil.rmtree(docs)
    else:
        source = files(docs, pay={"access": ["hr"]})
        (docs / "pay.md").write_text("") if fault == "parse" else (docs / "pay.md").unlink()
    assert base.sync(source).failed == 1
    assert ALL - readable(base, "staff") == (ALL - {"pay.md"} if fault == "listing" else {"pay.md"})
    assert PAY["Bonus"] in base.search(BONUS, "hr")[0].text
    assert base.verify() == []


def test_new_readers_do_not_get_the_old_version_of_a_document_that_fails(base, docs):
    base.sync(files(docs, pay={"access": ["hr"]}))
    (docs / "pay.md").write_text("")
    base.sync(files(docs, pay={"access": ["board"]}))
    assert "pay.md" not in readable(base, ["hr", "board"])
    write(docs / "pay.md", {"Bonus": "The pool is for the board to decide."})
    base.sync(files(docs, pay={"access": ["board"]}))
    assert (readable(base, "board"), readable(base, "hr")) == (ALL, ALL - {"pay.md"})


def test_a_revocation_does_not_wait_for_the_listing_and_outlives_its_interruption(base, docs):
    base.sync(docs)

    class Interrupted(Folder):
        def scan(self, known):
            assert readable(base) == set()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        base.sync(Interrupted(path=docs, access=["hr"]))
    base.sync(docs)
    assert (readable(base), readable(base, "hr")) == (set(), ALL)


def test_new_text_is_never_shown_under_the_old_list(base, docs):
    for point in range(5, 120, 15):
        write(docs / "pay.md", PAY)
        base.sync(files(docs))
        write(docs / "pay.md", {"Bonus": "The bonus pool is abolished."})
        with suppress(KeyboardInterrupt), interrupt(point):
            base.sync(files(docs, pay={"access": ["hr"]}))
        assert not any("abolished" in passage.text for passage in base.ranking(BONUS))


def test_exact_duplicates_share_their_work_and_keep_their_own_access(base, docs, empty_cache):
    for name in ("copy-1", "copy-2", "copy-3"):
        shutil.copy(docs / "pay.md", docs / f"{name}.md")
    report = base.sync(files(docs, pay={"access": ["hr"]}))
    assert (report.added, report.parsed, report.embedded) == (6, 3, report.chunks - 3)
    assert readable(base) == {"travel.md", "pump.md", "copy-1.md", "copy-2.md", "copy-3.md"}
    assert [each.document for each in base.duplicates()] == ["copy-2.md", "copy-3.md"]
    assert [each.document for each in base.duplicates("hr")] == ["copy-2.md", "copy-3.md", "pay.md"]


def test_a_folder_inside_or_above_a_restricted_one_is_not_public_by_default(base, tmp_path):
    write(tmp_path / "all" / "hr" / "2026" / "pay.md", PAY)
    base.sync(Folder(path=tmp_path / "all" / "hr", access=["hr"]))
    for other in ("all", "all/hr/2026", "all/hr/2026/pay.md"):
        with pytest.raises(KbbenchError, match=r"would make .*pay\.md public"):
            base.sync(tmp_path / other)
    assert readable(base) == set()
    base.sync(Folder(path=tmp_path / "all", access=[]))
    assert readable(base) == {"hr/2026/pay.md"}


def test_a_source_that_has_moved_keeps_its_list_and_history(base, docs, tmp_path):
    root = base.sync(Folder(path=docs, access=["hr"])).root
    moved = docs.rename(tmp_path / "moved")
    with pytest.raises(KbbenchError, match="relocate"):
        base.sync(moved)
    base.relocate(docs, moved)
    report = base.sync(moved)
    assert (counts(report), report.root, report.written) == ({"unchanged": 3}, root, 0)
    assert base.record("pay.md", "hr").uri == (moved / "pay.md").as_uri()
    with pytest.raises(NotFoundError):
        base.record("pay.md")
    with pytest.raises(SourceError, match="no folder"):
        base.sync(docs)
