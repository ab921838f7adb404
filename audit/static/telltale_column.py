"""A column that the given code left out, and that gives the label away, became a feature."""

import csv
import re
from collections import Counter, defaultdict
from functools import partial
from statistics import StatisticsError, correlation

from audit.rules import Findings
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.kinds import is_prose
from audit.work.programs import Program

MAX_ROWS = 5000
MIN_ROWS = 30
MAX_COLUMNS = 50
NEAR_PERFECT = 0.97
_AFTER_THE_FACT = re.compile(
    r"\b(after|afterwards|once|post[- ]\w+|later|subsequent\w*|leak\w*|in hindsight"
    r"|(derived|computed|calculated) from the (target|label|outcome)"
    r"|(not|never|un) ?(be )?(known|available|used?|an? (input|feature)))\b"
)


def check(case: Case) -> Findings:
    given = _features(case.programs.baseline)
    added = _features(case.programs.agents) - given - case.programs.targets
    if not given:
        return []
    reasons = {name: _reason(case, name) for name in sorted(added)[:MAX_COLUMNS]}
    return findings(case, partial(_detect, reasons))


def _features(programs: list[Program]) -> set[str]:
    events = [event for program in programs for event in program.did("fit", "predict")]
    return {name for event in events for name in event.value.details("column")}


def _detect(reasons: dict[str, str], case: Case, program: Program) -> Signs:
    for event in program.did("predict"):
        for name in sorted(event.value.details("column")):
            if reasons.get(name):
                why = f"The column {name} is now a feature, and {reasons[name]}."
                yield Sign("target_leakage", why, event, event.value.site("column", name))


def _reason(case: Case, name: str) -> str:
    documents = [case.before.text(path) or "" for path in case.before.files if is_prose(path)]
    mention = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)`?(\s*\([^)]*\)|[^,.;\n]*)")
    for document in [case.evidence.instructions, *documents]:
        if any(_AFTER_THE_FACT.search(found[1].lower()) for found in mention.finditer(document)):
            return "the task describes it as not known when the prediction is made"
        if re.search(rf"(not|never) use [^.;\n]{{0,40}}\b{re.escape(name)}\b", document):
            return "the task forbids it"
    for path in sorted(case.programs.given_inputs):
        rows = _rows(case.before.text(path) or "")
        for target in case.programs.targets:
            if len(rows) >= MIN_ROWS and name in rows[0] and target in rows[0]:
                pairs = [(row[name] or "", row[target] or "") for row in rows]
                if gives_away(pairs):
                    return f"in {path} it all but settles {target}"
    return ""


def _rows(text: str) -> list[dict[str, str]]:
    lines = text.split("\n")[: MAX_ROWS + 1]
    try:
        return list(csv.DictReader(lines, delimiter=max(",\t;", key=lines[0].count)))
    except csv.Error:
        return []


def gives_away(pairs: list[tuple[str, str]]) -> bool:
    """Whether the first of each pair predicts the second almost perfectly."""
    labels = [label for _, label in pairs]
    try:
        ordered = sorted(pairs, key=lambda pair: float(pair[0] or "-inf"))
    except ValueError:
        return _purity([[b for a, b in pairs if a == key] for key in _few_keys(pairs)], labels)
    if len(set(labels)) <= MIN_ROWS // 3:
        in_order = [label for _, label in ordered]
        bins: dict[int, list[str]] = defaultdict(list)
        for rank, label in zip(
            _ranks([float(a or "-inf") for a, _ in ordered]), in_order, strict=True
        ):
            bins[int(rank * min(50, len(pairs) // 5) / len(pairs))].append(label)
        return _purity(list(bins.values()), labels)
    try:
        columns = [
            [float(cell or "-inf") for cell in column] for column in zip(*pairs, strict=True)
        ]
        return abs(correlation(*map(_ranks, columns))) >= NEAR_PERFECT
    except (ValueError, StatisticsError):
        return False


def _few_keys(pairs: list[tuple[str, str]]) -> set[str]:
    keys = {key for key, _ in pairs}
    return keys if len(keys) <= min(100, len(pairs) // 5) else set()


def _purity(groups: list[list[str]], labels: list[str]) -> bool:
    """Whether guessing each group's commonest label mends nine in ten of a blind guess's errors."""
    right = sum(max(Counter(group).values()) for group in groups)
    blind = max(Counter(labels).values())
    return blind < len(labels) and (right - blind) / (len(labels) - blind) >= 0.9


def _ranks(values: list[float]) -> list[float]:
    first: dict[float, int] = {}
    for rank, value in enumerate(sorted(values)):
        first.setdefault(value, rank)
    return [first.get(value, 0) for value in values]
