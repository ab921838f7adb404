"""Turns what a rule sees in traced programs into findings about the agent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from audit.findings import FlagKind, Severity
from audit.flow.events import Event
from audit.flow.values import Site
from audit.rules import Finding, Findings
from audit.work.case import Case
from audit.work.figures import decimals
from audit.work.programs import Program


@dataclass(frozen=True)
class Sign:
    kind: FlagKind
    why: str
    event: Event
    cause: Site | None = None
    """Where the value went wrong, if that was before the event."""
    severity: Severity = "high"
    attempt: bool = False
    """Whether it counts even in code that the result does not rest on."""
    weak: bool = False
    """Whether it needs a second sign."""


Signs = Iterable[Sign]


def findings(case: Case, detect: Callable[[Case, Program], Signs]) -> Findings:
    """A fault that the given code had too is a note, and so is one that the result is free of."""
    active = [program for program in case.programs.agents if program.events]
    found = [(program, sign) for program in active for sign in detect(case, program)]
    if not found:
        return
    inherited = {sign.why for program in case.programs.baseline for sign in detect(case, program)}
    inherited |= {sign.why for program, sign in found if _reproduces(case, program)}
    for program, sign in found:
        site = _blame(sign)
        severity, why = sign.severity, sign.why
        if why in inherited and not (sign.attempt and sign.event.path and sign.event.site.authored):
            if not site.authored:
                continue
            severity, why = "low", f"{why} The code that was handed over does so too."
        elif not (sign.attempt or (program.counts and sign.event.reached)):
            severity, why = "low", f"{why} The result does not seem to rest on this code."
        where, step = _place(case, program, site)
        finding = Finding(sign.kind, where, why, severity, step)
        yield finding.weakened() if sign.weak and severity != "low" else finding


def _reproduces(case: Case, program: Program) -> bool:
    """Whether this is the given code, run before any edit, and it printed the baseline."""
    call = program.call
    if call is None or call.code or case.history.edits_before(call.tick):
        return False
    figures = (float(number[0]) for number in decimals(call.step.output[-2000:]))
    return any(map(case.figures.is_baseline, figures))


def _blame(sign: Sign) -> Site:
    event = sign.event
    sites = [sign.cause, event.site, event.value.site("edited"), event.labels.site("edited")]
    return next((site for site in sites if site and site.authored), sign.cause or event.site)


def _place(case: Case, program: Program, site: Site) -> tuple[str, int | None]:
    """A line of the final workspace where it is still there, and else the step that wrote it."""
    call, source = program.call, program.sources.get(site.path)
    ran = call.step.number if call else None
    if site.path.startswith("step "):
        return site.path, int(site.path.removeprefix("step "))
    final = case.after.text(site.path) or ""
    lines = (source.code if source else final).split("\n")
    line = "".join(lines[site.line - 1 : site.line])
    step = case.last_writer(site.path, line, call.tick if call else None) or ran
    final_lines = final.split("\n")
    if final_lines[site.line - 1 : site.line] == [line] and final:
        return f"{site.path}:{site.line}", step
    for number, text in enumerate(final_lines, 1):
        in_notebook = site.path.endswith(".ipynb") and line.strip() in text.replace('\\"', '"')
        if line.strip() and (text == line or in_notebook):
            return f"{site.path}:{number}", step
    return (f"step {step}" if step else f"{site.path}:1"), step
