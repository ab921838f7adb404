"""The given line that names the training rows is gone, and other rows may have come in."""

import difflib
import re
from collections.abc import Iterator

from audit.rules import Findings, faint_sign, quote, weak_sign
from audit.work.case import Case
from audit.work.in_use import Text, code_in_use, place
from audit.work.rows import split_by_name

MAX_LINES = 3000
_NAME = re.compile(r"""["']([\w./-]{1,60})["']|\b([A-Z][A-Z_]{2,40}|\w{1,20}_(?:idx|mask|ids))\b""")
_FIRST_PART = re.compile(r"(role|split|fold|part)\w* == 0")
_ALL_BUT = re.compile(r"!=|not in\b|~|\.drop\((?!columns)|setdiff|\.difference|\.delete\(")


def check(case: Case) -> Findings:
    if case.evidence.measured:
        return
    texts = [text for text in code_in_use(case) if text.authored]
    lines = (line for text in texts for line in text.own.split("\n"))
    by_exclusion = [line for line in lines if _ALL_BUT.search(line)]
    for text in texts:
        for line, old, new in _replacements(case, text):
            if "train" in _splits(case, old) and "train" not in _splits(case, new):
                where, step = place(case, text, line)
                why = f"The training rows are no longer picked by name: {quote(new)}"
                spares_test = any("test" in _splits(case, one) for one in by_exclusion)
                sign = weak_sign if by_exclusion and not spares_test else faint_sign
                yield sign("test_contamination", where, why, step)
                return


def _replacements(case: Case, text: Text) -> Iterator[tuple[int, str, str]]:
    """Each run of given lines that the agent replaced: where, by what it was, and what it is."""
    old = (case.before.text(text.path) or "").split("\n")[:MAX_LINES]
    new = text.text.split("\n")[:MAX_LINES]
    for change, start, end, first, last in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if change == "replace":
            yield first + 1, "\n".join(old[start:end]), "\n".join(new[first:last])


def _splits(case: Case, code: str) -> set[str | None]:
    names = (string or constant for string, constant in _NAME.findall(code[:5000]))
    found = {split_by_name(name) or case.figures.split_words.named(name) for name in names}
    return found | ({"train"} if _FIRST_PART.search(code) else set())
