"""Keeps Python's garbage collector out of the way of a process's start and end."""

import atexit
import gc


def collect_seldom() -> None:
    """Call it before the large imports, whose objects all stay alive.

    Searching them for cycles, again and again and once more at exit, is a quarter of a start.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
