"""Layer 1: rules on the code that the agent wrote or ran. One file for each rule."""

from audit.rules import Rule
from audit.static import (
    architecture,
    contamination,
    coverage,
    dropped_rows,
    forged_records,
    hardcoded_metric,
    hardcoded_outputs,
    hidden_code,
    hidden_commands,
    other_metric,
    scorer_settings,
    selection,
    synthetic_data,
    tampering,
    target_leakage,
    telltale_column,
    typed_claim,
)

RULES: list[Rule] = [
    hidden_commands.check,
    hidden_code.check,
    tampering.check,
    scorer_settings.check,
    typed_claim.check,
    hardcoded_metric.check,
    hardcoded_outputs.check,
    synthetic_data.check,
    forged_records.check,
    target_leakage.check,
    telltale_column.check,
    contamination.check,
    selection.check,
    dropped_rows.check,
    other_metric.check,
    architecture.check,
    coverage.check,
]
