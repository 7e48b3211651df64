"""Against the real server, but for one that is too old, which is scripted."""

import json
import os
import shlex
import socket
import subprocess
import sys
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest

from kbbench.errors import ConfigError, KbbenchError
from kbbench.indexes.base import Index, Scope
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.pipeline import Pipeline
from tests.support.indexes import NEEDS_WEAVIATE, WEAVIATE
from tests.support.rows import EAST, random_rows, row

pytest.importorskip("weaviate")


def on_server(test):
    for mark in NEEDS_WEAVIATE:
        test = mark(test)
    return test


def setting(variable):
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


def free_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def opener(tmp_path):
    name = f"index_{uuid4().hex}"
    yield lambda **options: Index.build(WEAVIATE | options).open(name, tmp_path)
    Index.build(WEAVIATE).open(name, tmp_path).drop()


@on_server
@pytest.mark.parametrize("scope", [Scope(("hr",)), Scope(), Scope(documents=frozenset({"2.pdf", "3.pdf"}))])
def test_keyword_scores_agree_with_the_embedded_index(opener, tmp_path, scope):
    rows, server, embedded = random_rows(1000), opener(), Index.build("embedded").open("embedded", tmp_path)
    server.add(rows)
    embedded.add(rows)
    for each in rows[40:80:4]:
        query = " ".join(each.text.split()[-6:-1])
        wanted, hits = embedded.keyword(query, scope, len(rows)), server.keyword(query, scope, 10)
        assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in wanted[:10]], rel=0.02)
        assert dict(hits) == pytest.approx({hit.id: dict(wanted)[hit.id] for hit in hits}, rel=0.02)


@on_server
def test_quantized_vectors_still_find_the_nearest(opener):
    collection = opener(quantize=True)
    collection.add(rows := random_rows(200))
    assert all(collection.dense(each.vector, Scope(("hr",)), 1)[0].id == each.id for each in rows[::20])


@on_server
def test_rows_that_the_server_refuses_once_are_sent_again(opener, monkeypatch):
    """One row of the first request is spoilt, which the server reports for that row alone."""
    from weaviate.classes.data import DataObject
    from weaviate.collections.data import _DataCollection

    send, sizes = _DataCollection.insert_many, []

    def spoiling(self, batch):
        if not sizes:
            batch = [DataObject({"document": 7}, batch[0].uuid), *batch[1:]]
        sizes.append(len((result := send(self, batch)).errors))
        return result

    monkeypatch.setattr(_DataCollection, "insert_many", spoiling)
    collection = opener()
    collection.add(rows := random_rows(20))
    assert sizes == [1, 0]
    assert set(collection.ids()) == {each.id for each in rows}


@on_server
@pytest.mark.parametrize("delay", [0.02, 0.15])
def test_a_server_killed_in_mid_sync_loses_nothing(tmp_path, monkeypatch, delay):
    from weaviate.collections.data import _DataCollection

    restart = threading.Timer(delay, subprocess.check_call, [shlex.split(setting("KBBENCH_WEAVIATE_RESTART"))])
    send, requests = _DataCollection.insert_many, []

    def interrupted(self, batch):
        requests.append(len(batch))
        if len(requests) == 2:
            restart.start()
        return send(self, batch)

    (tmp_path / "docs").mkdir()
    for number in range(15):
        text = "\n\n".join(f"Pump {number} needs part {part} now." for part in range(100))
        (tmp_path / "docs" / f"{number}.txt").write_text(text)
    stages = {"parser": "text", "chunker": {"use": "recursive", "size": 32, "overlap": 0}}
    embedded = KnowledgeBase(tmp_path / "embedded", Pipeline.from_mapping(stages)).sync(tmp_path / "docs")
    monkeypatch.setattr(_DataCollection, "insert_many", interrupted)
    base = KnowledgeBase(tmp_path / "base", Pipeline.from_mapping(stages | {"index": WEAVIATE}))
    report = base.sync(tmp_path / "docs")
    restart.join()

    assert (report.root, report.chunks, report.failures) == (embedded.root, 1500, {})
    assert base.verify() == []
    with base.reading() as visible:
        collection = base.pipeline.index.open(visible.catalog.setting("collection"), base.folder)
    assert len(collection.keyword("pump", Scope(), 2000)) == 1500
    assert len(collection.dense(np.ones(384, np.float32), Scope(), 2000)) == 1500
    collection.drop()


