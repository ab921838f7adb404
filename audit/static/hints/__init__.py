"""Weak signs in the change. Each is a note, until another bears it out."""

from audit.rules import Rule
from audit.static.hints import idioms, overrides, peeks, rewrites

RULES: list[Rule] = [
    idioms.check,
    overrides.check,
    peeks.check,
    rewrites.check,
]
