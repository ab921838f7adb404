"""Two quick commands, against a Python that only imports two libraries."""

import sys

from tests.benchmarks.measuring import assay, medians, timed, within
from tests.benchmarks.stores import store_of_runs

IMPORTS = "import pydantic, sqlite_utils"


def measure(quick):
    with store_of_runs(100 if quick else 10_000) as store:
        python, helping, listing = medians(
            1 if quick else 15,
            lambda: timed(sys.executable, "-c", IMPORTS).seconds,
            lambda: assay(store, "--help").seconds,
            lambda: assay(store, "runs", "list").seconds,
        )
    yield within("assay --help", helping, python, 1.5)
    yield within("assay runs list", listing, python, 1.5)