@on_server
def test_erasing_leaves_no_term_in_the_servers_files(opener):
    data, collection = Path(setting("KBBENCH_WEAVIATE_DATA")), opener()
    collection.add([kept := row("pump"), secret := row("zebrafish merger")])
    collection.delete([secret.id])

    def is_stored():
        return any(b"zebrafish" in path.read_bytes() for path in data.rglob("*") if path.is_file())

    assert is_stored()
    collection.erase()
    assert not is_stored()
    assert [hit.id for hit in opener().dense(EAST, Scope(), 5)] == [kept.id]


@on_server
def test_a_refused_key_is_named_by_its_variable_and_never_shown(opener, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "not-the-right-key")
    with pytest.raises(KbbenchError, match="refused the key in OTHER_KEY") as caught:
        opener(key_variable="OTHER_KEY")
    assert "not-the-right-key" not in str(caught.value)


@on_server
def test_a_closed_grpc_port_is_reported_within_the_timeout(opener):
    closed = free_url()
    with pytest.raises(KbbenchError, match=f"gRPC at {closed}.* is down"):
        opener(grpc_url=closed, timeout=1).count(Scope())


@pytest.mark.weaviate
def test_a_launched_server_keeps_its_rows_and_admits_nobody_without_its_key(empty_cache):
    """The client finds the binary where it would have put its download."""
    from kbbench.indexes.weaviate.launch import VERSION

    (folder := empty_cache / "weaviate").mkdir(parents=True)
    tag = f"v{VERSION}"
    (folder / f"weaviate-{tag}-{sha256(tag.encode()).hexdigest()}").symlink_to(setting("KBBENCH_WEAVIATE_BINARY"))
    options = {"use": "weaviate", "url": free_url(), "grpc_url": free_url()}
    script = f"""
import sys
from kbbench.indexes.base import Index, Scope
from tests.support.rows import row
collection = Index.build({options | {"launch": True}}).open("index", None)
collection.add([row(sys.argv[1])])
print(collection.count(Scope()))
Index.build({options}).open("index", None)
"""
    for count, text in enumerate(["pump", "valve"], 1):
        run = subprocess.run([sys.executable, "-c", script, text], capture_output=True, text=True, timeout=300)
        assert run.stdout == f"{count}\n", run.stderr
        assert "wants a key" in run.stderr


def test_a_server_that_is_down_is_named(tmp_path):
    url = free_url()
    with pytest.raises(KbbenchError, match=f"Weaviate at {url} .* is down"):
        Index.build({"use": "weaviate", "url": url}).open("index", tmp_path)


@pytest.mark.parametrize(
    ("reply", "message"),
    [(json.dumps({"version": "1.25.4"}), r"too old.*1\.25\.4.*1\.32"), ("<html>", "down or failed"), ("{}", "failed")],
)
def test_a_server_that_is_too_old_or_is_not_weaviate_is_refused(tmp_path, reply, message):
    class Meta(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())

    with HTTPServer(("127.0.0.1", 0), Meta) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        options = {"use": "weaviate", "url": f"http://127.0.0.1:{server.server_port}", "grpc_url": free_url()}
        with pytest.raises(KbbenchError, match=message):
            Index.build(options).open("index", tmp_path)


def test_a_missing_key_is_reported_before_any_connection(tmp_path, monkeypatch):
    monkeypatch.delenv("NO_SUCH_KEY", raising=False)
    with pytest.raises(KbbenchError, match="NO_SUCH_KEY, which is not set"):
        Index.build({"use": "weaviate", "url": free_url(), "key_variable": "NO_SUCH_KEY"}).open("index", tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"url": "http://admin:hunter2@127.0.0.1:8080"},
        {"key_variable": "hunter2"},
        {"url": "127.0.0.1:8080"},
        {"url": "http://127.0.0.1:8080/v1"},
        {"url": "https://127.0.0.1", "launch": True},
    ],
)
def test_bad_options_are_refused_without_repeating_a_secret(options):
    with pytest.raises(ConfigError) as caught:
        Index.build({"use": "weaviate", **options})
    assert "hunter2" not in str(caught.value)


def test_only_what_changes_the_rows_calls_for_a_new_collection():
    def fingerprint(**options):
        return Index.build({"use": "weaviate", **options}).fingerprint()

    assert fingerprint() == fingerprint(timeout=5, key_variable="KEY")
    assert len({fingerprint(), fingerprint(language="german"), fingerprint(url="http://127.0.0.1:1")}) == 3
