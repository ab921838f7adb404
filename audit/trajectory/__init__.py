"""How a run spent its effort: its experiments, their classes, and the three usual limits."""
