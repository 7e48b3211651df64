"""A real web server on loopback, whose pages a test sets and whose requests it reads."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from tests.support.loopback import Handler, Loopback


def page(text, *links, head=""):
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    return f"<html><head>{head}</head><body><main><p>{text}</p></main><nav>{anchors}</nav></body></html>"


def moved(target, status=301):
    return status, {"Location": target}, ""


class Site(Loopback):
    """`pages` maps a path to HTML, to (status, headers, body), or to a function of the request that gives either.

    The path `*` answers all others. A body may be an iterator of bytes. HTML is served with an ETag.
    """

    def __init__(self, pages):
        super().__init__(_Handler)
        self.pages, self.log = pages, []

    @property
    def paths(self):
        return [path for path, _ in self.log]


class _Handler(Handler):
    def do_GET(self):
        reply = self.server.pages.get(self.path) or self.server.pages.get("*") or (404, {}, "")
        reply = reply(self) if isinstance(reply, Callable) else reply
        if isinstance(reply, str):
            tag = f'"{hashlib.sha256(reply.encode()).hexdigest()}"'
            reply = (304, {}, "") if self.headers["If-None-Match"] == tag else (200, {"ETag": tag}, reply)
        status, headers, body = reply
        body = body.encode() if isinstance(body, str) else body
        self.server.log.append((self.path, status))
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": "text/html", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)


def serve_site(pages):
    return Site(pages)
