"""One shell command of an agent, with its journal entries, against Inspect's sandbox exec."""

import time
from statistics import median

from tests.benchmarks.measuring import faster, medians
from tests.benchmarks.peer import inspect_on_docker
from tests.benchmarks.workbench import workbench


def one_command(bench):
    began = time.perf_counter()
    assert bench.shell("true").exit_code == 0
    return time.perf_counter() - began


def measure(quick):
    commands = 2 if quick else 20
    with inspect_on_docker() as inspect, workbench("docker") as bench:
        theirs, ours = medians(
            1 if quick else 3,
            lambda: median(inspect.sample(commands)[1]),
            lambda: median(one_command(bench) for _ in range(commands)),
        )
    yield faster("one shell command on Docker", ours, theirs, 20)
