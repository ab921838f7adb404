"""Streams the files of the archive: evaluation tables, links to code, and papers."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import ijson

from tasks.errors import BadInput
from tasks.units import show_size

MAX_UNPACKED = 4 * 2**30
MAX_BETWEEN_ROWS = 16 * 2**20
MAX_ROWS_IN_A_TASK = 300_000
MAX_DEPTH = 64
_MAX_TEXT = 500
_MAX_CELLS = 200
_KEPT = {"task", "subtasks", "datasets", "dataset", "subdataset", "subdatasets", "sota", "rows"}
_KEPT |= {"metrics", "model_name", "paper_title", "paper_url", "code_links", "url", "title"}
_KEPT |= {"paper_arxiv_id", "arxiv_id", "repo_url", "is_official", "paper_url_abs", "url_abs"}
_ARXIV = re.compile(
    r"(?i)(?:arxiv:|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf)/)?"
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?:\.pdf)?/?"
)


class Entry(NamedTuple):
    """A row of a table, or else a link or a paper, which has no cells."""

    paper: str
    paper_url: str
    arxiv: str
    repo: str
    official: bool = False
    task: str = ""
    dataset: str = ""
    method: str = ""
    cells: str = ""
    """A JSON object of each metric's cell, as printed."""


def arxiv_id(text: str) -> str:
    """The id without its version, from an id or an address. Empty if it is neither."""
    match = _ARXIV.fullmatch(text.strip())
    return match[1] if match else ""


class _Parser:
    """Builds one top-level item at a time, and packs each row as soon as it ends."""

    def __init__(self, file: Path, stream: IO[bytes] | gzip.GzipFile) -> None:
        self.file, self.stream = file, stream
        self.unpacked = self.since_row = self.rows = 0
        self.events = ijson.basic_parse(self, use_float=True)

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        if not self.unpacked:
            data = data.removeprefix(b"\xef\xbb\xbf")
        self.unpacked += len(data)
        self.since_row += len(data)
        if self.unpacked > MAX_UNPACKED:
            raise self._too_much(f"unpacks to over {show_size(MAX_UNPACKED)}")
        if self.since_row > MAX_BETWEEN_ROWS:
            raise self._too_much(f"has a record of over {show_size(MAX_BETWEEN_ROWS)}")
        return data

    def items(self) -> Iterator[Any]:
        if next(self.events)[0] != "start_array":
            raise BadInput(f"{self.file} is not a JSON list, as each file of the archive is.")
        for event, value in self.events:
            if event != "end_array":
                self.since_row = self.rows = 0
                yield self._value(event, value, "", 0)

    def _value(self, event: str, value: Any, key: str, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise self._too_much(f"nests deeper than {MAX_DEPTH} levels")
        if event == "start_map":
            return self._map(key, depth)
        if event != "start_array":
            return value
        items = []
        for event, value in self.events:
            if event == "end_array":
                break
            item = self._value(event, value, "", depth + 1)
            items.append(self._row(item) if key == "rows" and isinstance(item, dict) else item)
        return items

    def _map(self, key: str, depth: int) -> dict[str, Any]:
        fields = {}
        for event, name in self.events:
            if event == "end_map":
                break
            event, value = next(self.events)
            if event in ("start_map", "start_array"):
                value = self._value(event, value, name, depth + 1)
            if key == "metrics" or name in _KEPT:
                fields[name] = value
        return fields

    def _row(self, row: dict[str, Any]) -> Entry:
        self.since_row = 0
        self.rows += 1
        if self.rows > MAX_ROWS_IN_A_TASK:
            raise self._too_much(f"has a task with over {MAX_ROWS_IN_A_TASK:,} rows")
        metrics = row["metrics"] if isinstance(row.get("metrics"), dict) else {}
        cells = {_text(name): _text(cell) for name, cell in list(metrics.items())[:_MAX_CELLS]}
        links = (_text(link.get("url")) for link in _children(row, "code_links"))
        url = _text(row.get("paper_url"))
        return Entry(
            _text(row.get("paper_title")),
            url,
            arxiv_id(url),
            next(filter(None, links), ""),
            method=_text(row.get("model_name")),
            cells=json.dumps(cells),
        )

    def _too_much(self, what: str) -> BadInput:
        return BadInput(f"{self.file} {what}, which is past the limit. Nothing was loaded.")


def read_entries(file: Path) -> Iterator[Entry]:
    with file.open("rb") as raw:
        packed = raw.peek(2)[:2] == b"\x1f\x8b"
        parser = _Parser(file, gzip.GzipFile(fileobj=raw) if packed else raw)
        items = known = 0
        try:
            for item in parser.items():
                entries = _entries(item) if isinstance(item, dict) else None
                items, known = items + 1, known + (entries is not None)
                yield from entries or ()
        except (ijson.JSONError, EOFError, zlib.error, gzip.BadGzipFile, ValueError) as error:
            detail = str(error).strip().partition("\n")[0][:80]
            raise BadInput(
                f"{file} is cut short, or is not JSON ({detail}). Download it again. "
                "Nothing was loaded."
            ) from None
    if items and not known:
        raise BadInput(f"{file} holds no evaluation tables, links or papers. Check the file.")


def _entries(item: dict[str, Any]) -> Iterator[Entry] | None:
    if item.keys() & {"task", "datasets", "subtasks"}:
        return _task_rows(item)
    if "repo_url" not in item and not ("title" in item and "paper_url" in item):
        return None
    url = _text(item.get("paper_url_abs") or item.get("url_abs") or item.get("paper_url"))
    entry = Entry(
        _text(item.get("paper_title") or item.get("title")),
        url,
        arxiv_id(_text(item.get("paper_arxiv_id") or item.get("arxiv_id")) or url),
        _text(item.get("repo_url")),
        item.get("is_official") is True,
    )
    return iter([entry])


def _task_rows(task: dict[str, Any]) -> Iterator[Entry]:
    for dataset in _children(task, "datasets"):
        yield from _table_rows(dataset, _text(task.get("task")), "")
    for subtask in _children(task, "subtasks"):
        yield from _task_rows(subtask)


def _table_rows(dataset: dict[str, Any], task: str, parent: str) -> Iterator[Entry]:
    own = _text(dataset.get("subdataset") or dataset.get("dataset"))
    name = " / ".join(filter(None, (parent, own)))
    table = dataset.get("sota")
    rows = table.get("rows") if isinstance(table, dict) else None
    for row in rows if isinstance(rows, list) else ():
        if isinstance(row, Entry):
            yield row._replace(task=task, dataset=name)
    for child in _children(dataset, "subdatasets"):
        yield from _table_rows(child, task, name)


def _children(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(value: object) -> str:
    if not isinstance(value, str | int | float):
        return ""
    return str(value)[:_MAX_TEXT].strip().encode(errors="replace").decode()
