"""Serves HTTP on a Unix socket, within fixed limits on connections and on a body's size."""

import socket
import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from runner import sockets
from runner.worker.gateway.client import Client
from runner.worker.gateway.formats.base import openai_error

BODY_LIMIT = 32 * 2**20
_MOST_CONNECTIONS = 128
_LARGE = 2 * 2**20
_MOST_LARGE = 8
_QUIET_SECONDS = 600


@dataclass(frozen=True)
class Incoming:
    method: str
    path: str
    query: str
    headers: dict[str, str]
    body: bytes


Handle = Callable[[Incoming, Client], None]


class Listener:
    def __init__(self, path: Path, handle: Handle) -> None:
        self.handle = handle
        self.large_places = threading.Semaphore(_MOST_LARGE)
        self._places = threading.Semaphore(_MOST_CONNECTIONS)
        self._connections: set[socket.socket] = set()
        self._socket = sockets.listen(path)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        for open_socket in (self._socket, *self._connections.copy()):
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while self._places.acquire():
                connection, _ = self._socket.accept()
                self._connections.add(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection: socket.socket) -> None:
        server: Any = self
        try:
            with suppress(OSError), connection:
                _Handler(connection, ("", 0), server)
        finally:
            self._connections.discard(connection)
            self._places.release()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = _QUIET_SECONDS
    server: Any

    def log_message(self, format: str, *args: Any) -> None:
        """The journal is the log."""

    def do_POST(self) -> None:
        # Bodies are held in the worker's memory, which the sandbox's limit does not cover.
        length = self.headers.get("content-length", "")
        is_small = length.isdecimal() and len(length) < 10 and int(length) <= _LARGE
        is_small &= "transfer-encoding" not in self.headers
        with nullcontext() if is_small else self.server.large_places:
            self._answer()

    do_GET = do_POST

    def _answer(self) -> None:
        client = Client(self.connection)
        body = self._read_body()
        if body is None:
            self.close_connection = True
            client.answer(413, openai_error(413, "Send a body of at most 32 MB, with its length."))
            return
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.handle(Incoming(self.command, path, query, headers, body), client)
        client.finish()

    def _read_body(self) -> bytes | None:
        try:
            if "chunked" in self.headers.get("transfer-encoding", ""):
                return self._read_chunks()
            length = int(self.headers.get("content-length", "0"))
        except ValueError:
            return None
        return self.rfile.read(length) if 0 <= length <= BODY_LIMIT else None

    def _read_chunks(self) -> bytes | None:
        body = bytearray()
        while length := int(self.rfile.readline(100).partition(b";")[0], 16):
            if not 0 < length <= BODY_LIMIT - len(body):
                return None
            body += self.rfile.read(length)
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)
