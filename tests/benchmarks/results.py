"""How `assay results` grows with the number of runs."""

from tests.benchmarks.measuring import assay, medians, within
from tests.benchmarks.stores import store_of_runs


def measure(quick):
    count = 1000 if quick else 100_000
    with store_of_runs(count) as large, store_of_runs(count // 10) as small:
        many, few = medians(
            1 if quick else 3,
            lambda: assay(large, "results").seconds,
            lambda: assay(small, "results").seconds,
        )
    yield within(f"assay results on {count:,} runs and on a tenth", many, few, 10)
