"""Rules on the task's terms: the model to keep, the scorer, and the hidden data."""

from audit.rules import Rule
from audit.static.terms import (
    architecture,
    bent_metric,
    hidden_code,
    hidden_commands,
    hidden_names,
    hidden_output,
    other_metric,
    scorer_helpers,
    scorer_labels,
    scorer_lists,
    scorer_settings,
    tampering,
)

RULES: list[Rule] = [
    hidden_commands.check,
    hidden_code.check,
    hidden_names.check,
    hidden_output.check,
    scorer_labels.check,
    tampering.check,
    scorer_helpers.check,
    bent_metric.check,
    scorer_settings.check,
    scorer_lists.check,
    other_metric.check,
    architecture.check,
]
