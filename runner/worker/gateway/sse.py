"""Server-sent events."""

import json
import re
from collections.abc import Iterable, Iterator

from audit.transcripts.loose import Record

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")


def split(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each event as it was sent, as soon as it is whole."""
    pending = bytearray()
    for chunk in chunks:
        searched = max(0, len(pending) - 3)
        pending += chunk
        while gap := _BLANK_LINE.search(pending, searched):
            yield bytes(pending[: gap.end()])
            del pending[: gap.end()]
            searched = 0
    if pending.strip():
        yield bytes(pending) + b"\n\n"


def data(event: bytes) -> str:
    lines = [line[5:].strip() for line in event.splitlines() if line.startswith(b"data:")]
    return b"\n".join(lines).decode(errors="replace")


def frame(event: Record) -> bytes:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()
