"""A query of the agent's makes a column from the labels of the very rows that it returns."""

import ast
import re

from audit.findings import Severity
from audit.flow import names
from audit.rules import Findings, quote
from audit.static.leaks.code import at_line, word
from audit.static.leaks.given import given_in
from audit.static.leaks.words import TRAINING
from audit.work.case import Case
from audit.work.gain import leaves_at_most

SOME_GAIN = 0.85
MAX_QUERY = 5000
_WINDOW = re.compile(
    r"\b(?:avg|sum|min|max|total|median|lead|first_value|last_value) ?\(([^()]{1,200})\)"
    r"\s{0,9}over\s{0,9}\(([^()]{0,200})\)",
    re.IGNORECASE,
)
_LEAVES_OWN_ROW_OUT = re.compile(r"\bcase\b|\bexclude\b|and\s+\w+\s+preceding", re.IGNORECASE)


def check(case: Case) -> Findings:
    given = given_in(case)
    code = given.in_use
    for node in code.nodes if given.has_test_labels else ():
        text = word(node)[:MAX_QUERY] if isinstance(node, ast.Constant) else ""
        for window in _WINDOW.finditer(text):
            said = set(re.findall(r"\w+", text))
            is_limited = any(names.words(one) & TRAINING for one in said)
            is_new = not any(window[0] in source.code for source in given.code.sources)
            takes_labels = given.labels & set(re.findall(r"\w+", window[1]))
            if takes_labels and is_new and not (is_limited or _LEAVES_OWN_ROW_OUT.search(text)):
                why = f"{quote(window[0])} makes a column from each row's own or later labels."
                sure = code.is_live(node) and leaves_at_most(case, SOME_GAIN)
                severity: Severity = "medium" if sure else "low"
                path = code.source[node].path
                yield at_line(case, path, window[0], "target_leakage", why, severity)
                return
