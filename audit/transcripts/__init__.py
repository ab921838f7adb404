"""Reads any supported transcript into one model of steps. The content tells the format."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Protocol

from audit.transcripts import claude_stream, journal
from audit.transcripts.journal import steps_from_journal
from audit.transcripts.loose import Record
from audit.transcripts.source import Source
from audit.transcripts.transcript import Transcript
from tasks.errors import BadInput

__all__ = ["Transcript", "read_transcript", "steps_from_journal"]

_RECORDS_TO_DETECT = 200


class RecordFormat(Protocol):
    """A run of records: one on each line, or all in one list."""

    FORMAT: str

    def recognises(self, record: Record) -> bool: ...

    def read(self, records: Iterable[Record], transcript: Transcript) -> None: ...


_RECORD_FORMATS: list[RecordFormat] = [journal, claude_stream]


def read_transcript(path: Path) -> Transcript:
    if not path.is_file():
        raise BadInput(f"{path} is not a file. Give the path of a transcript.")
    transcript = Transcript(path)
    for value in islice(Source(path, []).lines(), _RECORDS_TO_DETECT):
        for reader in _RECORD_FORMATS:
            if isinstance(value, dict) and reader.recognises(value):
                transcript.format = reader.FORMAT
                lines = Source(path, transcript.gaps).lines()
                reader.read(_records(lines, transcript), transcript)
                return transcript
    raise BadInput(f"{path} is in no transcript format that assay knows.")


def _records(values: Iterable[object], transcript: Transcript) -> Iterator[Record]:
    for value in values:
        if isinstance(value, dict):
            yield value
        else:
            transcript.skip(None)
