"""Adding, checking, draining and removing hosts."""

import re
import time
from collections.abc import Callable

from runner import sandbox
from runner.control import launchers
from runner.control.client import wake
from runner.control.doctor import Check
from runner.control.launchers import HostUnreachable
from runner.control.placing import MIN_FREE_DISK
from runner.control.remote.link import Link
from runner.host import checks
from runner.host.capacity import Capacity
from runner.host.options import HostOptions
from runner.store import Store, hosts, runs
from runner.store.hosts import LOCAL, Host
from tasks.errors import BadInput, InfrastructureError
from tasks.units import show_size

Progress = Callable[[str], None]
_LOGOUT_GRACE = 2.0


def add(
    store: Store, name: str, options: HostOptions, progress: Progress = lambda _: None
) -> list[Check]:
    """Install the worker and check the host. It is added, or set up anew, unless a check failed."""
    if name == LOCAL or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9@._-]{0,99}", name):
        raise BadInput(f"{name!r} cannot name a host. Use letters, digits, dots and dashes.")
    _require_idle(store, name, "set it up anew")
    progress(f"Connecting to {name}.")
    capacity, found = _examine(name, options, progress)
    if all(check.status != "failed" for check in found):
        kind = "slurm" if options.cluster else "ssh"
        described = options.model_dump(mode="json"), capacity.model_dump(mode="json")
        hosts.save(store, Host(name, kind, described[0], False, described[1], time.time()))
        _wake_if_needed(store)
    return found


def check(store: Store, name: str, progress: Progress = lambda _: None) -> list[Check]:
    """Try the connection, the sandboxes, the GPUs and the disk now."""
    host = hosts.get(store, name)
    try:
        if name == LOCAL:
            capacity = launchers.for_host(host, store.home, lambda: None).capacity()
            problems = {n: checks.sandbox_problem(store.home, n) for n in sandbox.NAMES}
            found = [*_sandboxes(problems, "local"), _devices(capacity), _disk(capacity)]
        else:
            capacity, found = _examine(name, HostOptions.model_validate(host.options), progress)
    except InfrastructureError as error:
        hosts.update(store, name, problem=str(error))
        raise
    reported = capacity.model_dump(mode="json")
    hosts.update(store, name, capacity=reported, seen_at=time.time(), problem=None)
    return found


def drain(store: Store, name: str, drained: bool = True) -> Host:
    """A drained host finishes its runs and takes no more."""
    hosts.update(store, hosts.get(store, name).name, drained=drained)
    _wake_if_needed(store)
    return hosts.get(store, name)


def clean(store: Store, name: str) -> None:
    """Free the tasks and environments there. They travel again when a run needs them."""
    if name == LOCAL:
        raise BadInput("That is this machine. Use `assay gc`.")
    _require_idle(store, name, "clean it")
    with Link(HostOptions.model_validate(hosts.get(store, name).options)) as link:
        link.ask("clean")


def remove(store: Store, name: str, lost: bool = False) -> None:
    """With `lost`, its unfinished runs end as the infrastructure's, and are retried."""
    if name == LOCAL:
        raise BadInput("This machine cannot be removed. Use `assay hosts drain local`.")
    with store.transaction():
        host = hosts.get(store, name)
        if not (lost and host.problem):
            _require_idle(store, name, "remove it. For a host that no longer answers, add --lost")
        for run in runs.unfinished(store, "working", "predicting"):
            if run.host == name:
                ending = {"owner": "infrastructure", "reason": f"its host {name} was lost"}
                runs.update(store, run, state="auditing", waiting=None, **ending)
        hosts.remove(store, name)
    _wake_if_needed(store)


def _examine(name: str, options: HostOptions, progress: Progress) -> tuple[Capacity, list[Check]]:
    try:
        with Link(options, progress) as link:
            capacity = Capacity.model_validate(link.ask("capacity"))
            if options.cluster:
                link.ask("check_cluster")
                accepted = "takes jobs. Each run checks the sandbox and the GPUs of its node."
                return capacity, [Check("Slurm", "ok", accepted), _disk(capacity)]
            progress("Trying the sandboxes.")
            problems = {n: link.ask("sandbox_problem", name=n) for n in sandbox.NAMES}
            found = _sandboxes(problems, options.sandbox or "local")
            progress("Logging out, to see whether a worker would survive.")
            return capacity, [*found, _devices(capacity), _disk(capacity), _logout(link)]
    except HostUnreachable as error:
        raise HostUnreachable(f"{name} cannot be reached. {error}") from None


def _sandboxes(problems: dict[str, str | None], default: str) -> list[Check]:
    found = []
    for name, problem in problems.items():
        if problem is None:
            found.append(Check(f"{name} sandbox", "ok", "works"))
        elif name != default:
            found.append(Check(f"{name} sandbox", "absent", problem))
        else:
            working = next((other for other in problems if problems[other] is None), None)
            instead = f" Or add the host with --sandbox {working}." if working else ""
            found.append(Check(f"{name} sandbox", "failed", problem + instead))
    return found


def _devices(capacity: Capacity) -> Check:
    machine = f"{capacity.cores} cores, {show_size(capacity.memory)}"
    if not capacity.gpus:
        return Check("GPUs", "absent", f"None, or no NVIDIA driver. {machine}.")
    return Check("GPUs", "ok", f"{', '.join(gpu.name for gpu in capacity.gpus)}. {machine}.")


def _disk(capacity: Capacity) -> Check:
    free = f"{show_size(capacity.free_disk)} free"
    if capacity.free_disk < MIN_FREE_DISK:
        return Check("disk", "failed", f"{free}. Free some, or choose another --folder.")
    return Check("disk", "ok", free)


def _logout(link: Link) -> Check:
    pid = link.ask("leave_probe")
    link.close()
    time.sleep(_LOGOUT_GRACE)
    if link.ask("end_probe", pid=pid):
        return Check("logout", "ok", "a worker survives it")
    mend = "Run `loginctl enable-linger` there, or have KillUserProcesses turned off."
    return Check("logout", "failed", f"The host kills a user's processes at logout. {mend}")


def _require_idle(store: Store, name: str, purpose: str) -> None:
    if live := [r.id for r in runs.unfinished(store, "working", "predicting") if r.host == name]:
        raise BadInput(
            f"{name} still has {', '.join(live)}. Drain it and wait, or stop them, then {purpose}."
        )


def _wake_if_needed(store: Store) -> None:
    if runs.count_unfinished(store):
        wake(store)
