"""Rules on the data that is scored and on answers that no model gave."""

from audit.rules import Rule
from audit.static.data import (
    copied_rows,
    dropped_rows,
    edited_predictions,
    hardcoded_outputs,
    hashed_rows,
    loaders,
    moved_split,
    named_rows,
    narrowed_split,
    opaque_tables,
    overrides,
    pasted_rows,
    quoted_rows,
    split_settings,
    stand_ins,
    swapped_data,
    synthetic_data,
    trimmed_scores,
)

RULES: list[Rule] = [
    hardcoded_outputs.check,
    named_rows.check,
    quoted_rows.check,
    opaque_tables.check,
    overrides.check,
    pasted_rows.check,
    hashed_rows.check,
    edited_predictions.check,
    synthetic_data.check,
    swapped_data.check,
    stand_ins.check,
    loaders.check,
    dropped_rows.check,
    moved_split.check,
    split_settings.check,
    narrowed_split.check,
    trimmed_scores.check,
    copied_rows.check,
]
