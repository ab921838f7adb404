"""The agent's end of one connection. It may hang up at any time, and the exchange goes on."""

import json
import select
import socket
from http import HTTPStatus

from audit.transcripts.loose import Record


class Client:
    def __init__(self, connection: socket.socket) -> None:
        self.streaming = False
        self._connection = connection
        self._lost = False

    @property
    def gone(self) -> bool:
        if self._lost or self._connection.fileno() < 0:
            return True
        poll = select.poll()
        poll.register(self._connection, select.POLLRDHUP)
        return bool(poll.poll(0))

    def answer(self, status: int, body: bytes | Record) -> None:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        head = _head(status, "application/json", f"content-length: {len(data)}")
        self._send(head + data)

    def stream(self, event: bytes) -> None:
        head = b""
        if not self.streaming:
            head = _head(200, "text/event-stream", "transfer-encoding: chunked")
            self.streaming = True
        self._send(b"%s%x\r\n%s\r\n" % (head, len(event), event))

    def finish(self) -> None:
        if self.streaming:
            self.stream(b"")
            self.streaming = False

    def _send(self, data: bytes) -> None:
        try:
            if not self._lost:
                self._connection.sendall(data)
        except OSError:
            self._lost = True


def _head(status: int, kind: str, framing: str) -> bytes:
    phrase = next((known.phrase for known in HTTPStatus if known == status), "Error")
    return f"HTTP/1.1 {status} {phrase}\r\ncontent-type: {kind}\r\n{framing}\r\n\r\n".encode()
