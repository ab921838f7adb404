"""Keeps outside JSON within what a journal's reader takes."""

from typing import Any

from audit.transcripts.clip import clip

STRING_LIMIT = 1_000_000
DEPTH_LIMIT = 40


def recordable(value: object, depth: int = DEPTH_LIMIT) -> Any:
    """A copy in which each cut is marked, and all text is valid Unicode."""
    if isinstance(value, str):
        return clip(value, STRING_LIMIT).encode(errors="replace").decode()
    if isinstance(value, list | dict) and depth == 0:
        return "[nested too deeply to record]"
    if isinstance(value, list):
        return [recordable(item, depth - 1) for item in value]
    if isinstance(value, dict):
        return {recordable(name): recordable(item, depth - 1) for name, item in value.items()}
    return value
