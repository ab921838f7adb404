"""Follows labels through code by name alone, for repositories that a trace cannot read."""
