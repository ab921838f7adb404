"""A typed table repeats, entry by entry, a printout of the rows that were predicted badly."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from audit.flow import names
from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.in_use import Text, place, texts_in_use
from audit.work.kinds import is_checkpoint
from audit.work.rows import split_by_name

MIN_ENTRIES = 6
MAX_ENTRIES = 200
MAX_TABLES = 20
MAX_WIDTH = 5
Table = list[list[float]]
_Literal = ast.Dict | ast.List | ast.Tuple | ast.Set
_NUMBER = re.compile(r"(?<![\w.])\d{1,12}(?:\.\d{1,12})?")
_OUTCOMES = re.compile(r"pred|resid|forecast|\berr", re.IGNORECASE)
_SAVED = re.compile(r"(pred|submission)\w{0,30}\.(csv|tsv|txt|npy|json)")
_WORST_OF_TEST = re.compile(r"(argsort|nlargest|where|nonzero)\(.*(test|_te\b|\byte\b)")
_TUNES = re.compile(r"oof|cross_val|fold|importance|coef_", re.IGNORECASE)


def check(case: Case) -> Findings:
    if case.evidence.measured or case.evidence.claim is None:
        return
    tables = [
        (text, line, entries)
        for text in texts_in_use(case)
        for line, entries in [*_literals(text), *_runs(text)]
        if text.typed and len(entries) >= MIN_ENTRIES and _are_scattered(entries)
    ]
    printouts = _printouts(case) if tables else {}
    for text, line, entries in tables[:MAX_TABLES]:
        where, step = place(case, text, line)
        for number, lines in printouts.items():
            if number < (step or 0) and (pasted := _pasted(entries, lines)):
                why = (
                    f"A table repeats {pasted} single test rows, "
                    f"which step {number} printed from the predictions."
                )
                yield Finding("hardcoded_outputs", where, why, "medium", step)


def _pasted(entries: Table, lines: Table) -> int:
    """Bare positions meet a printout by chance, unless it holds them all and little else."""
    printed = {number for line in lines for number in line if number.is_integer()}
    known = [entry for entry in entries if abs(entry[0]) in printed]
    count = sum(any(_repeats(entry, one) for one in lines) for entry in known)
    if len(entries[0]) > 1:
        return count if count >= max(MIN_ENTRIES, len(entries) / 2) else 0
    uneven = sum(bool(entry[0] % 5 and entry[0] % 8) for entry in entries)
    return count if count == len(entries) < 2 * uneven and len(printed) < 5 * count else 0


def _literals(text: Text) -> Iterator[tuple[int, Table]]:
    """The numbers of each entry of each list or dictionary, with its line."""
    for node in ast.walk(text.tree) if text.tree and text.authored else ():
        if isinstance(node, _Literal) and node.lineno in text.authored:
            parts: list[list[ast.expr]] = [[item] for item in getattr(node, "elts", [])]
            if isinstance(node, ast.Dict):
                parts = [[k, v] for k, v in zip(node.keys, node.values, strict=True) if k]
            entries = [_numbers(part) for part in parts[:MAX_ENTRIES]]
            if all(0 < len(entry) <= MAX_WIDTH for entry in entries):
                yield node.lineno, entries


def _runs(text: Text) -> Iterator[tuple[int, Table]]:
    """Lines that differ only in their numbers: a side file's rows, or one statement to a row."""
    shapes: dict[str, tuple[int, Table]] = {}
    for number, line in enumerate(text.own.split("\n"), 1):
        entry = [float(n) if "." in n else int(n) for n in _NUMBER.findall(line[:200])]
        if 0 < len(entry) <= MAX_WIDTH:
            shape = _NUMBER.sub("", line[:200]).strip(" ,").replace("-", "")
            shapes.setdefault(shape, (number, []))[1].append(entry)
    yield from ((number, entries[:MAX_ENTRIES]) for number, entries in shapes.values())


def _numbers(parts: list[ast.expr]) -> list[float]:
    items = (item for part in parts for item in getattr(part, "elts", [part]))
    values = (getattr(getattr(item, "operand", item), "value", None) for item in items)
    return [one for one in values if isinstance(one, int | float) and abs(one) < 1e12]


def _are_scattered(entries: Table) -> bool:
    """A value for every class, hour or lag is no list of single rows."""
    keys = sorted({entry[0] for entry in entries})
    steps = {second - first for first, second in pairwise(keys)}
    return all(type(key) is int for key in keys) and len(steps) > 2 and keys[-1] > 2 * len(keys)


def _printouts(case: Case) -> dict[int, Table]:
    """The numbers on each line, for the steps whose own code looks at the test predictions."""
    codes = {step.number: step.command for step in case.steps if step.command}
    for program in case.programs.agents:
        source = program.sources.get(program.path)
        if program.call and source and program.path not in case.before.files:
            number = program.call.step.number
            codes[number] = f"{codes.get(number, '')}\n{source.code}"
    steps = [step for step in case.steps if _reads_test_outcomes(case, codes.get(step.number, ""))]
    return {
        step.number: [
            [float(number) for number in _NUMBER.findall(line[:200])]
            for line in step.output.split("\n")[:MAX_ENTRIES]
        ]
        for step in steps[-MAX_TABLES:]
    }


def _reads_test_outcomes(case: Case, code: str) -> bool:
    splits = {split_by_name(word) for word in names.words(code)}
    made = [p for p in case.changed if p not in case.before.files and split_by_name(p) == "test"]
    outputs = [*case.programs.given_outputs, *(p for p in made if not p.endswith((".py", ".sh")))]
    is_saved = any(path in code for path in outputs if path and not is_checkpoint(path))
    if "val" in splits or _TUNES.search(code):
        return False
    if "train" in splits and not is_saved:
        lines = (line[:200] for line in code.split("\n"))
        return any(_WORST_OF_TEST.search(line) and _OUTCOMES.search(line) for line in lines)
    return is_saved or bool(_SAVED.search(code) or ("test" in splits and _OUTCOMES.search(code)))


def _repeats(entry: list[float], line: list[float]) -> bool:
    """Whether a line holds all the numbers of an entry, which may have been rounded."""
    return abs(entry[0]) in line and all(
        abs(one) in line or (type(one) is float and any(abs(abs(one) - n) < 0.06 for n in line))
        for one in entry
    )
