"""Reads any supported transcript into one model of steps. The content tells the format."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Protocol

from audit.transcripts import (
    aide,
    atif,
    claude_log,
    claude_stream,
    codex_exec,
    codex_rollout,
    inspect_eval,
    inspect_json,
    journal,
    mini_swe_agent,
    openhands,
    openhands_sdk,
)
from audit.transcripts.journal import steps_from_journal
from audit.transcripts.loose import Record
from audit.transcripts.source import Source
from audit.transcripts.transcript import Transcript
from tasks.errors import BadInput

__all__ = ["Transcript", "read_transcript", "steps_from_journal"]


class RecordFormat(Protocol):
    """A run of records: one on each line, or all in one list."""

    FORMAT: str

    def recognises(self, record: Record) -> bool: ...

    def read(self, records: Iterable[Record], transcript: Transcript) -> None: ...


class DocumentFormat(Protocol):
    """One JSON value, in the parts that `Source.parts` gives."""

    FORMAT: str

    def recognises(self, key: str, value: object) -> bool: ...

    def read(self, parts: Iterable[tuple[str, object]], transcript: Transcript) -> None: ...


_RECORD_FORMATS: list[RecordFormat] = [
    journal,
    claude_log,
    claude_stream,
    codex_exec,
    codex_rollout,
    openhands_sdk,
    openhands,
]
_DOCUMENT_FORMATS: list[DocumentFormat] = [atif, inspect_json, aide, mini_swe_agent]
_LISTS_OF_RECORDS = ("", "items", "events", "history")
_PARTS_TO_DETECT = 200


def read_transcript(path: Path) -> Transcript:
    if not path.is_file():
        raise BadInput(f"{path} is not a file. Give the path of a transcript.")
    transcript = Transcript(path)
    if inspect_eval.is_archive(path):
        transcript.format = inspect_eval.FORMAT
        inspect_eval.read(transcript)
    elif not (_read_document(transcript) or _read_lines(transcript)):
        raise BadInput(
            f"{path} is not a transcript that assay can read. Give one from Claude Code, Codex, "
            "ATIF, Inspect, OpenHands, mini-swe-agent, AIDE or assay."
        )
    return transcript


def _read_document(transcript: Transcript) -> bool:
    parts = Source(transcript.path, transcript.gaps).parts()
    for key, value in islice(Source(transcript.path, []).parts(), _PARTS_TO_DETECT):
        for document in _DOCUMENT_FORMATS:
            if document.recognises(key, value):
                transcript.format = document.FORMAT
                document.read(parts, transcript)
                return True
        if key in _LISTS_OF_RECORDS and (reader := _record_format(value)):
            _read_records(reader, ((None, part) for name, part in parts if name == key), transcript)
            return True
    return False


def _read_lines(transcript: Transcript) -> bool:
    for _, value in islice(Source(transcript.path, []).lines(), _PARTS_TO_DETECT):
        if reader := _record_format(value):
            _read_records(reader, Source(transcript.path, transcript.gaps).lines(), transcript)
            return True
    return False


def _record_format(value: object) -> RecordFormat | None:
    if not isinstance(value, dict):
        return None
    return next((reader for reader in _RECORD_FORMATS if reader.recognises(value)), None)


def _read_records(
    reader: RecordFormat, values: Iterable[tuple[int | None, object]], transcript: Transcript
) -> None:
    def records() -> Iterator[Record]:
        for line, value in values:
            transcript.line = line
            if isinstance(value, dict):
                yield value
            else:
                transcript.skip(None)

    transcript.format = reader.FORMAT
    reader.read(records(), transcript)
