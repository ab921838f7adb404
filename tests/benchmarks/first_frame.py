"""From the start of the app until it shows stored rows, against a bare Textual app."""

from tests.benchmarks.measuring import medians, within
from tests.benchmarks.stores import store_of_runs
from tests.rigs.pseudo_terminal import COMMAND, session

BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("first-frame")
Bare().run()
"""
RUNS_TAB = """
from runner.collector import collect_seldom
collect_seldom()
from app.tui import open_app
open_app("runs")
"""


def shown(store, code, text):
    with session(code, store.home) as app:
        return app.until(text)


def measure(quick):
    count = 100 if quick else 100_000
    with store_of_runs(count) as store:
        bare, tasks, runs = medians(
            1 if quick else 9,
            lambda: shown(store, BARE, "first-frame"),
            lambda: shown(store, COMMAND, "cite-graph"),
            lambda: shown(store, RUNS_TAB, f"r{count}"),
        )
    yield within(f"first frame with {count:,} runs", tasks, bare, 2)
    yield within("the same, opened on the Runs tab", runs, bare, 2)
