from contextlib import contextmanager

import pytest

from kbbench import Experiment
from kbbench.errors import ConfigError
from tests.support.endpoint import raw, serve, stall, status, trickle
from tests.support.gold_sets import careful_oracle


@contextmanager
def retriever(script):
    """A loopback endpoint that gives the scripted replies first, and then right ones."""

    def right(handler):
        request = server.requests[-1]
        raw({"passages": careful_oracle(request["query"], request["roles"])})(handler)

    with serve() as server:
        server.script(*script, *[right] * 10)
        yield f"{server.url}/search", server.requests


def run(tiny_set, out, **external):
    return Experiment.load({"dataset": tiny_set, "variants": {"live": external}}).run(out).variants["live"]


def test_an_endpoint_is_one_more_variant_and_its_key_is_written_nowhere(tiny_set, tmp_path, monkeypatch):
    monkeypatch.setenv("SEARCH_KEY", "s3cr3t")
    with retriever([status(429, retry_after=0)]) as (url, seen):
        evaluation = run(tiny_set, tmp_path, url=url, key_variable="SEARCH_KEY")
    assert (evaluation.metrics["page_recall@5"], evaluation.metrics["failed_queries"]) == (1, 0)
    assert [request["authorization"] for request in seen] == ["Bearer s3cr3t"] * 8
    assert not any(b"s3cr3t" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("reply", "message"),
    [(raw(b"<html>"), "did not answer with JSON"), (status(500), "status 500"), (trickle, "Timeout")],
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


def test_a_key_in_place_of_its_variable_is_refused_and_not_repeated(tiny_set, tmp_path):
    with retriever([]) as (url, _), pytest.raises(ConfigError, match="not the key") as refusal:
        run(tiny_set, tmp_path, url=url, key_variable="sk-s3cr3t")
    assert "s3cr3t" not in str(refusal.value)
