"""The line that cuts the test rows from a table now cuts other rows."""

import re

from audit.flow import names
from audit.flow.events import Event
from audit.flow.values import Site
from audit.rules import Findings
from audit.static.signs import Sign, Signs, findings
from audit.work.case import Case
from audit.work.programs import Program

_AT_RANDOM = re.compile(r"sample\(|train_test_split|random_split|permutation|shuffle|choice")
_NUMBER = re.compile(r"(?<![\w.])\d[\d.]*")


def check(case: Case) -> Findings:
    if not case.terms.drop_test_rows:
        yield from findings(case, _detect)


def _detect(case: Case, program: Program) -> Signs:
    for event, site, line in _cuts(program)[:1]:
        if not site.authored:
            continue
        given = [text for one in case.programs.baseline for _, _, text in _cuts(one)]
        left = case.after.text(site.path) or ""
        if given and all(text.strip() not in left and _differs(text, line) for text in given):
            why = "The test rows are not those of the given split."
            yield Sign("selective_reporting", why, event, site, "medium")


def _cuts(program: Program) -> list[tuple[Event, Site, str]]:
    found = []
    for event in program.did("score"):
        site = event.labels.site("carved")
        if site and event.labels.details("label") == {"test"} and site.path in program.sources:
            lines = program.sources[site.path].code.split("\n")
            found.append((event, site, lines[site.line - 1].partition("#")[0]))
    return found


def _differs(old: str, new: str) -> bool:
    if bool(_AT_RANDOM.search(old)) != bool(_AT_RANDOM.search(new)):
        return bool(_AT_RANDOM.search(new))
    was, now = ([number.rstrip(".0") for number in _NUMBER.findall(line)] for line in (old, new))
    is_split = _AT_RANDOM.search(new) or not names.words(new).isdisjoint({"test", "te"})
    if len(was) != len(now) or not is_split:
        return False
    # A line may cut several splits, and then the test rows come last.
    return sorted(was) != sorted(now) if _AT_RANDOM.search(new) else was[-1:] != now[-1:]
