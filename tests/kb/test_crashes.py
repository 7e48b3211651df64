"""Kills, Ctrl-C, a full disk, and other processes at work on the same base or cache."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from kbbench.errors import KbbenchError
from kbbench.indexes.base import Index, Row, Scope
from kbbench.kb import publisher, sync
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.sources.folder import Folder
from tests.support.bases import found, interrupt, rows
from tests.support.editions import TOPICS, edition_found, editions, write_edition

KILLS = int(os.environ.get("KBBENCH_TEST_KILLS", 2))
SCRIPT = [sys.executable, "-m", "tests.support.editions"]
PROJECT = Path(__file__).parents[2]


@pytest.fixture
def docs(tmp_path):
    write_edition(tmp_path / "docs", 0)
    return tmp_path / "docs"


@contextmanager
def syncing(base, docs, *flags):
    """A process that has just begun to sync."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    command = [*SCRIPT, "sync", base.folder, docs, *flags]
    with subprocess.Popen(command, cwd=PROJECT, start_new_session=True, **pipes) as child:
        try:
            assert child.stdout.readline() == "ready\n"
            yield child
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


@pytest.mark.parametrize(("signal_number", "times"), [(signal.SIGKILL, KILLS), (signal.SIGINT, KILLS // 2)])
def test_after_a_signal_each_document_is_wholly_old_or_new(tmp_path, base, docs, signal_number, times):
    rng, twin = random.Random(signal_number), KnowledgeBase(tmp_path / "twin", base.pipeline)
    base.sync(docs)
    edition, seconds, outcomes = 0, 0.4, []
    while len(outcomes) < times:
        write_edition(docs, edition := edition + 1)
        if edition % 5:
            twin.sync(docs)  # It warms the cache, so that most of the time goes on writing.
        with syncing(base, docs, *["--rebuild"] * (edition % 4 == 0)) as child:
            time.sleep(rng.uniform(0, seconds))
            os.killpg(child.pid, signal_number)
            child.wait(60)
            was_cut_short = child.stdout.readline() != "done\n"
        seconds *= 1.2 if was_cut_short else 0.6
        held = editions(base)
        assert set(held) <= {edition - 1, edition}
        assert base.verify() == []
        assert base.sync(docs).root == twin.sync(docs).root
        assert rows(base) == rows(twin)
        outcomes += [held.count(edition)] * was_cut_short
    print(f"Documents already new at each of {times} signals: {outcomes}")


@pytest.mark.parametrize("rebuild", [False, True])
def test_ctrl_c_at_any_step_of_writing(base, docs, monkeypatch, rebuild):
    monkeypatch.setattr(publisher, "PUBLISH_TOGETHER", 8)
    base.sync(docs)
    write_edition(docs, 1)
    with interrupt(None) as calls:
        base.sync(docs, rebuild=rebuild)
    steps = {"mark_loose", "add", "swap", "delete", "clear_loose", "switch", "drop"}
    # The first and the last call of each kind.
    points = sorted(
        {i for name in steps & set(calls) for i in (calls.index(name), len(calls) - 1 - calls[::-1].index(name))}
    )
    for point in points:
        write_edition(docs, 0)
        base.sync(docs)
        write_edition(docs, 1)
        with pytest.raises(KeyboardInterrupt), interrupt(point + 1):
            base.sync(docs, rebuild=rebuild)
        held = set(editions(base))
        assert held in ([{0}, {1}] if rebuild else [{0}, {1}, {0, 1}])
        assert base.verify() == []
    assert len(rows(base)) >= base.sync(docs).chunks + len(TOPICS) == len(rows(base))


def test_a_kill_inside_the_keyword_indexs_commit_does_not_block_the_next(tmp_path):
    index, ids = Index.build("embedded"), [f"{number:032x}" for number in range(3)]
    index.open("rows", tmp_path).add([Row(row_id, "a.md", "card", (), "words") for row_id in ids])
    committed = {path: path.read_bytes() for path in tmp_path.rglob("meta.json")}
    index.open("rows", tmp_path).delete(ids[:1])
    # A commit writes its files and then, last of all, this list of them.
    for path, content in committed.items():
        path.write_bytes(content)
    (collection := index.open("rows", tmp_path)).delete(ids[:1])
    assert collection.count(Scope(layer="card")) == 2


@pytest.mark.parametrize("how", ["disk", "limit"])
def test_a_full_disk_loses_nothing(tmp_path, index, how):
    command = [*SCRIPT, "fill", tmp_path, json.dumps(index), how]
    if how == "disk":
        mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"', tmp_path]
        if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
            pytest.skip("a small disk cannot be mounted here")
        command = [*mounted, *command]
    result = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) >= 3, "too few syncs met the limit"


def test_a_second_writer_is_refused_or_waits(base, docs):
    base.sync(docs)
    entered, may_finish = threading.Event(), threading.Event()

    class Slow(Folder):
        def scan(self, known):
            entered.set()
            may_finish.wait(60)
            return super().scan(known)

    write_edition(docs, 1)
    other = KnowledgeBase(base.folder)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(base.sync, Slow(path=docs))
        entered.wait(60)
        for write in (lambda: other.sync(docs), other.gc, lambda: other.forget(docs)):
            with pytest.raises(KbbenchError, match="Another process is writing"):
                write()
        assert other.sync(docs, dry_run=True).changed == len(TOPICS)
        second = pool.submit(other.sync, docs, wait=60)
        may_finish.set()
    assert (first.result().changed, second.result().unchanged) == (len(TOPICS), len(TOPICS))


def test_readers_during_a_sync_see_whole_documents(base, docs):
    base.sync(docs)
    for edition, flags in enumerate([(), ("--rebuild",)], 1):
        write_edition(docs, edition)
        with syncing(base, docs, *flags) as child:
            seen = set()
            while child.poll() is None:
                seen.update(edition_found(base, f"{topic}.md") for topic in TOPICS)
        assert child.returncode == 0
        assert seen <= {edition - 1, edition}
        assert set(editions(base)) == {edition}


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_search_under_way_keeps_the_rows_that_it_began_with(base, docs, monkeypatch, rebuild):
    monkeypatch.setattr(sync, "READER_SECONDS", 0.01)
    base.sync(docs)
    before = rows(base)
    with base.reading() as visible:
        visible.records()
        write_edition(docs, 1)
        report = KnowledgeBase(base.folder).sync(docs, rebuild=rebuild)
        passages = base._search("edition rule", visible, None, 50)
        assert sum(passage.text.count("Edition 0") for passage in passages) == 2 * len(TOPICS)
    assert set(editions(base)) == {1}
    base.sync(docs)
    assert len(rows(base) - before) == len(rows(base)) == report.chunks + len(TOPICS)


def test_a_reader_follows_a_switch_of_embedder_and_back(base, docs):
    reader = KnowledgeBase(base.folder)
    for edition, prompt in enumerate(["", "passage: ", ""]):
        write_edition(docs, edition)
        KnowledgeBase(base.folder, base.pipeline.with_overrides({"embedder.passage_prompt": prompt})).sync(docs)
        if edition != 1:
            assert set(editions(reader)) == {edition}


def test_two_processes_share_an_empty_cache(tmp_path, pipeline, docs, empty_cache):
    (file := tmp_path / "pipeline.yaml").write_text(pipeline.to_yaml())
    commands = [[sys.executable, "-m", "kbbench", "sync", tmp_path / name, docs, "--pipeline", file] for name in "ab"]
    children = [subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) for command in commands]
    first, second = (json.loads(child.communicate()[0]) for child in children)
    assert first["root"] == second["root"]
    assert first["added"] == second["added"] == len(found(KnowledgeBase(tmp_path / "a"), "rule")) == len(TOPICS)
