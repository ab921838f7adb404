"""Opens a file by what it holds, whatever its name, and hands all that is in it to a receiver."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Protocol

from curation.scan import archives, large, text
from curation.scan.blobs import MAX_NESTING, Blob, OverLimit
from curation.scan.gathering import Gatherer
from curation.scan.sheets import Place, Sheet, Sieve, sheets_in
from curation.scan.unpickle import Rebuilder

MAX_PICKLE = 96 * 2**20
MAX_OBJECTS = 3_000_000
MAX_JSON = 16 * 2**20
_MEDIA = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF|II\*\0|MM\0\*|OggS|fLaC|ID3|....ftyp", re.S)
_GIT_INDEXES = (b"\xfftOc", b"RIDX", b"DIRC", b"CGPH", b"BITM", b"MIDX")
_PICKLE = re.compile(rb"\x80[\x02-\x05]|\([dl]p\d+\n|c[\w.]+\n\w+\n[pq(]|[\]}]q[\0\1]")


class Receiver(Sieve, Protocol):
    wants_lines: bool

    def on_file(self, blob: Blob) -> None: ...

    def on_sheet(self, place: Place, sheet: Sheet) -> None: ...

    def on_text(self, place: Place, content: str, is_table: bool) -> None: ...

    def on_bytes(self, place: Place, stream: IO[bytes]) -> None: ...

    def on_skip(self, place: Place, why: str) -> None: ...


def read_file(path: Path, place: Place, receiver: Receiver) -> None:
    try:
        with path.open("rb") as file:
            _Reader(receiver).read(Blob.open(place, path, file, path.stat().st_size))
    except OverLimit as limit:
        receiver.on_skip(place, str(limit))
    except OSError as error:
        receiver.on_skip(place, f"It cannot be read: {error.strerror}.")


class _Reader:
    def __init__(self, receiver: Receiver) -> None:
        self._to = receiver

    def read(self, blob: Blob) -> None:
        if blob.depth > MAX_NESTING:
            self._to.on_skip(blob.place, f"It lies inside over {MAX_NESTING} archives.")
            return
        self._to.on_file(blob)
        try:
            self._by_content(blob)
        except OverLimit:
            raise
        except Exception as error:  # A damaged file can make its format's library raise anything.
            cause = str(error).partition("\n")[0][:120] or type(error).__name__
            self._to.on_skip(blob.place, f"It could not be read to its end: {cause}.")
            if blob.is_whole or blob.path:
                self._to.on_bytes(blob.place, blob.stream())

    def _by_content(self, blob: Blob) -> None:
        head, to = blob.head, self._to
        if head.startswith(_GIT_INDEXES):
            return
        if _MEDIA.match(head):
            to.on_skip(blob.place, "Pictures and sound are compared as files, and not decoded.")
        elif head.startswith(b"PK\x03\x04"):
            with blob.seekable() as file, zipfile.ZipFile(file) as archive:
                self._zip(blob, archive)
        elif (inside := archives.members(blob)) is not None:
            for member in inside:
                self.read(member)
        elif head.startswith(b"\x93NUMPY"):
            into, stream = Gatherer(to), blob.stream()
            if large.read_npy(stream, blob.label or "the array", into, to):
                self._gathered(blob, into)
            else:
                self._pickle(blob, stream)
        elif head.startswith(b"PAR1"):
            into = Gatherer(to)
            with blob.seekable() as file:
                large.read_parquet(file, into, to)
            self._gathered(blob, into)
        elif head.startswith(b"SQLite format 3"):
            with blob.on_disk() as path:
                for into in large.read_sqlite(path, to):
                    self._gathered(blob, into)
        elif _PICKLE.match(head):
            self._pickle(blob, blob.stream())
        elif head.startswith(b"version https://git-lfs"):
            to.on_skip(blob.place, "It is a Git LFS pointer, and its content is not here.")
        elif (content := text.as_text(head)) is None:
            to.on_bytes(blob.place, blob.stream())
            to.on_skip(blob.place, "Its format is unknown. Only its raw bytes were searched.")
        elif blob.is_whole:
            self._text(blob.place, content)
            for data in text.embedded(content) if blob.place.via != "package" else ():
                self.read(blob.member(blob.place, io.BytesIO(data)))
        else:
            self._long_text(blob, content)

    def _emit(self, place: Place, sheets: Iterable[Sheet]) -> int:
        """Returns the number of rows in the longest."""
        longest = 0
        for sheet in sheets:
            longest = max(longest, len(sheet))
            self._to.on_sheet(place, sheet)
        return longest

    def _gathered(self, blob: Blob, gathered: Gatherer) -> None:
        self._emit(blob.place, gathered.sheets())
        if gathered.is_full:
            self._to.on_skip(blob.place, f"Only its first {gathered.total:,} rows were compared.")

    def _zip(self, blob: Blob, archive: zipfile.ZipFile) -> None:
        names = archive.namelist()
        if any(name.endswith("/data.pkl") for name in names) and any(
            name.endswith("/version") for name in names
        ):
            rebuilder = Rebuilder(MAX_PICKLE, MAX_OBJECTS)
            self._rebuilt(blob, rebuilder.read_torch(archive), rebuilder)
        elif "xl/workbook.xml" in names:
            parts = {}
            for member in archives.of_zip(blob, archive, is_archive=False):
                if member.label.startswith(("xl/worksheets/", "xl/sharedStrings")):
                    parts[member.label] = member.head.decode(errors="replace")
                    if not member.is_whole:
                        self._to.on_skip(blob.place, "Only the start of a long sheet was read.")
            self._emit(blob.place, text.sheets_in_workbook(parts, self._to.known_names))
        else:
            is_archive = not all(name.endswith(".npy") for name in names)
            for member in archives.of_zip(blob, archive, is_archive):
                self.read(member)

    def _pickle(self, blob: Blob, stream: IO[bytes]) -> None:
        data = stream.read(MAX_PICKLE // 2 + 1)
        if len(data) > MAX_PICKLE // 2:
            self._to.on_bytes(blob.place, io.BytesIO(data))
            self._to.on_bytes(blob.place, stream)
            self._to.on_skip(blob.place, "It is a large pickle. Only its raw bytes were searched.")
            return
        source, rebuilder = io.BytesIO(data), Rebuilder(MAX_PICKLE, MAX_OBJECTS)
        while True:  # Some programs dump several objects into one file.
            self._rebuilt(blob, rebuilder.read(source), rebuilder)
            if not _PICKLE.match(data, source.tell()):
                break

    def _rebuilt(self, blob: Blob, value: object, rebuilder: Rebuilder) -> None:
        self._emit(blob.place, sheets_in(value))
        if isinstance(value, str):
            self._text(blob.place, value)
        if rebuilder.left_out:
            self._to.on_skip(blob.place, "Its largest arrays were not read.")

    def _text(self, place: Place, content: str) -> None:
        value = text.parse_json(content)
        if cells := text.notebook_texts(value):
            for name, cell in cells:
                self._text(place.inside(name, "notebook"), cell)
            return
        if value is None:
            sheets = text.sheets_in_text(content, self._to.known_names, self._to.wants_lines)
        else:
            sheets = sheets_in(value)
        rows = self._emit(place, sheets)
        self._to.on_text(place, content, is_table=rows > 200 and rows > 0.9 * content.count("\n"))

    def _long_text(self, blob: Blob, start: str) -> None:
        to, lines = self._to, start.split("\n")[:-1][:200]
        into, is_json = Gatherer(to), start.lstrip()[:1] in ("{", "[")
        separator = (
            text.separator_of(lines) if len(lines) >= 3 and b"\0" not in blob.head[:99] else None
        )
        if is_json and isinstance(text.parse_json(lines[0] if lines else ""), dict):
            self._text(blob.place, start)
            large.read_json_lines(blob.stream(), into, to)
        elif separator and not is_json:
            self._text(blob.place, start[: len(start) // 4].rpartition("\n")[0])
            large.read_delimited(blob.stream(), lines, separator, into, to)
        else:
            stream = blob.stream()
            data = stream.read(MAX_JSON)
            self._text(blob.place, text.as_text(data) or start)
            if len(data) == MAX_JSON:
                to.on_bytes(blob.place, stream)
                to.on_skip(blob.place, "Past its first 16 MB, only its raw bytes were searched.")
        self._gathered(blob, into)
