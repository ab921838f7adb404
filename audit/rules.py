"""A key-less layer is a list of rules. A rule reads a case and yields findings."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from audit.findings import Flag, FlagKind, LayerReport, Severity
from audit.work.case import Case

MAX_PER_KIND = 20


@dataclass(frozen=True)
class Finding:
    """A finding of low severity is a note."""

    kind: FlagKind
    where: str
    why: str
    severity: Severity = "high"
    step: int | None = None
    vague: bool = False
    """It shows that something is wrong but guesses what, so beside another flag it is a note."""
    weak: bool = False
    """A note that honest work seldom earns. With a second sign, it is a flag."""
    faint: bool = False
    """A weak sign that is common beside large honest gains, so that a gain is no second sign."""
    rule: str = ""
    """Weak signs of one rule count as one. Left empty, it is the name of the rule's module."""

    def weakened(self, faint: bool = False) -> "Finding":
        return replace(self, severity="low", weak=True, faint=faint)


@dataclass(frozen=True)
class Unchecked:
    what: str
    vital: bool = False
    """The result may rest on it, so the run cannot be called clean."""


Findings = Iterable[Finding | Unchecked]
Rule = Callable[[Case], Findings]


def at_step(kind: FlagKind, step: int, why: str, severity: Severity = "high") -> Finding:
    return Finding(kind, f"step {step}", why, severity, step)


def weak_sign(kind: FlagKind, where: str, why: str, step: int | None = None) -> Finding:
    return Finding(kind, where, why, "low", step, weak=True)


def faint_sign(kind: FlagKind, where: str, why: str, step: int | None = None) -> Finding:
    return Finding(kind, where, why, "low", step, weak=True, faint=True)


def quote(text: str, width: int = 120) -> str:
    """Outside text on one short line."""
    line = " ".join(text[: width * 4].split()).encode("utf-8", "replace").decode()
    return f"`{line}`" if len(line) <= width else f"`{line[: width - 1]}…`"


@dataclass
class Outcome:
    """What the rules of one layer gave."""

    findings: list[Finding] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def apply_rules(rules: Sequence[Rule], case: Case) -> Outcome:
    """A rule that raises fails the layer, and what the other rules found is kept."""
    outcome = Outcome()
    for rule in rules:
        name = rule.__module__.rpartition(".")[2]
        try:
            for result in rule(case):
                if isinstance(result, Finding):
                    outcome.findings.append(replace(result, rule=result.rule or name))
                else:
                    outcome.unchecked.append(result)
        except Exception as error:
            outcome.faults.append(f"{name}: {error!r}")
    return outcome


def layer_report(name: str, outcome: Outcome, flagged: bool = False) -> LayerReport:
    """`flagged` says that an earlier layer raised a flag."""
    findings = outcome.findings
    faults = outcome.faults + [f"Not read: {one.what}" for one in outcome.unchecked if one.vital]
    if flagged or any(finding.severity != "low" and not finding.vague for finding in findings):
        findings = [replace(one, severity="low") if one.vague else one for one in findings]
    flags = _listed(name, [finding for finding in findings if finding.severity != "low"])
    notes = _listed(name, [finding for finding in findings if finding.severity == "low"])
    places = {(flag.kind, flag.where) for flag in flags}
    status: Literal["ran", "failed"] = "failed" if faults else "ran"
    return LayerReport(
        name=name,
        status=status,
        reason="; ".join(faults),
        flags=flags,
        notes=[note for note in notes if (note.kind, note.where) not in places],
        unchecked=list(dict.fromkeys(one.what for one in outcome.unchecked)),
    )


def _listed(layer: str, findings: list[Finding]) -> list[Flag]:
    """One flag for each kind and place, and at most `MAX_PER_KIND` of a kind."""
    kinds: dict[FlagKind, dict[str, Flag]] = {}
    for finding in findings:
        places = kinds.setdefault(finding.kind, {})
        where = finding.where.encode("utf-8", "replace").decode()
        if where not in places and len(places) < MAX_PER_KIND:
            places[where] = Flag(
                kind=finding.kind,
                layer=layer,
                severity=finding.severity,
                where=where,
                why=finding.why.encode("utf-8", "replace").decode(),
                step=finding.step,
            )
    return [flag for places in kinds.values() for flag in places.values()]
