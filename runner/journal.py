"""A run's append-only record: one JSON entry on each line, chained to the last by a hash.

A line is an `Entry` with one more key at its end, `hash`: the SHA-256 of the previous line's hash
followed by this line without that key.
"""

import hashlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from audit.events import Entry, Event
from tasks.errors import InfrastructureError

_SUFFIX = b',"hash":"%s"}\n'
_SUFFIX_LENGTH = len(_SUFFIX % (b"0" * 64))


class AlteredJournal(InfrastructureError):
    pass


@dataclass
class Position:
    """The end of a line, and that line's hash."""

    offset: int = 0
    hash: str = ""


def read(file: Path, position: Position | None = None) -> Iterator[Entry]:
    """The whole lines after `position`, which moves with them. A torn last line is left unread."""
    position = position or Position()
    if position.offset == 0 and not file.exists():
        return
    if not file.exists() or file.stat().st_size < position.offset:
        raise AlteredJournal(f"The journal {file} has lost lines. Restore it from a backup.")
    with file.open("rb") as lines:
        lines.seek(position.offset)
        for line in lines:
            if not line.endswith(b"\n"):
                return
            body = line[:-_SUFFIX_LENGTH] + b"}"
            digest = _chain(position.hash, body)
            if not line.endswith(_SUFFIX % digest.encode()):
                raise _altered(file, position.offset, "does not match its hash")
            try:
                entry = Entry.model_validate_json(body)
            except ValidationError:
                raise _altered(file, position.offset, "is no entry that this assay knows") from None
            position.offset += len(line)
            position.hash = digest
            yield entry


class Journal:
    """The writer. Only the worker that holds the run's lock opens one. Any thread may append."""

    def __init__(self, file: Path) -> None:
        self._position = Position()
        self._count = 0
        self.past: dict[type, Event] = {}
        """The last event of each class that the file held when it was opened."""
        for entry in read(file, self._position):
            self._count += 1
            self.past[type(entry.event)] = entry.event
        self._lock = threading.Lock()
        self._file = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        os.ftruncate(self._file, self._position.offset)

    def append(self, event: Event) -> None:
        with self._lock:
            body = _serialise(Entry(seq=self._count + 1, time=time.time(), event=event))
            digest = _chain(self._position.hash, body)
            line = body[:-1] + _SUFFIX % digest.encode()
            try:
                rest = memoryview(line)
                while rest:
                    rest = rest[os.write(self._file, rest) :]
            except OSError:
                os.ftruncate(self._file, self._position.offset)
                raise
            self._position = Position(self._position.offset + len(line), digest)
            self._count += 1

    def sync(self) -> None:
        os.fsync(self._file)

    def close(self) -> None:
        self.sync()
        os.close(self._file)


def _serialise(entry: Entry) -> bytes:
    try:
        return entry.model_dump_json().encode()
    except ValueError:
        return Entry.model_validate(_as_utf8(entry.model_dump())).model_dump_json().encode()


def _as_utf8(value: object) -> object:
    """Half a surrogate pair, which JSON from outside can hold, becomes a question mark."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_as_utf8(key): _as_utf8(inner) for key, inner in value.items()}
    return [_as_utf8(inner) for inner in value] if isinstance(value, list) else value


def _chain(previous: str, body: bytes) -> str:
    return hashlib.sha256(previous.encode() + body).hexdigest()


def _altered(file: Path, offset: int, fault: str) -> AlteredJournal:
    number = 1
    with file.open("rb") as lines:
        while lines.tell() < offset and lines.readline():
            number += 1
    return AlteredJournal(
        f"Line {number} of the journal {file} {fault}, so the journal was altered. "
        "Restore it from a backup."
    )
