"""The line between the scheduler and a host: JSON messages, each of which a stream may follow."""

import io
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

GREETING = b"assay host\n"
_LENGTH = struct.Struct(">I")
_PIECE = 2**20
_LARGEST = 2**30


class LinkLost(Exception):
    pass


class Wire:
    """Everything travels in pieces, each after its length. An empty piece ends a stream."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer = reader, writer

    def send(self, message: dict[str, Any]) -> None:
        self.send_piece(json.dumps(message).encode())

    def receive(self) -> dict[str, Any]:
        message: dict[str, Any] = json.loads(self.receive_piece())
        return message

    @contextmanager
    def sending(self) -> Iterator[IO[bytes]]:
        with io.BufferedWriter(_Outgoing(self), _PIECE) as stream:
            yield stream
        self.send_piece(b"")

    @contextmanager
    def receiving(self) -> Iterator[IO[bytes]]:
        """What is left unread is skipped, so that the next message is found."""
        stream = io.BufferedReader(_Incoming(self), _PIECE)
        try:
            yield stream
        finally:
            while stream.read(_PIECE):
                pass

    def send_piece(self, piece: bytes) -> None:
        try:
            self._writer.write(_LENGTH.pack(len(piece)) + piece)
            self._writer.flush()
        except (OSError, ValueError):
            raise LinkLost from None

    def receive_piece(self) -> bytes:
        (length,) = _LENGTH.unpack(self._exactly(_LENGTH.size))
        return self._exactly(length)

    def _exactly(self, length: int) -> bytes:
        data = self._reader.read(length) if length <= _LARGEST else b""
        if len(data) < length:
            raise LinkLost
        return data


class _Outgoing(io.RawIOBase):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if len(data):
            self._wire.send_piece(bytes(data))
        return len(data)


class _Incoming(io.RawIOBase):
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._rest = memoryview(b"")
        self._ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._rest and not self._ended:
            self._rest = memoryview(self._wire.receive_piece())
            self._ended = not self._rest
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count
