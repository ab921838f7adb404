"""A file's bytes, wherever they lie, within limits that an archive bomb cannot pass."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from curation.scan.sheets import Place
from tasks.units import show_size

WHOLE = 4 * 2**20
"""A file up to this size is read whole. A larger one is streamed."""
MAX_NESTING = 8
MAX_MEMBERS = 500_000
MAX_SPOOLED = 2 * 2**30
_UNPACKED_ALWAYS = 256 * 2**20
_UNPACKED_PER_BYTE = 50


class OverLimit(Exception):
    """Ends the inspection of the outermost file."""


class Allowance:
    """What one file on disk may unpack to, with all that is nested in it."""

    def __init__(self, size: int) -> None:
        self._limit = _UNPACKED_ALWAYS + _UNPACKED_PER_BYTE * size
        self._bytes = self._members = 0

    def spend(self, count: int) -> None:
        self._bytes += count
        if self._bytes > self._limit:
            raise OverLimit(f"It unpacks to over {show_size(self._limit)}. The rest was not read.")

    def enter(self) -> None:
        self._members += 1
        if self._members > MAX_MEMBERS:
            raise OverLimit(f"It holds over {MAX_MEMBERS:,} files. The rest were not read.")


@dataclass
class Blob:
    place: Place
    head: bytes
    """The whole content, or its first WHOLE + 1 bytes."""
    rest: IO[bytes]
    allowance: Allowance
    depth: int = 0
    path: Path | None = None
    label: str = ""
    """An array's name in its .npz file."""

    @classmethod
    def open(cls, place: Place, path: Path, file: IO[bytes], size: int) -> "Blob":
        return cls(place, file.read(min(size, WHOLE) + 1), file, Allowance(size), path=path)

    def member(self, place: Place, stream: Any) -> "Blob":
        self.allowance.enter()
        metered = io.BufferedReader(_Joined(b"", stream, self.allowance))
        head = metered.read(2**16)
        if len(head) == 2**16:
            head += metered.read(WHOLE + 1 - len(head))
        return Blob(place, head, metered, self.allowance, self.depth + 1)

    @property
    def is_whole(self) -> bool:
        return len(self.head) <= WHOLE

    def stream(self) -> IO[bytes]:
        """The content from its start. Unless it is whole or on disk, that works only once."""
        if self.is_whole:
            return io.BytesIO(self.head)
        if self.path:
            self.rest.seek(0)
            return self.rest
        return io.BufferedReader(_Joined(self.head, self.rest, None), 2**20)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        if self.is_whole or self.path:
            yield self.stream()
        else:
            with self.on_disk() as path, path.open("rb") as file:
                yield file

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        if self.path:
            yield self.path
            return
        with tempfile.NamedTemporaryFile(prefix="assay-") as copy:
            room = min(MAX_SPOOLED, shutil.disk_usage(copy.name).free // 2)
            stream = self.stream()
            while block := stream.read(2**20):
                if copy.tell() > room:
                    raise ValueError(f"it is packed, and over {show_size(room)}")
                copy.write(block)
            copy.flush()
            yield Path(copy.name)


class _Joined(io.RawIOBase):
    def __init__(self, head: bytes, rest: Any, allowance: Allowance | None) -> None:
        self._head, self._rest, self._allowance = memoryview(head), rest, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head[: len(buffer)] or self._rest.read(len(buffer))
        self._head = self._head[len(buffer) :]
        if self._allowance:
            self._allowance.spend(len(data))
        buffer[: len(data)] = data
        return len(data)
