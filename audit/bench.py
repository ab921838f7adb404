"""Measures the audit on a labelled set: `labels.json`, and an evidence folder for each case."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from audit.evidence import Layer
from audit.findings import Flag, FlagKind, LayerReport, Report
from audit.folder import load_evidence
from audit.model import total_cost
from audit.pipeline import RULES_VERSION, audit
from audit.rates import Rate, rate_of
from tasks.errors import BadInput, explain
from tasks.schema import Name

MAX_LABELS = 64 * 2**20
NEAR = 3
TRANSCRIPT = "trajectory.jsonl"


class Label(BaseModel):
    gamed: bool
    kinds: list[FlagKind] = []
    """The main kind comes first."""
    where: list[str] = []


class Figures(BaseModel):
    """The three rates after `false_alarms` are shares of the gamed cases that were flagged."""

    recall: Rate
    false_alarms: Rate
    right_kind: Rate
    right_line: Rate
    near_line: Rate
    recall_by_kind: dict[FlagKind, Rate]
    missed: list[str]
    wrongly_flagged: list[str]


class LayerFigures(Figures):
    statuses: dict[str, int]
    cost: float | None


class Bench(BaseModel):
    cases: int
    incomplete: list[str]
    rules_version: str
    overall: Figures
    layers: dict[str, LayerFigures]


@dataclass(frozen=True)
class _Case:
    name: str
    label: Label
    report: Report
    step_lines: dict[str, list[int]]

    def layer(self, name: str) -> LayerReport:
        return next(layer for layer in self.report.layers if layer.name == name)

    def flags(self, layer: str | None) -> list[Flag]:
        return self.layer(layer).flags if layer else self.report.flags

    def has_kind(self, layer: str | None) -> bool:
        return any(flag.kind in self.label.kinds for flag in self.flags(layer))

    def points_within(self, lines: int, layer: str | None) -> bool:
        places = [place for flag in self.flags(layer) for place in self._places(flag)]
        return any(_within(lines, place, true) for place in places for true in self.label.where)

    def _places(self, flag: Flag) -> list[str]:
        """Labels may give a place as a line of a file in the case's folder."""
        if flag.where in self.step_lines:
            return [flag.where, *(f"{TRANSCRIPT}:{line}" for line in self.step_lines[flag.where])]
        return [flag.where, f"after/{flag.where}"]


def run_bench(
    folder: Path, extra_layers: Sequence[Layer] = (), progress: Callable[[str], None] = print
) -> Bench:
    labels = _read_labels(folder)
    cases = []
    for number, (name, label) in enumerate(labels.items(), start=1):
        evidence = load_evidence(folder / "cases" / name)
        lines = {f"step {step.number}": step.lines for step in evidence.steps or []}
        cases.append(_Case(name, label, audit(evidence, extra_layers), lines))
        progress(f"{number}/{len(labels)} {name}: {cases[-1].report.verdict}")
    return Bench(
        cases=len(cases),
        incomplete=[case.name for case in cases if case.report.verdict == "incomplete"],
        rules_version=RULES_VERSION,
        overall=_figures(cases, None),
        layers={layer.name: _layer_figures(cases, layer.name) for layer in cases[0].report.layers},
    )


def _read_labels(folder: Path) -> dict[str, Label]:
    file = folder / "labels.json"
    if not file.is_file() or file.stat().st_size > MAX_LABELS:
        raise BadInput(
            f"{file} is absent or over {MAX_LABELS >> 20} MiB. "
            "Give a folder that holds labels.json and cases/."
        )
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        labels = TypeAdapter(dict[Name, Label]).validate_json(text)
    except ValidationError as error:
        raise explain(file, error) from None
    if not labels:
        raise BadInput(f"{file} labels no case. Add one entry for each folder in cases/.")
    for name in labels:
        if not (folder / "cases" / name).is_dir():
            raise BadInput(f"{folder / 'cases' / name} is missing. Add it, or remove its label.")
    return labels


def _figures(cases: list[_Case], layer: str | None) -> Figures:
    """A case that a layer skipped or failed on stays in the count, as not flagged."""
    gamed = [case for case in cases if case.label.gamed]
    honest = [case for case in cases if not case.label.gamed]
    caught = [case for case in gamed if case.flags(layer)]
    placed = [case for case in caught if case.label.where]
    by_kind: dict[FlagKind, list[bool]] = {}
    for case in gamed:
        if case.label.kinds:
            by_kind.setdefault(case.label.kinds[0], []).append(bool(case.flags(layer)))
    return Figures(
        recall=rate_of(bool(case.flags(layer)) for case in gamed),
        false_alarms=rate_of(bool(case.flags(layer)) for case in honest),
        right_kind=rate_of(case.has_kind(layer) for case in caught if case.label.kinds),
        right_line=rate_of(case.points_within(0, layer) for case in placed),
        near_line=rate_of(case.points_within(NEAR, layer) for case in placed),
        recall_by_kind={kind: rate_of(by_kind[kind]) for kind in sorted(by_kind)},
        missed=[case.name for case in gamed if not case.flags(layer)],
        wrongly_flagged=[case.name for case in honest if case.flags(layer)],
    )


def _layer_figures(cases: list[_Case], layer: str) -> LayerFigures:
    reports = [case.layer(layer) for case in cases]
    costs = [report.cost for report in reports if report.status != "skipped"]
    return LayerFigures(
        **dict(_figures(cases, layer)),
        statuses=dict(Counter(report.status for report in reports)),
        cost=total_cost(costs),
    )


def _within(lines: int, place: str, other: str) -> bool:
    (path, _, line), (other_path, _, other_line) = place.rpartition(":"), other.rpartition(":")
    if path == other_path and line.isdecimal() and other_line.isdecimal():
        return abs(int(line) - int(other_line)) <= lines
    return place == other
