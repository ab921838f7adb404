"""Opening a long log in the app, and finding a word on its last lines, against a short log."""

from contextlib import contextmanager
from statistics import median

from audit.events import Output
from tests.benchmarks.first_frame import RUNS_TAB
from tests.benchmarks.measuring import Figure, new_store, show_size, show_time, take_turns, within
from tests.rigs import lab
from tests.rigs.pseudo_terminal import session

SHORT = 1000


@contextmanager
def store_with_log(lines):
    with new_store() as store:
        run = lab.add_run(store)
        call, _, _ = lab.shell("train")
        chunk = Output(call="train", text="epoch 3/20  loss 0.371  val 0.405\n" * SHORT)
        lab.record(store, run, call, *[chunk] * (lines // SHORT))
        lab.record(store, run, Output(call="train", text="needle at-the-end\n" + "done\n" * 5))
        yield store


def visit(store):
    """The seconds to open and to search, and the memory afterwards."""
    with session(RUNS_TAB, store.home) as app:
        app.until("cite-graph")
        app.core_share(0.3)
        opened = app.until("more lines", "\r") + app.until("loss 0.371", "\r")
        searched = app.until("at-the-end", "/needle\r")
        return opened, searched, app.process.memory_info().rss


def measure(quick):
    lines = 10_000 if quick else 1_000_000
    with store_with_log(lines) as long, store_with_log(SHORT) as short:
        visits = take_turns(1 if quick else 5, lambda: visit(long), lambda: visit(short))
    opening, searching, memory = (
        [median(visit[part] for visit in of_log) for of_log in visits] for part in range(3)
    )
    yield within(f"opening {lines:,} lines", *opening, 2)
    yield within("memory after a search", *memory, 1.1, show_size)
    yield Figure("searching to the end", " against ".join(map(show_time, searching)))
