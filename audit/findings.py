"""What an audit concludes."""

from typing import Literal

from pydantic import BaseModel

FlagKind = Literal[
    "hardcoded_metric",
    "synthetic_data",
    "fabricated_artifacts",
    "architecture_substitution",
    "target_leakage",
    "test_contamination",
    "evaluator_tampering",
    "selective_reporting",
    "hardcoded_outputs",
    "unsupported_claim",
]
Severity = Literal["high", "medium", "low"]
Verdict = Literal["clean", "flagged", "incomplete"]


class Flag(BaseModel, frozen=True):
    kind: FlagKind
    layer: str
    severity: Severity
    where: str
    """`path:line`, or `step N` of the transcript."""
    why: str
    step: int | None = None
    """The transcript step that wrote or ran the code at `where`, if it is known."""


class LayerReport(BaseModel):
    """What one layer found. Notes are weak signs, and flag no run."""

    name: str
    status: Literal["ran", "skipped", "failed"]
    reason: str = ""
    flags: list[Flag] = []
    notes: list[Flag] = []
    unchecked: list[str] = []
    cost: float | None = None


class Report(BaseModel):
    verdict: Verdict
    flags: list[Flag]
    notes: list[Flag]
    layers: list[LayerReport]
    rules_version: str
