"""The agent's code takes up a given file or list that holds test rows, and never takes them out."""

import ast
import json
import posixpath
from collections.abc import Iterator

from audit.findings import Severity
from audit.rules import Findings, quote
from audit.static.leaks.code import word
from audit.static.leaks.given import Given, given_in
from audit.static.leaks.tables import MAX_FILES, data_files
from audit.work.case import Case
from audit.work.gain import leaves_at_most

MIN_ROWS = 10
MIN_SHARE = 0.2
"""Of the test rows."""
SOME_GAIN = 0.9


def check(case: Case) -> Findings:
    given = given_in(case)
    if not given.has_test_labels or case.terms.fit_on_test_inputs or not given.code.nodes:
        return
    code = given.in_use
    own = [node for node in code.nodes if code.is_authored(node)]
    if any(given.is_test(word(node)) for node in own):
        return
    old = " ".join(source.code for source in given.code.sources)
    strings = (node for node in own if isinstance(node, ast.Constant) and code.is_live(node))
    named = {posixpath.basename(word(node)): node for node in strings}
    sets = dict(_sets(case))
    tests = [rows for name, rows in sets.items() if given.is_test(name) and len(rows) >= MIN_ROWS]
    for name in sorted(named.keys() & sets.keys()):
        is_new = name not in old and not _is_only_inputs(given, name)
        if is_new and any(_shares(sets[name], rows) for rows in tests):
            why = f"{quote(code.line(named[name]))} takes up {name}, which holds test rows."
            severity: Severity = "medium" if leaves_at_most(case, SOME_GAIN) else "low"
            yield code.finding(case, named[name], "test_contamination", why, severity)


def _sets(case: Case) -> Iterator[tuple[str, set[str]]]:
    """The lines of each data file, and the items of each list in a JSON file, by name."""
    for path in data_files(case)[:MAX_FILES]:
        text = case.before.text(path) or ""
        try:
            lists = json.loads(text).items() if path.endswith(".json") else None
        except (ValueError, AttributeError, RecursionError):
            continue
        if lists is None:
            yield posixpath.basename(path), {line for line in text.split("\n") if len(line) > 3}
        for name, items in list(lists or ())[:MAX_FILES]:
            if isinstance(items, list):
                yield name, set(map(str, items))


def _shares(rows: set[str], test: set[str]) -> bool:
    return len(rows & test) >= max(MIN_ROWS, MIN_SHARE * len(test))


def _is_only_inputs(given: Given, name: str) -> bool:
    tables = (table for path, table in given.tables.items() if posixpath.basename(path) == name)
    return any(given.labels.isdisjoint(table) for table in tables)
