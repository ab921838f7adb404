"""What needs an operator's attention, and the user's command that is told of it."""

import logging
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from runner.settings import read_table
from runner.store import Store, alerts, hosts, runs
from runner.store.run import Run
from tasks.schema import Duration, Size
from tasks.units import show_duration, show_size

_COMMAND_TIME = 60

log = logging.getLogger(__name__)


class Settings(BaseModel, extra="forbid"):
    stalled: Duration = 15 * 60
    idle_gpu: Duration = 15 * 60
    low_disk: Size = 5 * 2**30
    command: str | None = None


@dataclass(frozen=True)
class Alert:
    event: str
    """stalled, idle_gpu, needs_key, flagged, low_disk or lost_host."""
    subject: str
    """A run's id or a host's name."""
    message: str


def current(store: Store, now: float | None = None) -> list[Alert]:
    settings = read_table(store.home.settings, "alerts", Settings)
    now = now or time.time()
    found = list(_of_hosts(store, settings))
    lost = {alert.subject for alert in found if alert.event == "lost_host"}
    for run in runs.unfinished(store, "working", "predicting", "auditing"):
        if run.host not in lost:
            found += _of_run(run, settings, now)
    return found + _of_keys(store)


def notify(store: Store) -> None:
    """Call the user's command once for each alert that is new since the last call."""
    command = read_table(store.home.settings, "alerts", Settings).command
    if not command:
        return
    found = {(alert.event, alert.subject): alert for alert in current(store)}
    for key in alerts.keep_only(store, list(found)):
        alert = found[key]
        told = {"ASSAY_EVENT": alert.event, "ASSAY_SUBJECT": alert.subject}
        variables = os.environ | told | {"ASSAY_MESSAGE": alert.message.replace("\0", "")}
        try:
            subprocess.run(command, shell=True, env=variables, timeout=_COMMAND_TIME, check=True)
        except subprocess.SubprocessError as error:
            log.warning("the alert command failed: %s", error)


def _of_hosts(store: Store, settings: Settings) -> Iterator[Alert]:
    for host in hosts.every(store):
        free = host.capacity.get("free_disk")
        if host.problem:
            yield Alert("lost_host", host.name, f"{host.name} does not answer: {host.problem}")
        elif free is not None and free < settings.low_disk:
            yield Alert("low_disk", host.name, f"{host.name} has {show_size(free)} of disk free.")


def _of_run(run: Run, settings: Settings, now: float) -> Iterator[Alert]:
    if run.flag_count:
        yield Alert("flagged", run.id, f"{run.id} has {run.flag_count} flag(s).")
    if run.state != "working":
        return
    if (quiet := now - (run.active_at or now)) > settings.stalled:
        yield Alert("stalled", run.id, f"{run.id} has done nothing for {show_duration(quiet)}.")
    if (idle := now - (run.gpu_idle_since or now)) > settings.idle_gpu:
        yield Alert(
            "idle_gpu", run.id, f"{run.id} has left its GPU idle for {show_duration(idle)}."
        )


def _of_keys(store: Store) -> list[Alert]:
    """One alert for all of them, since one command mends them all."""
    run = alerts.first_waiting(store, "waits for its key")
    return [Alert("needs_key", run[0], f"{run[0]} {run[1]}.")] if run else []
