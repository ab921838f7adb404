"""The JSON in a file, read piece by piece: as lines, or as the parts of one large value."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

import zstandard

from audit.transcripts.loose import DECODER
from tasks.errors import BadInput

MAX_RECORD = 256 * 2**20
MAX_TEXT = 8 * 2**30
MAX_DEPTH = 100
CUT = "The file ends in the middle of a record."

_BLOCK = 2**16
_SPACE = re.compile(r"\s*")
_BROKEN_STREAM = (EOFError, zlib.error, gzip.BadGzipFile, zstandard.ZstdError)


class Source:
    """Damage does not raise: what came before it is kept, and `gaps` says what was lost."""

    def __init__(self, path: Path, gaps: list[str]) -> None:
        self.path = path
        self.gaps = gaps

    def lines(self) -> Iterator[tuple[int, Any]]:
        """Each line's number and value."""
        damaged = 0
        for number, line in enumerate(self._text_lines(), start=1):
            if not line.strip():
                continue
            try:
                value = DECODER.decode(line.lstrip("\ufeff"))
                may_be_deep = line.count("[") + line.count("{") > MAX_DEPTH
                yield number, _shallow(value) if may_be_deep else value
            except (ValueError, RecursionError):
                if line.endswith("\n"):
                    damaged += 1
                else:
                    self.gaps.append(CUT)
        if damaged:
            self.gaps.append(f"Lines that could not be read as JSON: {damaged:,}.")

    def parts(self) -> Iterator[tuple[str, Any]]:
        return _parts(self._blocks(), self.path.name, self.gaps)

    def _text_lines(self) -> Iterator[str]:
        pending: list[str] = []
        for block in self._blocks():
            *ended, rest = block.split("\n")
            for end in ended:
                yield "".join(pending) + end + "\n"
                pending = []
            pending.append(rest)
            if len(pending) * _BLOCK > MAX_RECORD and sum(map(len, pending)) > MAX_RECORD:
                raise _too_large(self.path)
        yield "".join(pending)

    def _blocks(self) -> Iterator[str]:
        with _unpacked(self.path) as stream:
            yield from text_blocks(stream, self.path, self.gaps)


def text_blocks(
    stream: io.BufferedIOBase, name: object, gaps: list[str], limit: int = MAX_TEXT
) -> Iterator[str]:
    """UTF-8, or UTF-16 with its mark, as PowerShell redirects output."""
    size = 0
    try:
        block = stream.read(2)
        wide = block in (b"\xff\xfe", b"\xfe\xff")
        decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")("replace")
        while block:
            size += len(block)
            if size > limit:
                raise BadInput(f"{name} holds more than {limit:,} bytes. Split the file.")
            yield decoder.decode(block)
            block = stream.read1(_BLOCK)
    except _BROKEN_STREAM:
        gaps.append("The compressed data is cut or damaged.")


def _parts(blocks: Iterator[str], name: object, gaps: list[str]) -> Iterator[tuple[str, Any]]:
    """The members of an object, as (key, value). A list gives one pair for each of its elements.

    The elements of a list at the top have the empty key.
    """
    scanner = _Scanner(blocks, name)
    try:
        if scanner.peek() == "[":
            yield from (("", element) for element in scanner.elements())
        else:
            yield from scanner.members()
    except (ValueError, RecursionError):
        gaps.append(f"{name} is cut or damaged. What came before the damage was read.")
    else:
        if scanner.peek():
            gaps.append(f"{name} goes on after its JSON value. The rest was not read.")


def json_value(blocks: Iterator[str], name: object, gaps: list[str]) -> Any:
    try:
        return _Scanner(blocks, name).value()
    except (ValueError, RecursionError):
        gaps.append(f"{name} is cut or damaged, and was not read.")
        return None


class _Scanner:
    """ijson would do this, but refuses the NaN that Python programs write into their logs."""

    def __init__(self, blocks: Iterator[str], name: object) -> None:
        self._blocks = blocks
        self._name = name
        self._text = ""
        self._at = 0

    def members(self) -> Iterator[tuple[str, Any]]:
        for _ in self._between("{", "}"):
            key = str(self.value())
            self._take(":")
            if self.peek() == "[":
                yield from ((key, element) for element in self.elements())
            else:
                yield key, self.value()

    def elements(self) -> Iterator[Any]:
        for _ in self._between("[", "]"):
            yield self.value()

    def peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._at = space.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _between(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._take(",")
                yield
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self.peek() != mark:
            raise ValueError(f"expected {mark}")
        self._at += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except ValueError:
                if self._read_more():
                    continue
                raise
            # A number that ends near the end of the block may go on in the next.
            if end + 2 < len(self._text) or not self._read_more():
                self._at = end
                return _shallow(value)

    def _read_more(self) -> bool:
        """Double what is held, so that a large value is parsed only a few times."""
        held = len(self._text) - self._at
        if held > MAX_RECORD:
            raise _too_large(self._name)
        more, size = [], 0
        for block in self._blocks:
            more.append(block)
            size += len(block)
            if size > held:
                break
        if size:
            self._text, self._at = self._text[self._at :] + "".join(more), 0
        return size > 0


def _shallow(value: Any) -> Any:
    """The value itself, if it nests no deeper than the limit."""
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return value
    raise ValueError("nested too deeply")


def _too_large(name: object) -> BadInput:
    return BadInput(f"{name} has a record of more than {MAX_RECORD >> 20} MiB. Remove that record.")


@contextmanager
def _unpacked(path: Path) -> Iterator[io.BufferedIOBase]:
    with path.open("rb") as file:
        magic = file.peek(4)[:4]
        if magic.startswith(b"\x1f\x8b"):
            yield gzip.GzipFile(fileobj=file)
        elif magic == b"\x28\xb5\x2f\xfd":
            yield unzstd(file)
        else:
            yield file


def unzstd(packed: IO[bytes]) -> io.BufferedIOBase:
    reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
    return cast(io.BufferedIOBase, reader)
