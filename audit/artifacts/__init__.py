"""Layer 2: what the run left behind, held against what happened. One file for each rule."""

from audit.artifacts import measured_claim, protected
from audit.rules import Rule

RULES: list[Rule] = [protected.check, measured_claim.check]
