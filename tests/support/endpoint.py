"""A scripted OpenAI-compatible server on loopback, for chat and embeddings.

with serve(lambda prompt: "A reply.") as server:
    server.script(status(429, retry_after=0.01), raw(b"<html>"))  # the next two requests go wrong
    assert server.endpoint().chat("A prompt") == "A reply."
    assert len(server.requests) == 3

`server.options()` is the same endpoint as a mapping, for a pipeline or an experiment.
"""

import json
import re
import zlib
from collections import deque
from contextlib import suppress

from kbbench.endpoint import Endpoint
from tests.support.loopback import Handler, Loopback

DIMENSIONS = 64


def word_vector(text):
    """Hashed word counts, so that texts which share words lie close. It is not normalised, and never zero."""
    vector = [0.01] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


def raw(body, code=200, headers=None):
    """A step that sends these bytes, or this value as JSON."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()

    def step(handler):
        handler.send_response(code)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(data)

    return step


def says(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return raw({"object": "chat.completion", "choices": [{"message": message, "finish_reason": finish_reason}]})


def status(code, message="It went wrong.", retry_after=None):
    return raw({"error": {"message": message}}, code, {} if retry_after is None else {"Retry-After": retry_after})


def stall(handler):
    """A step that never replies."""
    handler.server.closing.wait()


def trickle(handler):
    """A step that sends white space for ever."""
    raw(b"", headers={"Content-Length": 10**9})(handler)
    while not handler.server.closing.wait(0.02):
        handler.wfile.write(b" ")


def hang_up(handler):
    """A step that closes the connection in the middle of its reply."""
    raw(b'{"choices": [', headers={"Content-Length": 1000})(handler)


class Server(Loopback):
    """`chat` maps a prompt to a reply or a step, and `embed` a text to its vector. Scripted steps come first."""

    def __init__(self, chat, embed):
        super().__init__(_Handler)
        self.chat, self.embed = chat, embed
        self.url += "/v1"
        self.requests = []  # Each is the request's JSON, with "path" and "authorization" added.
        self.steps = deque()

    def script(self, *steps):
        self.steps.extend(says(step) if isinstance(step, str) else step for step in steps)

    def options(self, **options):
        return {"url": self.url, "model": "scripted", **options}

    def endpoint(self, **options):
        return Endpoint(**self.options(**options))

    @property
    def prompts(self):
        return [_prompt(request) for request in self.requests if "messages" in request]

    def step_for(self, request):
        with suppress(IndexError):
            return self.steps.popleft()
        if request["path"] == "/v1/chat/completions":
            reply = self.chat(_prompt(request))
            return says(reply) if isinstance(reply, str) else reply
        if request["path"] == "/v1/embeddings":
            rows = [{"index": index, "embedding": self.embed(text)} for index, text in enumerate(request["input"])]
            # The format promises indexes, not order.
            return raw({"object": "list", "data": rows[::-1]})
        return status(404)


class _Handler(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request |= {"path": self.path, "authorization": self.headers["Authorization"]}
        self.server.requests.append(request)
        with suppress(ConnectionError):
            self.server.step_for(request)(self)


def _prompt(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def serve(chat=lambda prompt: "A scripted reply.", embed=word_vector):
    return Server(chat, embed)
