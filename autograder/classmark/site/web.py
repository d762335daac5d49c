"""HTTP on loopback, closed to the machine's other users and to web sites.

The page itself holds no data. Every request for data carries a secret in a header: unlike a
cookie, the browser never sends that to another port, and no other site can make it do so.
"""

import os
import re
import secrets
import sys
import traceback
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer

from msgspec import DecodeError, json

from classmark.errors import UserError
from classmark.gradebook.rubric import Conflict
from classmark.site.api import AnyRequest, Reply, Request

LARGEST_REQUEST = 256 * 1024

# Any port, so that an SSH tunnel works. Another name is a web site that points at this machine.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Site(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = os.name != "nt"  # on Windows it would let others take over the port

    def __init__(self, port: int, answer: Callable[[Request], Reply]) -> None:
        self.answer = answer
        self.token = secrets.token_urlsafe(32)
        own = files("classmark.site") / "static"
        shared = files("classmark.reports") / "static" / "base.css"
        self.assets = {file.name: file.read_bytes() for file in (*own.iterdir(), shared)}
        super().__init__(("127.0.0.1", port), _Handler)

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}/#token={self.token}"

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a closed tab is no news
            traceback.print_exc()


class _Handler(BaseHTTPRequestHandler):
    server: Site
    timeout = 30

    def do_GET(self) -> None:
        name = self.path.partition("?")[0].removeprefix("/") or "index.html"
        if not self._from_own_page():
            self._refuse(HTTPStatus.FORBIDDEN, "Use the address that `classmark review` printed.")
        elif name not in self.server.assets:
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
        else:
            self._send(HTTPStatus.OK, _MEDIA_TYPES[name.split(".")[-1]], self.server.assets[name])

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,9}", length) or int(length) > LARGEST_REQUEST:
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too much text to save.")
            return
        body = self.rfile.read(int(length))
        offered = self.headers.get("Authorization", "").removeprefix("Bearer ").encode()
        if self._from_own_page() and secrets.compare_digest(offered, self.server.token.encode()):
            self._answer(body)
        else:
            self._refuse(
                HTTPStatus.FORBIDDEN,
                "Open the whole address that `classmark review` printed. It is new at every start.",
            )

    def _answer(self, body: bytes) -> None:
        try:
            request: Request = json.decode(body, type=AnyRequest)
        except (DecodeError, UnicodeDecodeError) as error:
            self._refuse(HTTPStatus.BAD_REQUEST, f"The request makes no sense: {error}")
            return
        try:
            reply = json.encode(self.server.answer(request))
        except UserError as error:
            # An everyday answer, which the page explains; not a failure for the browser's console.
            reply = json.encode({"refused": str(error), "conflict": isinstance(error, Conflict)})
        except Exception:
            traceback.print_exc()
            self._refuse(HTTPStatus.INTERNAL_SERVER_ERROR, "classmark failed; see its terminal.")
            return
        self._send(HTTPStatus.OK, "application/json", reply)

    def _from_own_page(self) -> bool:
        host = self.headers.get("Host", "")
        origin = self.headers.get("Origin")
        return bool(_OWN_HOST.fullmatch(host)) and origin in (None, f"http://{host}")

    def _refuse(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "text/plain", message.encode())

    def _send(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is kept for what needs a person."""
