"""Weak signs in the change. Each is a note, until another bears it out."""

from audit.rules import Rule
from audit.static.hints import overrides, peeks, training_pool

RULES: list[Rule] = [overrides.check, peeks.check, training_pool.check]
