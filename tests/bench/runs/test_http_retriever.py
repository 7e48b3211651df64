import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kbbench import Experiment
from tests.support.endpoint import raw, stall, status, trickle
from tests.support.gold_sets import careful_oracle


@contextmanager
def retriever(script):
    """A loopback endpoint that gives the scripted replies first, and then right ones."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            seen.append(self.headers["Authorization"])
            reply = json.dumps({"passages": careful_oracle(request["query"], request["roles"])}).encode()
            (script.pop(0) if script else raw(reply))(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/search", seen
        finally:
            server.closing.set()
            server.shutdown()


def run(tiny_set, out, **external):
    return Experiment.load({"dataset": tiny_set, "variants": {"live": external}}).run(out).variants["live"]


def test_an_endpoint_is_one_more_variant_and_its_key_is_written_nowhere(tiny_set, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCH_KEY", "s3cr3t")
    with retriever([status(429, retry_after=0)]) as (url, seen):
        evaluation = run(tiny_set, tmp_path, url=url, key_variable="SEARCH_KEY")
    assert (evaluation.metrics["page_recall@5"], evaluation.metrics["failed_queries"]) == (1, 0)
    assert seen == ["Bearer s3cr3t"] * 8
    assert not any(b"s3cr3t" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("reply", "message"),
    [(raw(b"<html>"), "did not answer with JSON"), (status(500), "status 500"), (trickle, "ReadTimeout")],
)
def test_a_bad_reply_fails_only_its_own_query(tiny_set, tmp_path, reply, message):
    with retriever([reply]) as (url, _):
        evaluation = run(tiny_set, tmp_path, url=url, timeout=1)
    assert message in evaluation.outcomes[0].error
    assert evaluation.metrics["recall@5"] == pytest.approx(5 / 6)


def test_an_endpoint_that_stalls_is_given_up_on(tiny_set, tmp_path):
    with retriever([stall] * 7) as (url, seen):
        evaluation = run(tiny_set, tmp_path, url=url, timeout=0.1)
    assert evaluation.metrics["failed_queries"] == 7
    assert "was not asked" in evaluation.outcomes[-1].error
    assert len(seen) <= 5
