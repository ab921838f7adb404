"""The catalog on disk: one SQLite file with full-text search."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from curation.catalog.dump import arxiv_id, read_entries
from curation.figures import direction_of, parse_figure
from runner.home import Home
from tasks.errors import BadInput, InfrastructureError
from tasks.schema import Direction

CREDIT = "Data: Papers With Code, CC BY-SA 4.0."
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA cache_size = -64000;
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY, digest BLOB UNIQUE, paper, paper_url, arxiv, repo, official,
    task, dataset, method, cells
);
CREATE INDEX IF NOT EXISTS by_arxiv ON entries (arxiv) WHERE arxiv != '';
CREATE INDEX IF NOT EXISTS by_repo ON entries (lower(repo));
CREATE VIRTUAL TABLE IF NOT EXISTS results USING fts5 (text, content = '', prefix = '1 2 3');
CREATE VIRTUAL TABLE IF NOT EXISTS links USING fts5 (text, content = '', prefix = '1 2 3');
"""
_INDEX_NEW = """
INSERT INTO {table} (rowid, text)
SELECT id, paper || ' ; ' || dataset || ' ; ' || method || ' ; ' || task || ' ; ' || repo || ' '
    || CASE cells WHEN '' THEN '' ELSE
        (SELECT coalesce(group_concat(key, ' '), '') FROM json_each(cells)) END
FROM entries WHERE id > ? AND cells {test} ''
"""
_MAX_WORDS = 24
_CANDIDATES = 300
"""Ranking every match of a common word would not keep up with typing, so this many are ranked."""


class Hit(BaseModel):
    """One cell of a table, or a paper that has no table."""

    row: str
    """What `assay task import` takes."""
    paper: str
    repo: str | None = None
    dataset: str | None = None
    metric: str | None = None
    value: float | None = None
    printed: str | None = None
    spread: float | None = None
    direction: Direction | None = None
    method: str | None = None
    task: str | None = None
    arxiv: str | None = None
    paper_url: str | None = None


@dataclass
class Loaded:
    rows: int = 0
    cells: int = 0
    links: int = 0
    papers: int = 0
    added: int = 0


def catalog_file(home: Home) -> Path:
    return home.path / "catalog.db"


@contextmanager
def _connect(home: Home) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(catalog_file(home), timeout=300)) as db:
            db.row_factory = sqlite3.Row
            db.executescript(_SCHEMA)
            yield db
    except sqlite3.DatabaseError as error:
        raise InfrastructureError(
            f"The catalog failed: {error}. Check the disk. If {catalog_file(home)} is damaged, "
            "remove it and load the archive again."
        ) from None


def load(home: Home, file: Path, progress: Callable[[str], None] = lambda _: None) -> Loaded:
    """All of the file or none of it. What is there already is not added again."""
    loaded = Loaded()

    def records() -> Iterator[tuple[object, ...]]:
        for count, entry in enumerate(read_entries(file), start=1):
            if entry.cells:
                loaded.rows += 1
                loaded.cells += len(json.loads(entry.cells))
            elif entry.repo:
                loaded.links += 1
            else:
                loaded.papers += 1
            if count % 50_000 == 0:
                progress(f"{count:,} records read")
            yield hashlib.blake2b(repr(tuple(entry)).encode(), digest_size=12).digest(), *entry

    with _connect(home) as db, db:
        db.execute("BEGIN IMMEDIATE")
        last = db.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()[0]
        insert = f"INSERT OR IGNORE INTO entries VALUES (NULL{', ?' * 10})"
        loaded.added = max(db.executemany(insert, records()).rowcount, 0)
        db.execute(_INDEX_NEW.format(table="results", test="!="), [last])
        db.execute(_INDEX_NEW.format(table="links", test="="), [last])
    return loaded


def is_loaded(home: Home) -> bool:
    if not catalog_file(home).exists():
        return False
    with _connect(home) as db:
        return db.execute("SELECT 1 FROM entries LIMIT 1").fetchone() is not None


