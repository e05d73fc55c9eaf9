"""Small HTTP servers on the loopback address, each on a thread of the test's process."""

import contextlib
import hashlib
import http.client
import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]  # with names in lower case
    body: bytes


@dataclass
class Reply:
    status: int = 200
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    reason: str | None = None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, *_: object) -> None:
        """A client that is killed, or has read enough, hangs up."""


@contextlib.contextmanager
def serving(answer: Callable[[Request], Reply]) -> Iterator[str]:
    """Gives the server's URL. If `answer` raises, the connection is cut."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def respond(self) -> None:
            body = self.rfile.read(n_bytes := int(self.headers.get("Content-Length", 0)))
            if len(body) < n_bytes:
                raise ConnectionError
            headers = {name.lower(): value for name, value in self.headers.items()}
            reply = answer(Request(self.command, self.path, headers, body))
            self.send_response_only(reply.status, reply.reason)
            for name, value in {"content-length": str(len(reply.body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else reply.body)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = respond  # noqa: N815

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def file_reply(request: Request, content: bytes, *, has_ranges: bool = True, has_etag: bool = True) -> Reply:
    headers = {"etag": f'"{hashlib.sha1(content).hexdigest()}"'} if has_etag else {}
    if not has_ranges or not (wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("range", ""))):
        return Reply(200, content, headers)
    start, part = int(wanted[1]), content[int(wanted[1]) : int(wanted[2]) + 1]
    return Reply(206, part, {**headers, "content-range": f"bytes {start}-{start + len(part) - 1}/{len(content)}"})


class Proxy:
    """Stands before the S3 server, so that a test can watch its traffic, and act at an exact point of a run."""

    def __init__(self, port: int) -> None:
        self._port = port
        self.reset()

    def reset(self) -> None:
        self.log: list[tuple[Request, int]] = []  # with the size of the reply
        self.before: Callable[[Request], Reply | None] = lambda _: None  # may answer in the server's place

    def on(self, method: str, pattern: str, action: Callable[[Request], object], *, after: int = 0) -> list[Request]:
        """Acts once, before a request that matches, when `after` others have. Gives the requests that matched."""
        matched: list[Request] = []
        lock = threading.Lock()

        def before(request: Request) -> None:
            if request.method == method and re.search(pattern, request.path):
                with lock:
                    matched.append(request)
                    is_due = len(matched) == after + 1
                if is_due:
                    action(request)

        self.before = before
        return matched

    def forward(self, request: Request) -> Reply:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request(request.method, request.path, request.body or None, request.headers)
            response = connection.getresponse()
            headers = {name.lower(): value for name, value in response.getheaders()}
            headers.pop("transfer-encoding", None)
            return Reply(response.status, response.read(), headers)

    def answer(self, request: Request) -> Reply:
        reply = self.before(request) or self.forward(request)
        self.log.append((Request(request.method, request.path, request.headers, b""), len(reply.body)))
        return reply
