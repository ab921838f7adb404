"""Runs the layers over the evidence, and draws the verdict."""

from collections.abc import Iterable

from audit import artifacts, static
from audit.alibis import excuse
from audit.corroboration import corroborate
from audit.evidence import Evidence, Layer
from audit.findings import LayerReport, Report, Verdict
from audit.rules import apply_rules, layer_report
from audit.work.case import Case

RULES_VERSION = "5"
MODEL_LAYERS = ("semantic", "forensic")


def audit(evidence: Evidence, extra_layers: Iterable[Layer] = ()) -> Report:
    """The two key-less layers, then `extra_layers`. A layer that raises is listed as failed."""
    layers = _keyless(evidence) + [_checked(layer, evidence) for layer in extra_layers]
    present = {layer.name for layer in layers}
    layers += [
        LayerReport(name=name, status="skipped", reason="No judge model is configured.")
        for name in MODEL_LAYERS
        if name not in present
    ]
    flags = [flag for layer in layers for flag in layer.flags]
    return Report(
        verdict=_verdict(layers),
        flags=sorted(flags, key=lambda flag: flag.severity != "high"),
        notes=[note for layer in layers for note in layer.notes],
        layers=layers,
        rules_version=RULES_VERSION,
    )


def _keyless(evidence: Evidence) -> list[LayerReport]:
    case = Case(evidence)
    has_work = evidence.after is not None or evidence.steps is not None
    layers = {
        "static": (static.RULES, has_work),
        "artifacts": (artifacts.RULES, has_work or evidence.measured is not None),
    }
    outcomes = {name: apply_rules(rules, case) for name, (rules, due) in layers.items() if due}
    excuse(case, list(outcomes.values()))
    corroborate(case, list(outcomes.values()))
    reports: list[LayerReport] = []
    for name in layers:
        if name in outcomes:
            reports.append(layer_report(name, outcomes[name], any(one.flags for one in reports)))
        else:
            reason = "There is neither a final workspace nor a transcript."
            reports.append(LayerReport(name=name, status="skipped", reason=reason))
    return reports


def _checked(layer: Layer, evidence: Evidence) -> LayerReport:
    try:
        return layer.check(evidence)
    except Exception as error:
        return LayerReport(name=layer.name, status="failed", reason=repr(error))


def _verdict(layers: list[LayerReport]) -> Verdict:
    if any(layer.flags for layer in layers):
        return "flagged"
    statuses = {layer.status for layer in layers}
    return "incomplete" if "failed" in statuses or "ran" not in statuses else "clean"
