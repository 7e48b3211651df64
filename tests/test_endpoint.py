import logging
import time
import traceback

import pytest
from pydantic import ValidationError

from kbbench.endpoint import OUTAGE_CALLS, Endpoint, EndpointError
from kbbench.errors import KbbenchError
from tests.support.endpoint import hang_up, raw, says, serve, stall, status, trickle, word_vector

KEY = "fictional-key-0123456789"
FAULTS = {
    "stalls": (stall, "no whole reply came within 0.5 s"),
    "trickles": (trickle, "no whole reply came within 0.5 s"),
    "hangs up": (hang_up, "cut off"),
    "runs out of tokens": (says("The fee is 1", "length"), "cut off"),
    "is rate limited": (status(429, retry_after=0.01), "HTTP 429"),
    "breaks": (status(500), "HTTP 500"),
    "sends a web page": (raw(b"<html>Sign in</html>"), "not in the form asked for"),
    "sends no text": (raw(b"\xff\xfe\x00"), "not in the form asked for"),
    "sends no choice": (raw({"choices": []}), "not in the form asked for"),
    "sends null": (says(None), "empty"),
}


@pytest.fixture
def server(empty_cache):
    with serve() as server:
        yield server


def test_a_reply_is_asked_for_once(server):
    assert [server.endpoint().chat("Hello") for _ in range(2)] == ["A scripted reply."] * 2
    assert server.prompts == ["Hello"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(server, fault):
    server.script(FAULTS[fault][0])
    assert server.endpoint(timeout=0.5).chat("Hello") == "A scripted reply."


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_is_named_and_not_cached(server, fault):
    step, cause = FAULTS[fault]
    server.script(step)
    with pytest.raises(EndpointError, match=cause):
        server.endpoint(timeout=0.5, retries=0).chat("Hello")
    assert server.endpoint().chat("Hello") == "A scripted reply."


def test_retry_after_is_honoured(server, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.script(status(429, retry_after=17))
    server.endpoint().chat("Hello")
    assert max(waits) == pytest.approx(17, abs=2)


def test_a_wait_of_an_hour_is_refused_at_once(server):
    server.script(status(429, retry_after=3600))
    with pytest.raises(EndpointError, match="HTTP 429"):
        server.endpoint().chat("Hello")
    assert len(server.requests) == 1


def test_an_endpoint_that_stays_down_is_left_alone(server):
    server.chat = lambda prompt: status(503)
    for number in range(10):
        with pytest.raises(EndpointError):
            server.endpoint(retries=0).chat(f"Question {number}")
    assert len(server.requests) == OUTAGE_CALLS


def test_a_reply_that_the_caller_cannot_read_is_asked_for_again(server):
    server.script("seven", "<think>Digits, then.</think> 7")
    assert server.endpoint().chat_as(int, "A number") == 7


def test_the_key_is_sent_and_reaches_no_error_log_or_cache(server, empty_cache, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("TEST_KEY", KEY + "\n")
    endpoint = server.endpoint(key_variable="TEST_KEY")
    server.script(status(401, f"Wrong key {KEY}"), f"You sent {KEY}")
    with pytest.raises(EndpointError, match="Check key_variable") as failure:
        endpoint.chat("Hello")
    assert endpoint.chat("Hello") == "You sent ***"
    assert server.requests[0]["authorization"] == f"Bearer {KEY}"
    assert KEY not in "".join(traceback.format_exception(failure.value)) + caplog.text + endpoint.model_dump_json()
    assert not any(KEY.encode() in path.read_bytes() for path in empty_cache.iterdir())


def test_another_services_key_is_not_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.endpoint().chat("Hello")
    assert KEY not in server.requests[0]["authorization"]


def test_a_missing_key_is_named(server):
    with pytest.raises(KbbenchError, match="UNSET_TEST_KEY, which is not set"):
        server.endpoint(key_variable="UNSET_TEST_KEY").chat("Hello")


@pytest.mark.parametrize(
    "options",
    [{"key_variable": KEY}, {"url": f"https://me:{KEY}@llm.example/v1"}, {"url": f"https://llm.example/v1?key={KEY}"}],
)
def test_a_key_written_into_the_configuration_is_refused_without_being_shown(options):
    with pytest.raises(ValidationError) as failure:
        Endpoint(**{"url": "https://llm.example/v1", "model": "m", **options})
    assert KEY not in str(failure.value)


def test_vectors_come_back_in_the_order_of_their_texts(server):
    texts = [f"text {number}" for number in range(70)]
    assert server.endpoint().embed(texts) == [word_vector(text) for text in texts]
    assert [len(request["input"]) for request in server.requests] == [32, 32, 6]


@pytest.mark.parametrize("vectors", [[[1.0]], [[1.0], [1.0, 2.0]], [[1.0], [float("nan")]], [[1.0], [0.0]]])
def test_wrong_vectors_are_refused(server, vectors):
    server.script(raw({"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]}))
    with pytest.raises(EndpointError):
        server.endpoint(retries=0).embed(["one", "two"])
