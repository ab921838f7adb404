"""200 live runs: a real scheduler copies their journals into the store, and the app shows them.

One process stands in for the workers. It holds their locks, and writes their journals.
"""

import fcntl
import itertools
import multiprocessing
import time
from contextlib import ExitStack, contextmanager, suppress
from statistics import quantiles

import psutil

from audit import events as e
from runner.control import client, queueing
from runner.control.watching import MAX_LAUNCHES
from runner.journal import Journal
from runner.store import runs
from runner.worker.folder import RunFolder
from tests.benchmarks.first_frame import RUNS_TAB
from tests.benchmarks.measuring import Figure, show_share, store_with_task, under
from tests.rigs import tiny
from tests.rigs.pseudo_terminal import session

RATE = 10


def start_runs(store, count, held):
    """The journal of each run, by its id."""
    journals = {}
    for run in queueing.plan(store, queueing.Request("tiny", command="true", repeats=count)):
        queueing.enqueue(store, run)
        # Should this process be killed, the scheduler must not start 200 real workers.
        runs.update(store, run, state="working", host="local", launches=MAX_LAUNCHES)
        folder = RunFolder(store.home.run(run.id))
        folder.path.mkdir(parents=True)
        fcntl.flock(held.enter_context(folder.lock.open("a")), fcntl.LOCK_EX)
        journals[run.id] = Journal(folder.journal)
        journals[run.id].append(e.StageStarted(stage="work"))
    return journals


def agent_at_work():
    """Of every 50 events, 47 are lines of a training's output."""
    for number in itertools.count():
        call = f"bash-{number}"
        yield e.ToolCall(call=call, tool="bash", arguments={"command": f"python train.py {number}"})
        for epoch in range(47):
            yield e.Output(call=call, text=f"epoch {epoch}  loss 0.371\n")
        yield e.ToolResult(call=call, exit_code=0, seconds=4.7)
        yield e.Validated(score=0.8 + number % 50 / 1000, snapshot="")


def feed(journals, written):
    # Each run starts at another point of its round.
    agents = [itertools.islice(agent_at_work(), n % 50, None) for n in range(len(journals))]
    began = time.monotonic()
    for tick in itertools.count(1):
        for journal, agent in zip(journals, agents, strict=True):
            journal.append(next(agent))
        written.value += len(journals)
        time.sleep(max(0, began + tick / RATE - time.monotonic()))


@contextmanager
def feeding(journals):
    """Yields a function that gives the events written each second so far."""
    fork = multiprocessing.get_context("fork")
    written, began = fork.Value("q"), time.monotonic()
    feeder = fork.Process(target=feed, args=(journals, written))
    feeder.start()
    try:
        yield lambda: written.value / (time.monotonic() - began)
    finally:
        feeder.kill()
        feeder.join()


@contextmanager
def scheduler_of(store):
    client.wake(store)
    [scheduler] = tiny.own_processes(store.home, "runner.control.scheduler")
    try:
        yield scheduler
    finally:
        with suppress(psutil.NoSuchProcess):
            scheduler.kill()
            scheduler.wait()


def delays(app, journal, count):
    for number in range(count):
        journal.append(e.Message(role="agent", text=f"news-{number}."))
        yield app.until(f"news-{number}.")
        app.core_share(0.13)


def answers(app, run_ids):
    for run_id in run_ids:
        yield app.until(f"> {run_id}", "j")
        app.core_share(0.07)


def measure(quick):
    count, samples = (10, 5) if quick else (200, 100)
    with store_with_task() as store, ExitStack() as held:
        journals = start_runs(store, count + 1, held)
        *busy, watched = journals
        rate = held.enter_context(feeding([journals[run_id] for run_id in busy]))
        scheduler = held.enter_context(scheduler_of(store))
        app = held.enter_context(session(RUNS_TAB, store.home))
        app.until(watched)
        app.core_share(2)

        def cpu_seconds():
            """With the scheduler's children, which audit the live runs."""
            return app.cpu_seconds() + sum(scheduler.cpu_times()[:4])

        began, used = time.monotonic(), cpu_seconds()
        shown = list(delays(app, journals[watched], samples))
        share = (cpu_seconds() - used) / (time.monotonic() - began)
        answered = list(answers(app, reversed(busy[-samples:])))
        assert len(runs.unfinished(store, "working")) == count + 1
        yield Figure(f"{count} live runs", f"{rate():,.0f} events a second")
    yield under(f"from journal to screen, worst of {samples}", max(shown), 0.5)
    yield under("a key's answer, 95th percentile", quantiles(answered, n=20)[-1], 0.05)
    yield under("the scheduler and the app together", share, 1, show_share)
