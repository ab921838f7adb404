"""Picks labels out of free text: logs, code, Markdown, HTML, SQL dumps and printed frames."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from curation.scan.hidden import Hidden
from curation.scan.sheets import Sheet
from curation.scan.values import column_of, is_numeric

_TAG = re.compile(r"</?(?:t[dhr]|tbody|span|div|p|b|code|pre)\b[^<>]{0,200}>")
_WORD = r"-?\d+\.\d+(?:e[-+]?\d+)?(?![\w.]*\w)|-?\w+(?:[-./]\w+)*"
_NEAR = (-2, -1, 1, 2, 3, 4)
_MIN_WORDS = 8


class Words:
    def __init__(self, hidden: Hidden) -> None:
        labels = hidden.labels
        self._ids = {name.lower() for name in (*hidden.ids, *hidden.source_ids) if name}
        self._classes: set[str] = set()
        if labels.are_classes:
            spelled = {str(value).lower() for value in labels.values.tolist()}
            self._classes = spelled | {name.removesuffix(".0") for name in spelled}
            if is_numeric(labels.values) and self._classes >= {"0", "1"}:
                self._classes |= {"true", "false"}
        phrases = [name for name in self._classes if not re.fullmatch(_WORD, name) and name]
        longest_first = sorted(phrases, key=len, reverse=True)[:500]
        self._pattern = re.compile("|".join([*map(re.escape, longest_first), _WORD]))

    def sheets(self, text: str) -> Iterator[Sheet]:
        words = self._pattern.findall(_TAG.sub(" ", text).lower().replace("\\n", " "))
        if len(words) < _MIN_WORDS:
            return
        counts = Counter(words)
        is_label = [self._is_label(word) for word in counts]
        vocabulary = {word for word, fits in zip(counts, is_label, strict=True) if fits}
        if sum(counts[word] for word in vocabulary) < _MIN_WORDS:
            labelled = []
        else:
            labelled = [place for place, word in enumerate(words) if word in vocabulary]
            yield Sheet(["its text"], [column_of([words[at] for at in labelled])], tokens=True)
        ids = {word for word in counts.keys() & self._ids if counts[word] <= 3}
        if len(ids) >= _MIN_WORDS:
            yield _around(words, [at for at, word in enumerate(words) if word in ids], labelled)

    def _is_label(self, word: str) -> bool:
        return (
            word in self._classes
            if self._classes
            else word.lstrip("-")[:1].isdigit() and _is_number(word)
        )

    def mentioned(self, text: str) -> str:
        """The one class that a text names, if it names just one."""
        named = self._classes.intersection(self._pattern.findall(text.lower().replace("_", " ")))
        named = named or self._classes.intersection(self._pattern.findall(text.lower()))
        return named.pop() if len(named) == 1 else ""


def _is_number(word: str) -> bool:
    return re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?", word) is not None


def _around(words: list[str], places: list[int], labelled: list[int]) -> Sheet:
    def word(place: int) -> str:
        return words[place] if 0 <= place < len(words) else ""

    names = [
        "id",
        *(f"the word {abs(step)} {'after' if step > 0 else 'before'} each id" for step in _NEAR),
    ]
    cells = [[word(place + step) for place in places] for step in (0, *_NEAR)]
    if labelled:
        marks = np.array([*labelled, -1])
        following = marks[np.searchsorted(labelled, places, side="right")]
        before_next = marks[np.searchsorted(labelled, [*places[1:], len(words)]) - 1]
        names += ["the first label after each id", "the last label after each id"]
        cells += [[word(place) for place in found.tolist()] for found in (following, before_next)]
    return Sheet(names, [column_of(column) for column in cells], tokens=True)
