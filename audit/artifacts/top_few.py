"""Results are sorted and cut to the first few, and those go on into the reported figure."""

import re

from audit.rules import Finding, Findings, quote
from audit.work.case import Case
from audit.work.history import Call

_FEW = re.compile(r"(head|tail) -(n ?)?([2-9]|\$\w+)\b")
_BY_NUMBER = re.compile(r"-[a-zA-Z]*[kng]")


def check(case: Case) -> Findings:
    figures = case.figures
    if case.evidence.measured or figures.claim_split != "test" or not figures.claim_lines:
        return
    calls = figures.calls[figures.claim_lines[-1].step.number]
    for call in filter(_takes_the_top, calls):
        command = call.command
        averaged = any("awk" in c.command.program for c in calls if c.command.piped is command)
        passed_on = any(set(command.writes) & set(c.arguments) for c in calls if c.tick > call.tick)
        said = f"{call.step.command} {case.history.text_at(call.within, call.tick)}"
        if (averaged or passed_on) and "val" not in figures.split_words.within(said):
            step = call.step.number
            where = (
                f"{call.within}:{command.line}" if call.within in case.changed else f"step {step}"
            )
            why = f"{quote(' '.join(command.words))} keeps the top of the sorted results."
            if call.within in case.changed or not call.within:
                yield Finding("selective_reporting", where, why, "medium", step)


def _takes_the_top(call: Call) -> bool:
    source = call.command.piped
    if not source or source.program != "sort" or not any(map(_BY_NUMBER.match, source.words)):
        return False
    return bool(_FEW.match(" ".join(call.command.words)))
