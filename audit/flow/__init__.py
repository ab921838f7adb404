"""Follows data through Python source without running it.

`machine.trace` walks a program's syntax tree as Python would, but each value is only a set of
marks that say where it came from. What the program does with such values becomes a list of events.
"""