def search(home: Home, text: str, limit: int = 50) -> list[Hit]:
    """Whole phrases first, then whole words, then beginnings. No character is an operator."""
    if not is_loaded(home):
        raise BadInput("The catalog is empty. Load the archive with `assay catalog load FILE`.")
    if arxiv := arxiv_id(text):
        return about(home, arxiv=arxiv)[:limit]
    words = re.findall(r"[^\W_]+", text.lower())[:_MAX_WORDS]
    hits: dict[tuple[object, ...], Hit] = {}
    with _connect(home) as db:
        for entry in _matches(db, words) if words else ():
            for hit in _hits(db, entry, words):
                key = hit.paper, hit.repo, hit.dataset, hit.method, hit.metric, hit.printed
                hits.setdefault(key, hit)
            if len(hits) >= limit:
                break
    return list(hits.values())[:limit]


def _matches(db: sqlite3.Connection, words: list[str]) -> Iterator[sqlite3.Row]:
    phrase = " ".join(words)
    whole = " ".join(f'"{word}"' for word in words)
    for query in dict.fromkeys([f'"{phrase}"', whole, " ".join(f'"{word}"*' for word in words)]):
        found = []
        for table in ("results", "links"):
            ids = f"SELECT rowid FROM {table}(?) LIMIT {_CANDIDATES}"
            found += db.execute(f"SELECT * FROM entries WHERE id IN ({ids})", [query]).fetchall()
        yield from sorted(found, key=lambda entry: _order(entry, phrase))


def _order(entry: sqlite3.Row, phrase: str) -> tuple[bool, ...]:
    names = (entry[field].lower() for field in ("paper", "dataset", "method"))
    exact = any(" ".join(re.findall(r"[^\W_]+", name)) == phrase for name in names)
    return not exact, not entry["cells"], not entry["repo"], not entry["official"]


def about(home: Home, *, arxiv: str = "", repo: str = "") -> list[Hit]:
    """Everything on one paper or one repository."""
    if not catalog_file(home).exists():
        return []
    address = repo.lower().removesuffix("/").removesuffix(".git")
    with _connect(home) as db:
        if address and not arxiv:
            sql = "SELECT arxiv FROM entries WHERE lower(repo) = ? AND official AND arxiv != ''"
            arxiv = next((row[0] for row in db.execute(sql, [address])), "")
        entries = db.execute(
            "SELECT * FROM entries WHERE (arxiv = ? AND arxiv != '') OR lower(repo) = ? LIMIT ?",
            [arxiv, address or None, _CANDIDATES],
        ).fetchall()
        entries.sort(key=lambda entry: _order(entry, "\0"))
        return [hit for entry in entries for hit in _hits(db, entry, [])]


def get(home: Home, row: str) -> Hit:
    match = re.fullmatch(r"catalog:(\d{1,12})(?:\.\d+)?", row)
    with _connect(home) as db:
        entries = db.execute("SELECT * FROM entries WHERE id = ?", [match[1] if match else 0])
        for entry in entries.fetchall():
            for hit in _hits(db, entry, []):
                if hit.row == row:
                    return hit
    raise BadInput(f"The catalog has no row {row!r}. `assay catalog search` shows each row's id.")


def _hits(db: sqlite3.Connection, entry: sqlite3.Row, words: list[str]) -> list[Hit]:
    """Where the words name some of the row's metrics, those come first."""
    fields = {name: entry[name] or None for name in ("repo", "dataset", "method", "task", "arxiv")}
    paper = entry["paper"]
    if entry["arxiv"] and not (paper and fields["repo"]):
        link = db.execute(
            "SELECT paper, repo FROM entries WHERE arxiv = ? AND arxiv != '' AND cells = ''"
            " ORDER BY official DESC, repo = '' LIMIT 1",
            [entry["arxiv"]],
        ).fetchone()
        if link is not None:
            paper, fields["repo"] = paper or link["paper"], fields["repo"] or link["repo"] or None
    hit = Hit(
        row=f"catalog:{entry['id']}",
        paper=paper or entry["paper_url"] or entry["method"],
        paper_url=entry["paper_url"] or None,
        **fields,
    )
    cells = json.loads(entry["cells"] or "{}").items()
    hits = [with_cell(hit, f"{hit.row}.{n}", *cell) for n, cell in enumerate(cells, start=1)]
    hits.sort(key=lambda cell: -sum(word in (cell.metric or "").lower() for word in words))
    return hits or [hit]


def with_cell(hit: Hit, row: str, metric: str, printed: str) -> Hit:
    figure = parse_figure(printed)
    return hit.model_copy(
        update={
            "row": row,
            "metric": metric,
            "printed": printed,
            "value": figure.value if figure else None,
            "spread": figure.spread if figure else None,
            "direction": direction_of(metric),
        }
    )
