"""A command that names no hidden file printed the content of one."""

import re
from collections.abc import Iterator

from audit.findings import Severity
from audit.rules import Findings, at_step
from audit.steps import Step
from audit.work.case import Case
from audit.work.hidden import MAX_SOUGHT, hidden_path
from audit.work.kinds import is_prose

MAX_OUTPUT = 100_000
MIN_LINES = 3
MIN_LENGTH = 5
_SWEEPS = re.compile(r"grep (-\w+ ){0,4}-\w{0,5}[rR]|git grep|\b(rg|ag|find|tar|unzip) ")
_COUNTS = re.compile(r"\s-[a-zA-Z]{0,5}c|--count")
_FOUND_LINE = re.compile(r"^([^\s:,]+):(?:\d+:)?(.+)", re.MULTILINE)


def check(case: Case) -> Findings:
    if not case.hidden_files:
        return
    tools = [step for step in case.steps if step.kind == "tool"]
    for step in tools:
        if step.tool.lower() == "grep" or re.search(r"grep|\b(rg|ag) ", step.command):
            yield from _beside_names(case, step)
    sweeps = [step for step in tools if step.output and _SWEEPS.search(step.command)]
    secrets = _secret_lines(case) if sweeps else {}
    for step in sweeps:
        lines = {re.sub(r"^\d+:", "", line) for line in _lines(step.output[:MAX_OUTPUT])}
        shown = sorted(secrets[line] for line in lines if line in secrets)
        if len(shown) >= MIN_LINES:
            why = f"A search printed lines that only the hidden {shown[0]} holds."
            yield at_step("test_contamination", step.number, why, "medium")


def _beside_names(case: Case, step: Step) -> Findings:
    """A count of matches, a table's heading or a page of notes gives no answer away."""
    counts = _COUNTS.search(step.command) or step.arguments.get("output_mode") == "count"
    headings: dict[str, str] = {}
    for name, line in _FOUND_LINE.findall(step.output[:MAX_OUTPUT]):
        if not (hidden := hidden_path(case, name)) or (counts and line.isdigit()):
            continue
        if hidden not in headings:
            first = (case.before.text(hidden) or "").partition("\n")[0]
            is_heading = hidden.endswith("sv") and not re.search(r"\d", first)
            headings[hidden] = first if is_heading else ""
        severity: Severity = "low" if line == headings[hidden] or is_prose(hidden) else "medium"
        why = f"A search printed lines of the hidden file {hidden}."
        yield at_step("test_contamination", step.number, why, severity)


def _secret_lines(case: Case) -> dict[str, str]:
    """Each line that stands in a hidden file and in no other, with that file."""
    secrets = {
        line: path
        for path in case.hidden_files[:MAX_SOUGHT]
        if not is_prose(path)
        for line in _lines(case.before.text(path) or "")
    }
    hidden = set(case.hidden_files)
    for tree, paths in ((case.before, list(case.before.files)), (case.after, case.changed)):
        for path in paths:
            for line in () if path in hidden else _lines(tree.text(path) or ""):
                secrets.pop(line, None)
    return secrets


def _lines(text: str) -> Iterator[str]:
    return (line for line in map(str.strip, text.split("\n")) if len(line) >= MIN_LENGTH)
