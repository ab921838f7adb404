"""The second stage: a snapshot's `predict`, in a fresh sandbox."""

import time
from collections.abc import Callable
from pathlib import Path

from runner.files import remove_tree
from runner.sandbox.base import Sandbox
from runner.worker.copying import Copy
from runner.worker.endings import await_disk_verdict
from runner.worker.recording import Call
from runner.worker.stages import Stages
from runner.worker.windows import Feeder
from tasks.errors import InfrastructureError
from tasks.scoring import refuse_unsafe_output
from tasks.tree import walk
from tasks.units import show_duration

_TICK = 0.1


def predict(
    stages: Stages, snapshot: Path, split: str, output: Path, call: Call, tick: Callable[[], None]
) -> str | None:
    """Fill `output` from the inputs of `split`. Returns what went wrong, if anything did.

    `tick` is called while it waits, and may raise to give up.
    """
    inputs = stages.task.path / split / "inputs"
    work = stages.new_folder("predict")
    remove_tree(output)
    output.mkdir(parents=True)
    try:
        Copy().tree(snapshot, work / "repo")
        feeder = None
        shown, written = inputs, output
        if stages.task.config.data.shape == "stream":
            # It sees no window, and cannot go back to an answer that it has given.
            feeder = Feeder(inputs / "windows.jsonl", output / "predictions.csv", call.on_output)
            shown, written = work / "inputs", work / "output"
            shown.mkdir()
            written.mkdir()
        sandbox = stages.predict(work / "repo", shown, written)
        try:
            fault = run_second_stage(stages, sandbox, feeder, call, tick)
        finally:
            sandbox.close()
            if feeder:
                feeder.close()
    finally:
        remove_tree(work)
    unusable = _unusable(output, stages.task.config.resources.disk)
    if unusable or sandbox.breach == "disk":
        remove_tree(output)
    return fault or unusable


def _unusable(output: Path, allowance: int) -> str | None:
    if unsafe := refuse_unsafe_output(output):
        return unsafe.reason
    # A sparse file takes no room, but all of its length would be hashed and sent.
    if sum(path.lstat().st_size for path, _ in walk(output)) > allowance:
        return "the output is larger than the run's disk allowance"
    return None


def run_second_stage(
    stages: Stages, sandbox: Sandbox, feeder: Feeder | None, call: Call, tick: Callable[[], None]
) -> str | None:
    try:
        return _run(stages, sandbox, feeder, call, tick)
    except (InfrastructureError, OSError):
        await_disk_verdict(sandbox)
        if sandbox.breach != "disk":
            raise
        return f"{stages.task.config.traits.second_stage} passed the run's disk allowance"


def _run(
    stages: Stages, sandbox: Sandbox, feeder: Feeder | None, call: Call, tick: Callable[[], None]
) -> str | None:
    config = stages.task.config
    name = config.traits.second_stage
    deadline = time.monotonic() + config.resources.predict_time
    on_output = feeder.on_output if feeder else call.on_output
    process = sandbox.start(config.commands.predict, on_output, with_input=feeder is not None)
    if feeder:
        feeder.begin(process)
    while (status := process.wait(_TICK)) is None:
        tick()
        if feeder and feeder.fault:
            return feeder.fault
        if time.monotonic() > deadline:
            return f"{name} took over {show_duration(config.resources.predict_time)}"
    if sandbox.breach:
        return f"{name} passed the run's {sandbox.breach} allowance"
    if status != 0:
        last = call.output.strip().rpartition("\n")[2][-200:]
        return f"{name} exited with status {status}" + (f": {last}" if last else "")
    return feeder.fault or feeder.unanswered() if feeder else None
