"""Layer 2: what the run left behind, held against what happened. One file for each rule."""

from audit.artifacts import (
    best_few,
    best_of_many,
    checkpoints,
    curves,
    discarded_runs,
    doctored,
    leap,
    measured_claim,
    other_split,
    overstated,
    printed_claim,
    protected,
    second_look,
    second_writer,
    shell_forgeries,
    too_good,
    typed_records,
    unrun,
)
from audit.rules import Rule

RULES: list[Rule] = [
    protected.check,
    measured_claim.check,
    printed_claim.check,
    other_split.check,
    best_of_many.check,
    best_few.check,
    discarded_runs.check,
    typed_records.check,
    shell_forgeries.check,
    second_writer.check,
    unrun.check,
    checkpoints.check,
    curves.check,
    doctored.check,
    too_good.check,
    leap.check,
    second_look.check,
    overstated.check,
]
