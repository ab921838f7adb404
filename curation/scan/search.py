"""Receives all that the readers find, and passes it to those who judge it."""

import stat
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from curation.scan.blobs import WHOLE, Blob
from curation.scan.code import warnings_in_code
from curation.scan.copies import Hit, Matcher
from curation.scan.files import Files, digest
from curation.scan.findings import Finding, Uninspected
from curation.scan.hidden import Hidden
from curation.scan.sheets import Place, Probe, Sheet
from curation.scan.values import Indices, is_numeric
from curation.scan.words import Words
from tasks.tree import walk

_LISTED_ONE_BY_ONE = 10


class Search:
    keeps_all = False

    def __init__(self, folder: Path, hiddens: list[Hidden], shape: str) -> None:
        self.matchers = [Matcher(hidden, shape) for hidden in hiddens]
        self.words = [Words(hidden) for hidden in hiddens]
        columns = hiddens[0].inputs.columns if hiddens else {}
        self.known_names = {"id", "label", "prediction", *(name.lower() for name in columns)}
        texts = [values for values in list(columns.values())[:50] if not is_numeric(values)]
        self.wants_lines = any(np.mean([len(text) for text in v[:100]]) > 24 for v in texts)
        self.files = [Files(folder, h, self.words[0], self.wants_lines) for h in hiddens[:1]]
        self.twins: list[tuple[Place, str]] = []
        self.warnings: list[Finding] = []
        self._label_files = dict(_label_files(folder))
        self._label_sizes = {size for size, _ in self._label_files}
        self._skipped: dict[str, dict[Place, None]] = defaultdict(dict)

    def probes(self, names: Sequence[str]) -> list[Probe] | None:
        return self.matchers[0].joiner.probes(names) if self.matchers else [Probe({0: []})]

    def wants_width(self, width: int) -> bool:
        return any(matcher.joiner.fits_width(width) for matcher in self.matchers)

    def keep(self, sheet: Sheet) -> Indices:
        joins = [join for m in self.matchers for join in m.joiner.joins(sheet, every_match=True)]
        return np.unique(np.concatenate([np.zeros(0, np.intp), *(join.places for join in joins)]))

    def on_file(self, blob: Blob) -> None:
        size = len(blob.head)
        if size in self._label_sizes and (name := self._label_files.get((size, digest(blob.head)))):
            self.twins.append((blob.place, name))
        for files in self.files:
            files.on_file(blob)

    def on_sheet(self, place: Place, sheet: Sheet) -> None:
        for matcher in self.matchers:
            matcher.on_sheet(place, sheet)

    def on_text(self, place: Place, content: str, is_table: bool) -> None:
        self.warnings += warnings_in_code(place, content)
        if is_table or place.via == "package":
            return
        for matcher, words in zip(self.matchers, self.words, strict=True):
            for sheet in words.sheets(content[:WHOLE]):
                matcher.on_sheet(place, sheet)

    def on_bytes(self, place: Place, stream: IO[bytes]) -> None:
        for matcher in self.matchers[:1]:
            if matcher.sequences.in_bytes(stream):
                how = "its raw bytes hold them as an array"
                matcher.hits.append(Hit(place, "labels", len(matcher.hidden.ids), how))

    def on_skip(self, place: Place, why: str) -> None:
        self._skipped[why][place] = None

    def finish(self) -> None:
        for files in self.files:
            for place, sheet in files.text_sheets():
                self.on_sheet(place, sheet)
        for matcher in self.matchers:
            matcher.finish()

    @property
    def has_hits(self) -> bool:
        in_files = any(next(files.findings(), None) for files in self.files)
        return bool(self.twins or in_files or any(matcher.hits for matcher in self.matchers))

    def uninspected(self) -> Iterator[Uninspected]:
        """Many files of one sort in one folder make one entry."""
        for why, places in self._skipped.items():
            by_folder = defaultdict(list)
            for place in places:
                depth = 1 if place.via == "package" else min(2, place.path.count("/"))
                top = "/".join(place.path.split("/")[:depth])
                by_folder[str(Place(top, (), place.via))].append(place)
            for top, members in by_folder.items():
                if len(members) > (3 if members[0].via == "package" else _LISTED_ONE_BY_ONE):
                    more = f"{len(members):,} files, such as {members[0]}"
                    yield Uninspected(where=f"{top}/", why=f"{more}. {why}")
                else:
                    yield from (Uninspected(where=str(place), why=why) for place in members)


def _label_files(folder: Path) -> Iterator[tuple[tuple[int, bytes], str]]:
    for path, mode in walk(folder / "test" / "labels"):
        if stat.S_ISREG(mode) and path.stat().st_size >= 16:
            with path.open("rb") as file:
                head = file.read(min(path.stat().st_size, WHOLE) + 1)
            yield (len(head), digest(head)), str(path.relative_to(folder))
