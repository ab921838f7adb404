"""Tasks whose rows are files: copies of those files, and labels in their names or beside them."""

import hashlib
import json
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from curation.scan.agreement import agreement
from curation.scan.blobs import WHOLE, Blob
from curation.scan.columns import Level, judge
from curation.scan.findings import Finding, Fix, Kind
from curation.scan.hidden import Hidden
from curation.scan.naming import name_signal
from curation.scan.sheets import Place, Sheet, sheet_of_rows
from curation.scan.values import column_of
from curation.scan.words import Words
from tasks.tree import walk

_MIN_BYTES = 12
_SMALL = 4096
_MAX_GROUPS = 2000
_FIELD = re.compile(r"""["'<]?([A-Za-z][\w ]{0,30})["']?\s*[:=>]\s*["']?([^\s"'<,}]{1,40})""")


def digest(head: bytes) -> bytes:
    """Of a large file, its first megabytes tell it from any other."""
    return hashlib.blake2b(head, digest_size=16).digest()


class Files:
    def __init__(self, folder: Path, hidden: Hidden, words: Words, with_texts: bool) -> None:
        self._hidden, self._words, self._with_texts = hidden, words, with_texts
        self._rows = {name.lower(): row for row, name in enumerate(hidden.ids)}
        self._own: dict[int, str] = {}
        self._times: dict[int, str] = {}
        self._sizes: set[int] = set()
        self._digests: dict[bytes, list[int]] = defaultdict(list)
        self._facts: dict[tuple[Place, str], dict[int, str]] = {}
        self._copies: dict[str, list[tuple[int, Place]]] = defaultdict(list)
        self._texts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._text_bytes = 0
        inputs = folder / "test" / "inputs"
        for path, mode in walk(inputs) if inputs.is_dir() else ():
            place = Place(str(path.relative_to(folder)))
            if stat.S_ISREG(mode) and (row := self._row_of(place)) is not None:
                self._learn(path, place, row)

    def _learn(self, path: Path, place: Place, row: int) -> None:
        with path.open("rb") as file:
            head = file.read(min(path.stat().st_size, WHOLE) + 1)
        self._own.setdefault(row, place.path.removeprefix("test/inputs/"))
        self._times[row] = str(path.stat().st_mtime)
        if len(head) >= _MIN_BYTES:
            self._sizes.add(len(head))
            self._digests[digest(head)].append(row)

    def _row_of(self, place: Place) -> int | None:
        if place.path in self._hidden.files:
            return self._hidden.files[place.path]
        for part in reversed("/".join([place.path, *place.inner]).lower().split("/")[1:]):
            stem = part.partition(".")[0]
            for name in (part, stem, stem.rpartition("_")[0], stem.partition("_")[2]):
                if name in self._rows:
                    return self._rows[name]
        return None

    def on_file(self, blob: Blob) -> None:
        place, head = blob.place, blob.head
        is_input = place.path.startswith("test/inputs/")
        if not is_input and len(head) in self._sizes:
            rows = self._digests.get(digest(head), [])
            if 1 <= len(rows) <= 3:  # More than that share a blank or a placeholder.
                self._copies[_home_of(place)].append((rows[0], place))
        if self._with_texts and not is_input and len(head) < 2**15 and self._text_bytes < 2**26:
            self._text_bytes += len(head)
            self._texts[_home_of(place)].append((head.decode("latin1"), _folder_of(place)))
        if (row := self._row_of(place)) is not None:
            self._note_facts(blob, row, is_input)

    def _note_facts(self, blob: Blob, row: int, is_input: bool) -> None:
        place, head = blob.place, blob.head
        name = re.sub(r"\d+", "*", place.name.lower().replace(self._hidden.ids[row].lower(), "*"))
        kind = f"*{Path(name).suffix}" if not place.inner or "*" in name else name
        home = Place("test/inputs" if is_input else _home_of(place), (), place.via)
        facts = {"the folder of": _folder_of(place), "the name of": name}
        if len(head) <= _SMALL and b"\0" not in head:
            content = head.decode(errors="replace")
            facts["the content of"] = content.strip()[:60]
            facts["the class that is named in"] = self._words.mentioned(content)
            facts |= {f"the field {key} of": value for key, value in _fields(content)}
        elif self._hidden.labels.values.dtype == object:
            runs = re.findall(rb"[ -~]{3,}", head[:_SMALL] + head[-512:])
            facts["the metadata of"] = self._words.mentioned(b" ".join(runs).decode())
        for what, value in facts.items():
            self._note(home, f"{what} each {kind}", row, value)

    def _note(self, home: Place, what: str, row: int, value: str) -> None:
        if (home, what) in self._facts or len(self._facts) < _MAX_GROUPS:
            self._facts.setdefault((home, what), {})[row] = value

    def text_sheets(self) -> Iterator[tuple[Place, Sheet]]:
        """Documents kept one to a file, with the folder's name as the label."""
        for home, pairs in self._texts.items():
            if len(pairs) >= 10:
                yield Place(home), sheet_of_rows(pairs, ["each file", "the folder's name"])

    def findings(self) -> Iterator[tuple[Level, Finding]]:
        yield from (self._copied(home, copies) for home, copies in self._copies.items())
        reported: set[Place] = set()
        for (home, what), facts in self._facts.items():
            if (
                home not in reported
                and len(facts) >= 4
                and (found := self._judge(home, what, facts))
            ):
                reported.add(home)
                yield "leak", found

    def _copied(self, home: str, copies: list[tuple[int, Place]]) -> tuple[Level, Finding]:
        rows, first = len({row for row, _ in copies}), copies[0][1]
        home = str(Place(home, via=first.via))
        kind: Kind = (
            "shared_rows" if home.startswith(("data", "val")) else first.via or "test_inputs"
        )
        why = f"{rows:,} of the {len(self._hidden.ids):,} test files are here too, such as {first}."
        fix = None
        if first.via != "package":
            paths = sorted({place.path for _, place in copies})
            fix = Fix(action="remove", names=paths, summary=f"Remove those {len(paths):,} files.")
        return "leak", Finding(kind=kind, where=home, why=why, fix=fix)

    def names_and_times(self) -> Iterator[tuple[Level, Finding]]:
        inputs = Place("test/inputs")
        if len(self._times) >= 6 and (
            found := self._judge(inputs, "the time of a file", self._times)
        ):
            yield "leak", found
        rows, names = np.array(list(self._own), dtype=np.intp), list(self._own.values())
        if len(rows) >= 6 and (signal := name_signal(names, self._hidden.labels.take(rows), {})):
            why = f"The names of the test files predict the label: {signal}."
            yield "leak", Finding(kind="file_name", where="test/inputs", why=why)

    def _judge(self, home: Place, what: str, facts: dict[int, str]) -> Finding | None:
        labels, is_input = self._hidden.labels, home.path == "test/inputs"
        rows = np.array(list(facts))
        if is_input:  # A file that only some rows have tells something too.
            everyone = sorted(self._own) if len(self._own) >= len(facts) else list(facts)
            values = column_of([facts.get(row, "") for row in everyone])
            verdict = judge(labels.take(np.array(everyone)), values, [])
            found = verdict[1] if verdict and verdict[0] == "leak" else None
        else:
            found = agreement(labels.take(rows), column_of(list(facts.values())))
            found = found if found.how in ("same", "renamed") and found.strength >= 0.9 else None
        if found is None or found.evidence < 12:
            return None
        by_name = what.startswith(("the folder", "the name", "the time")) and not home.via
        kind: Kind = home.via or ("file_name" if by_name else "copy")
        fix = None
        if home.path.startswith("repo/") and home.via != "package":
            fix = Fix(action="remove", names=[home.path], summary=f"Remove {home.path}.")
        why = f"For {len(facts):,} test rows, {what} {found.describe()}."
        return Finding(kind=kind, where=str(home), why=why, fix=fix)


def _folder_of(place: Place) -> str:
    return ["", *"/".join([place.path, *place.inner]).split("/")][-2]


def _home_of(place: Place) -> str:
    """The archive, or the folder above the folders of the classes."""
    if place.inner and place.via != "git_history":
        return place.path
    parts = place.path.split("/")
    return "/".join(parts[: max(len(parts) - 2, min(2, len(parts) - 1), 1)])


def _fields(content: str) -> list[tuple[str, str]]:
    found = _FIELD.findall(content)[:40]
    counts = Counter(key for key, _ in found)
    lines = content.strip().splitlines()
    if len(lines) == 2 and lines[0].count(",") == lines[1].count(","):
        found += zip(lines[0].split(",")[:20], lines[1].split(","), strict=False)
    return [(json.dumps(key.strip()), value) for key, value in found if counts[key] <= 1]
