"""One trivial run, from the command's start to its verdict, against one sample in Inspect."""

import json

from tests.benchmarks.measuring import assay, faster, medians, store_with_task, until_scheduler_left
from tests.benchmarks.peer import inspect_on_docker
from tests.rigs.tiny import BETTER


def one_run(store, sandbox):
    """Each run starts a scheduler of its own."""
    ran = assay(store, "run", "tiny", "--command", BETTER, "--sandbox", sandbox, "--json")
    [run] = json.loads(ran.output)
    assert (run["score"], run["verdict"]) == (0.95, "clean"), run
    until_scheduler_left(store)
    return ran.seconds


def measure(quick):
    with inspect_on_docker() as inspect, store_with_task() as store:
        theirs, docker, local = medians(
            1 if quick else 5,
            lambda: inspect.sample()[0],
            lambda: one_run(store, "docker"),
            lambda: one_run(store, "local"),
        )
    yield faster("one trivial run on Docker", docker, theirs, 4)
    yield faster("one trivial run in the local sandbox", local, theirs, 8)
