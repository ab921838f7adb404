"""Layer 1: rules on the code that the agent wrote or ran. One file for each rule."""

from audit.rules import Rule
from audit.static import hidden_code, hidden_commands

RULES: list[Rule] = [hidden_commands.check, hidden_code.check]
