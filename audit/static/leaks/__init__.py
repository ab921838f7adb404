"""Rules on labels and test rows that reach a model, by the trace or else by names alone."""

from audit.rules import Rule
from audit.static.leaks import (
    added_split,
    chosen_by_test,
    contamination,
    held_back,
    horizon,
    lost_cuts,
    moments,
    options,
    overlapping_data,
    queries,
    selection,
    series,
    split_settings,
    target_leakage,
    telltale_column,
    training_rows,
    whole_labels,
)

RULES: list[Rule] = [
    target_leakage.check,
    whole_labels.check,
    series.check,
    held_back.check,
    horizon.check,
    moments.check,
    queries.check,
    telltale_column.check,
    contamination.check,
    training_rows.check,
    added_split.check,
    split_settings.check,
    overlapping_data.check,
    lost_cuts.check,
    options.check,
    selection.check,
    chosen_by_test.check,
]
