"""The scheduler's side of another machine: reaching it, installing the worker, and asking it."""
