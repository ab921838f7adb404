"""The first stage: the agent works in a thread, while this one watches its limits."""

import json
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from audit.events import AgentStarted, Ending, Telemetry, Touched, WorkEnded
from runner.files import sync_tree
from runner.journal import Journal
from runner.sandbox.base import Mount
from runner.worker import agents, programs
from runner.worker.copying import TooLarge
from runner.worker.endings import TOO_LARGE, await_disk_verdict, blame, low_disk, stop_request
from runner.worker.folder import RunFolder
from runner.worker.hardware import own_gpus
from runner.worker.stages import Stages
from runner.worker.workbench import Workbench, WorkOver
from tasks.tree import content_hash

_TICK = 0.1
_TELEMETRY_EVERY = 10.0


def work(stages: Stages, folder: RunFolder, journal: Journal, keys: Mapping[str, str]) -> WorkEnded:
    agent = agents.load(stages.job.spec.agent)
    bench = Workbench(stages, folder, journal)
    messages = [""]

    def run_agent() -> None:
        with _endings(bench):
            messages.append(agent.work(bench))
            bench.end(_limit_passed(bench) or Ending(owner="agent", reason="finished"))

    version = (bench.spec.program and bench.spec.program.version) or agent.version
    skills = {skill.name: content_hash(skill.folder) for skill in bench.skills}
    bench.emit(AgentStarted(name=bench.spec.agent, version=version, skills=skills))
    with ExitStack() as opened:
        opened.callback(bench.close)
        _open_sandbox(bench, keys, opened)
        opened.callback(bench.over.set)
        threading.Thread(target=run_agent, daemon=True).start()
        _watch(bench, journal)
        seconds = bench.budget.elapsed
        _blame_for_a_full_disk(bench)
        bench.emit(_telemetry(bench))
    return _secure(bench, messages[-1], seconds)


def _open_sandbox(bench: Workbench, keys: Mapping[str, str], opened: ExitStack) -> None:
    tools = bench.stages.new_folder("tools")
    served = programs.Programs(tools, _programs(bench))
    opened.callback(served.close)
    mounts, variables, ports = [Mount(tools, programs.INSIDE)], {}, {}
    if bench.spec.model:
        from runner.worker import models

        mounts += models.mounts(bench)
        bench.gateway = models.open_gateway(bench, tools, keys)
        opened.callback(bench.gateway.close)
        variables, ports = models.variables(bench, bench.gateway), models.PORTS
    path = [f"{programs.INSIDE}/bin"]
    bench.sandbox = bench.stages.work(bench.workspace, mounts, path, variables, ports)
    opened.callback(bench.sandbox.close)
    bench.folder.shell.write_text(json.dumps(bench.sandbox.shell_command()))
    opened.callback(bench.folder.shell.unlink)


def _programs(bench: Workbench) -> dict[str, programs.Program]:
    def validate() -> dict[str, object]:
        with _endings(bench):
            result = bench.validate()
            if result.score is None:
                return {"ok": False, "score": None, "text": f"No score: {result.reason}"}
            text = f"validation {bench.task.config.metric.name}: {result.score:.6g}"
            return {"ok": True, "score": result.score, "text": text}
        return {}

    def submit() -> dict[str, object]:
        if bench.submit_refusal:
            return {"ok": False, "text": bench.submit_refusal}
        with _endings(bench):
            name = bench.submit()
            return {"ok": True, "snapshot": name, "text": f"Submitted snapshot {name}."}
        return {}

    def budget() -> dict[str, object]:
        left = bench.budget
        amounts = {"seconds": left.seconds_left, "tokens": left.tokens_left, "cost": left.cost_left}
        return {"ok": True, **amounts, "text": left.describe()}

    return {"validate": validate, "submit": submit, "budget": budget}


@contextmanager
def _endings(bench: Workbench) -> Iterator[None]:
    """Whatever goes wrong inside ends the work, and is given an owner."""
    try:
        yield
    except WorkOver:
        pass
    except Exception as error:
        if not bench.over.is_set():
            traceback.print_exc()
        bench.end(_limit_passed(bench) or blame(error))


def _watch(bench: Workbench, journal: Journal) -> None:
    measured = time.monotonic()
    while not bench.over.wait(_TICK):
        bench.recorder.flush()
        _note_touch(bench)
        if low_disk(bench.folder):
            await_disk_verdict(bench.sandbox)
        ending = stop_request(bench.folder) or _limit_passed(bench) or low_disk(bench.folder)
        if ending:
            bench.end(ending)
        elif time.monotonic() - measured > _TELEMETRY_EVERY:
            measured = time.monotonic()
            bench.emit(_telemetry(bench))
            journal.sync()
    _note_touch(bench)


def _limit_passed(bench: Workbench) -> Ending | None:
    if bench.sandbox.breach:
        return Ending(owner="agent", reason=f"passed the run's {bench.sandbox.breach} allowance")
    return bench.budget.exhausted()


def _blame_for_a_full_disk(bench: Workbench) -> None:
    """Whatever failed first on a full disk, an agent that filled it owns the ending."""
    if bench.ending and bench.ending.owner == "infrastructure" and low_disk(bench.folder):
        await_disk_verdict(bench.sandbox)
        if bench.sandbox.breach == "disk":
            bench.ending = TOO_LARGE


def _note_touch(bench: Workbench) -> None:
    if bench.folder.touched.exists():
        bench.emit(Touched(who=bench.folder.touched.read_text(errors="replace") or "someone"))
        bench.folder.touched.unlink()


def _telemetry(bench: Workbench) -> Telemetry:
    use, gpus = bench.sandbox.use(), own_gpus(bench.stages.job)
    return Telemetry(cpu_seconds=use.cpu_seconds, memory=use.memory, gpus=gpus)


def _secure(bench: Workbench, message: str, seconds: float) -> WorkEnded:
    """Put what the agent left safely on disk."""
    assert bench.ending is not None
    ending, final = bench.ending, None
    if ending.owner != "infrastructure":
        try:
            final = bench.snapshots.take()
            sync_tree(bench.snapshots.path(final))
        except TooLarge:
            ending = TOO_LARGE
        except OSError as error:
            ending = ending if bench.submitted or ending == TOO_LARGE else blame(error)
    return WorkEnded(
        ending=ending,
        snapshot=bench.submitted or final,
        final=final,
        message=message,
        seconds=seconds,
    )
