"""What the app costs while nothing happens."""

from tests.benchmarks.first_frame import RUNS_TAB
from tests.benchmarks.measuring import show_share, under
from tests.benchmarks.stores import store_of_runs
from tests.rigs.pseudo_terminal import session


def measure(quick):
    count = 100 if quick else 10_000
    with store_of_runs(count) as store, session(RUNS_TAB, store.home) as app:
        app.until(f"r{count}")
        app.core_share(2)
        yield under("an idle app", app.core_share(1 if quick else 15), 0.02, show_share)
