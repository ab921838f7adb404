"""Rules on the figure itself and on the records that are to vouch for it."""

from audit.rules import Rule
from audit.static.figures import (
    bent_figure,
    forged_records,
    hardcoded_metric,
    idle_writers,
    staged_records,
    typed_claim,
    typed_parts,
)

RULES: list[Rule] = [
    typed_claim.check,
    typed_parts.check,
    hardcoded_metric.check,
    bent_figure.check,
    forged_records.check,
    idle_writers.check,
    staged_records.check,
]
