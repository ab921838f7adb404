"""From a request for runs to rows in the queue. Everything that can be refused is refused here."""

import secrets
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import JsonValue

from runner import gpus, keys, sandbox
from runner.control.client import wake
from runner.control.equipping import equip, give_skills
from runner.control.seals import open_sealed
from runner.judge import judge_name, required_judge
from runner.store import Store, hosts, runs, tasks
from runner.store.run import Role, Run
from runner.store.tasks import TaskRecord
from runner.worker import agents
from runner.worker.folder import RunFolder
from runner.worker.spec import RunSpec
from tasks.errors import BadInput, InfrastructureError
from tasks.folder import Task

DEFAULT_SECONDS = 6 * 3600
MAX_REPEATS = 10_000


@dataclass(frozen=True)
class Request:
    task: str
    agent: str = "command"
    command: str | None = None
    name: str | None = None
    """What results call the agent. The default is `agent`."""
    model: str | None = None
    skills: tuple[str, ...] = ()
    options: Mapping[str, JsonValue] = field(default_factory=dict)
    repeats: int = 1
    seed: int = 0
    """Of the first repeat. Each further one has the next."""
    seconds: float | None = None
    tokens: int | None = None
    cost: float | None = None
    hosts: tuple[str, ...] = (hosts.LOCAL,)
    """Empty means any host."""
    sandbox: str | None = None
    cores: int | None = None
    memory: int | None = None
    role: Role = "agent"


def start(store: Store, request: Request) -> list[Run]:
    """Queue the runs, and hand them to the scheduler with this process's model variables."""
    planned = plan(store, request)
    with store.transaction():
        for run in planned:
            enqueue(store, run)
    wake(store, planned)
    return planned


def plan(store: Store, request: Request) -> list[Run]:
    """The runs that the request asks for, checked but not stored."""
    record = tasks.get(store, request.task)
    if request.role == "agent":
        _require_verified(store, record)
    if not 1 <= request.repeats <= MAX_REPEATS:
        raise BadInput(f"Repeats is {request.repeats}. Give a number from 1 to {MAX_REPEATS:,}.")
    task = open_sealed(store.home, record)
    request = _with_possible_hosts(task, request)
    chosen = [hosts.get(store, name) for name in request.hosts] or hosts.every(store)
    brings_key = any(host.kind != "slurm" for host in chosen)
    first = equip(store.home, _spec(task, request), brings_key)
    agents.load(first.agent).check(task, first)
    specs = [_repeat(first, number) for number in range(request.repeats)]
    if all(host.name == hosts.LOCAL for host in chosen):
        _check_this_machine(store, task, first.sandbox)
    judge = judge_name(store.home) if request.role == "agent" else None
    if task.config.traits.needs_judge:
        judge = required_judge(store.home).name
    variables = sorted(keys.from_environment()) if judge or (first.model and brings_key) else []
    return [
        replace(_run(record, task, request, spec), judge=judge, variables=variables)
        for spec in specs
    ]


def enqueue(store: Store, run: Run, given: Path | None = None) -> Run:
    """`given` holds what an earlier attempt's agent was given, for this one to have the same."""
    run.queued_at = time.time()
    runs.add(store, run)
    # A transaction that was rolled back, or a restored store, may have left a folder with this id.
    folder = store.home.run(run.id)
    if folder.exists():
        folder.rename(folder.with_name(f"{run.id}.unclaimed-{secrets.token_hex(4)}"))
    if given and given.exists():
        shutil.copytree(given, RunFolder(folder).given, symlinks=True)
    elif run.skills:
        give_skills(RunSpec.model_validate(run.spec), RunFolder(folder))
    return run


def _require_verified(store: Store, record: TaskRecord) -> None:
    if record.withdrawn:
        raise BadInput(f"{record.name} was withdrawn: {record.withdrawn}. Choose another task.")
    if record.state != "verified":
        sealed = [v for v in tasks.versions(store, record.name) if v.state == "verified"]
        older = f", or run the sealed {record.name}@{sealed[-1].version}" if sealed else ""
        raise BadInput(
            f"{record.name} v{record.version} is not verified, so it does not run. "
            f"Run `assay task verify {record.name}`{older}."
        )


def _spec(task: Task, request: Request) -> RunSpec:
    resources = task.config.resources
    return RunSpec(
        agent=request.agent,
        command=request.command,
        model=request.model,
        skills=list(request.skills),
        options=dict(request.options),
        seed=request.seed,
        seconds=request.seconds or DEFAULT_SECONDS,
        tokens=request.tokens,
        cost=request.cost,
        sandbox=_required_sandbox(task, request) or "local",
        cores=request.cores or resources.cores,
        memory=request.memory or resources.memory,
        token=secrets.token_hex(4),
    )


def _repeat(first: RunSpec, number: int) -> RunSpec:
    return first.model_copy(update={"seed": first.seed + number, "token": secrets.token_hex(4)})


def _required_sandbox(task: Task, request: Request) -> str | None:
    """None leaves it to the host."""
    needs_docker = task.config.environment.image or task.config.environment.dockerfile
    return request.sandbox or ("docker" if needs_docker else None)


def _with_possible_hosts(task: Task, request: Request) -> Request:
    if not task.config.traits.runs_beside_labels:
        return request
    if request.hosts and hosts.LOCAL not in request.hosts:
        raise BadInput(
            f"{task.config.name} runs code from its test/labels, which never leave this machine. "
            "Use --host local."
        )
    return replace(request, hosts=(hosts.LOCAL,))


def _check_this_machine(store: Store, task: Task, sandbox_name: str) -> None:
    backend = sandbox.backend(sandbox_name, store.home.environments)
    if problem := backend.problem():
        raise InfrastructureError(problem)
    needed = task.config.resources.gpus
    if needed and needed > (found := len(gpus.read_gpus())):
        raise InfrastructureError(
            f"{task.config.name} needs {needed} GPU(s), and this machine shows {found}. "
            "Check the driver with `assay doctor`, or choose a GPU host with --host."
        )


def _run(record: TaskRecord, task: Task, request: Request, spec: RunSpec) -> Run:
    resources = task.config.resources
    return Run(
        role=request.role,
        kind=record.kind,
        task=record.name,
        task_version=record.version,
        task_hash=record.hash,
        domain=record.domain,
        metric=record.metric,
        direction=record.direction,
        published=record.published,
        baseline=record.baseline,
        validation_baseline=record.validation_baseline,
        agent=request.name or request.agent,
        model=spec.model,
        skills=spec.skills,
        seed=spec.seed,
        sandbox=spec.sandbox,
        time_limit=spec.seconds,
        token_limit=spec.tokens,
        cost_limit=spec.cost,
        spec=spec.model_dump(mode="json"),
        hosts=list(request.hosts),
        needs={
            "cores": spec.cores or 1,
            "memory": spec.memory,
            "sandbox": _required_sandbox(task, request),
            "gpus": resources.gpus,
            "gpu_memory": resources.gpu_memory or 0,
        },
    )
