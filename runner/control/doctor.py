"""Checks of this machine. Each that fails names its mend."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from runner import gpus, keys, sandbox
from runner.control.launchers.local import Settings
from runner.control.placing import MIN_FREE_DISK
from runner.home import Home
from runner.judge import judge_name
from runner.settings import read_table
from runner.store import Store, hosts, runs
from tasks.errors import AssayError
from tasks.units import show_size

Status = Literal["ok", "absent", "failed"]

_PROGRAMS = {
    "git": ("importing repositories", "git"),
    "ssh": ("SSH hosts", "openssh-client"),
    "npm": ("installing Claude Code and Codex", "nodejs and npm"),
}


@dataclass(frozen=True)
class Check:
    """What is `absent` is needed only for some uses. What `failed` stops every run."""

    name: str
    status: Status
    detail: str


def examine() -> list[Check]:
    try:
        home = Home.find()
    except AssayError as error:
        return [Check("store", "failed", str(error))]
    return [
        _guarded("store", lambda: _store(home)),
        _guarded("settings", lambda: _settings(home)),
        _disk(home),
        *_sandboxes(home),
        _gpus(),
        *_programs(),
        _keys(),
        _guarded("judge", lambda: _judge(home)),
        *_hosts(home),
    ]


def _guarded(name: str, check: Callable[[], tuple[Status, str]]) -> Check:
    try:
        return Check(name, *check())
    except AssayError as error:
        return Check(name, "failed", str(error))


def _store(home: Home) -> tuple[Status, str]:
    with Store(home) as store:
        if damage := store.damage():
            return "failed", f"{home.database} is damaged ({damage}). Restore a backup."
        unfinished = runs.count_unfinished(store)
    waiting = f"; {unfinished} unfinished, which `assay runs wait` sees through" * bool(unfinished)
    return "ok", f"{home.path}{waiting}"


def _settings(home: Home) -> tuple[Status, str]:
    read_table(home.settings, "local", Settings)
    return "ok", f"{home.settings}" if home.settings.exists() else "the defaults"


def _disk(home: Home) -> Check:
    free = shutil.disk_usage(home.path).free
    if free < MIN_FREE_DISK:
        return Check("disk", "failed", f"{show_size(free)} free. Free some, or run `assay gc`.")
    return Check("disk", "ok", f"{show_size(free)} free")


def _sandboxes(home: Home) -> Iterator[Check]:
    problems = {name: sandbox.backend(name, home.environments).problem() for name in sandbox.NAMES}
    missing: Status = "failed" if all(problems.values()) else "absent"
    for name, problem in problems.items():
        yield Check(f"{name} sandbox", missing if problem else "ok", problem or "works")


def _gpus() -> Check:
    if names := [gpu.name for gpu in gpus.read_gpus()]:
        return Check("GPUs", "ok", ", ".join(names))
    mend = "For tasks that need one, install NVIDIA's driver or use `assay hosts add`."
    return Check("GPUs", "absent", f"None here. {mend}")


def _programs() -> Iterator[Check]:
    for program, (use, package) in _PROGRAMS.items():
        if path := shutil.which(program):
            yield Check(program, "ok", path)
        else:
            yield Check(program, "absent", f"Needed for {use}. Install {package}.")


def _keys() -> Check:
    if names := [name for name in keys.from_environment() if name.endswith("_KEY")]:
        return Check("model keys", "ok", " and ".join(names))
    return Check(
        "model keys", "absent", "For model agents, set ANTHROPIC_API_KEY or OPENAI_API_KEY."
    )


def _judge(home: Home) -> tuple[Status, str]:
    model = judge_name(home)
    if model is None:
        return "absent", "The audit's two model layers are skipped. Set ASSAY_JUDGE_MODEL."
    if "ANTHROPIC_API_KEY" not in keys.from_environment():
        return "failed", f"{model} has no key, so audits are incomplete. Set ANTHROPIC_API_KEY."
    return "ok", model


def _hosts(home: Home) -> Iterator[Check]:
    try:
        with Store(home) as store:
            known = hosts.every(store)
    except AssayError:
        return
    for host in known:
        if host.problem:
            yield Check(f"host {host.name}", "absent", host.problem)
