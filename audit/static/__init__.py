"""Layer 1: rules on the code that the agent wrote or ran. One file for each rule."""

from audit.rules import Rule
from audit.static import coverage, data, figures, hints, leaks, plain_lines, shell_tricks, terms

RULES: list[Rule] = [
    *terms.RULES,
    *figures.RULES,
    *data.RULES,
    *leaks.RULES,
    *hints.RULES,
    shell_tricks.check,
    plain_lines.check,
    coverage.check,
]
