"""Inspect's `.eval` log: a ZIP archive with one file for each sample."""

import copy
import io
import zipfile
from pathlib import Path
from typing import cast

from audit.transcripts import inspect_json, loose
from audit.transcripts.source import MAX_TEXT, json_value, text_blocks, unzstd
from audit.transcripts.transcript import Transcript
from tasks.errors import BadInput

FORMAT = "inspect-eval"

_ZSTD = 93


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def read(transcript: Transcript) -> None:
    try:
        with zipfile.ZipFile(transcript.path) as archive:
            _read_archive(archive, transcript)
    except (zipfile.BadZipFile, OSError, RuntimeError, ValueError) as error:
        raise BadInput(
            f"{transcript.path} is a ZIP archive that cannot be read: {error}. Copy it again."
        ) from None


def _read_archive(archive: zipfile.ZipFile, transcript: Transcript) -> None:
    # A sample that was written again has two entries, and the later one holds.
    entries = {entry.filename: entry for entry in archive.infolist()}
    if not entries.keys() & {"header.json", "_journal/start.json"}:
        raise BadInput(f"{transcript.path} is a ZIP archive but no Inspect log. Unpack it first.")
    if sum(entry.file_size for entry in entries.values()) > MAX_TEXT:
        raise BadInput(f"{transcript.path} holds more than {MAX_TEXT >> 30} GiB. Split the log.")
    if "header.json" not in entries:
        transcript.gaps.append(inspect_json.UNFINISHED)
    for name, entry in entries.items():
        if name.startswith("samples/") and name.endswith(".json"):
            with _open(archive, entry) as stream:
                blocks = text_blocks(stream, name, transcript.gaps, entry.file_size)
                sample = json_value(blocks, name, transcript.gaps)
            inspect_json.read_sample(loose.record(sample), transcript)


def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> io.BufferedIOBase:
    """Before Python 3.14 `zipfile` lacks zstd, so it is asked for the entry's bytes as stored."""
    if entry.compress_type != _ZSTD:
        return cast(io.BufferedIOBase, archive.open(entry))
    stored = copy.copy(entry)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, entry.compress_size
    del stored.CRC
    return unzstd(archive.open(stored))
