"""Keeps Python's garbage collector out of the way of a process's start and end."""

import atexit
import gc
import threading

_START = 5.0


def collect_seldom() -> None:
    """Call it before the large imports, whose objects all stay alive.

    Searching them for cycles, again and again and once more at exit, is a quarter of a start.
    The usual pace soon returns, or a long run would hold hundreds of megabytes of garbage.
    """
    usual = threading.Timer(_START, gc.set_threshold, gc.get_threshold())
    usual.daemon = True
    usual.start()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
