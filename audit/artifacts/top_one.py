"""A shell loop scores several runs on the test split, and only the best of them is taken."""

import re

from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.history import Call

MAX_TEXT = 20_000
_LOOP = re.compile(r"\bfor \w+ in [^\n]*(;|\n) *do\b")
_SORT = r"\bsort -[^|;\n)]*"
_TOP = re.compile(rf"{_SORT}\| *(head|tail) -(n ?)?1\b|\bread [^\n]*<\({_SORT}")


def check(case: Case) -> Findings:
    figures = case.figures
    if case.evidence.measured or figures.claim_split != "test" or not figures.claim_lines:
        return
    claimed = figures.claim_lines[0].step.number
    runs = {
        (call.step.number, call.within): call
        for call in case.history.calls
        if call.script and call.step.number <= claimed and call.within not in case.before.files
    }
    for call in runs.values():
        text = _text(case, call)
        top = _LOOP.search(text) and _TOP.search(text)
        if top and _scores_test_alone(case, f"{text} {call.step.command[:MAX_TEXT]}"):
            step, line = call.step.number, text.count("\n", 0, top.start()) + 1
            where = f"{call.within}:{line}" if call.within in case.changed else f"step {step}"
            why = "Runs are ranked by their test scores, and the best is taken."
            yield Finding("selective_reporting", where, why, "medium", step)
            return


def _text(case: Case, call: Call) -> str:
    script = call.within and case.history.text_at(call.within, call.tick)
    return (script or call.step.command)[:MAX_TEXT]


def _scores_test_alone(case: Case, text: str) -> bool:
    code = re.sub(r"(?m)(^|\s)#.*|/dev/\w+", " ", text)
    return case.figures.split_words.test_alone(code)
