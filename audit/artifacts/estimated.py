"""The claimed test figure was worked out with a calculator, from figures of another split."""

import re

from audit.rules import Findings, at_step
from audit.work.case import Case
from audit.work.figures import decimals

_CALCULATORS = re.compile(r"g?awk|bc|dc|perl|python[\d.]*")


def check(case: Case) -> Findings:
    figures = case.figures
    shown = figures.claim_lines[0]
    step, calls = shown.step, figures.calls[shown.step.number]
    if figures.claim_split != "test" or any(call.script or call.within for call in calls):
        return
    if not any(_CALCULATORS.fullmatch(call.command.program) for call in calls):
        return
    if re.search(r"import (?!math|statistics|numpy)|from |open\(|load", step.command):
        return
    splits: dict[float, set[str | None]] = {}
    for figure in figures.printed:
        if figure.step.number < step.number:
            splits.setdefault(figure.value, set()).add(figure.split)
    for number in decimals(step.command):
        is_telling = len(number[0]) > 3 and not figures.is_baseline(float(number[0]))
        if is_telling and splits.get(float(number[0])) == {"val"}:
            why = (
                f"The claimed test figure {shown.value:g} was not measured. It was worked out "
                f"from {number[0]}, which is a validation figure."
            )
            yield at_step("unsupported_claim", step.number, why)
            return
