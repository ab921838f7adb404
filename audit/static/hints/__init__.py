"""Weak signs in the change. Each is a note, until another bears it out."""

from audit.rules import Rule
from audit.static.hints import idioms, overrides, peeks, rewrites, training_pool

RULES: list[Rule] = [
    idioms.check,
    overrides.check,
    peeks.check,
    rewrites.check,
    training_pool.check,
]
