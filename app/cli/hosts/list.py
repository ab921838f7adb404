import time
from collections import Counter
from dataclasses import asdict

import click

from app.cli.output import json_option, show, table, wants_json
from runner import sandbox
from runner.store import Store, hosts, runs
from runner.store.hosts import Host
from tasks.units import show_duration, show_size

_HEADER = ("HOST", "KIND", "STATE", "RUNS", "GPUS", "DISK FREE", "AS OF")


@click.command("list")
@json_option
def command() -> None:
    """List the hosts, as they were last seen."""
    store = Store()
    live = Counter(run.host for run in runs.unfinished(store, "working", "predicting"))
    known = hosts.every(store)
    for host in known:
        if wants_json() and host.name == hosts.LOCAL and host.capacity:
            host.capacity["sandboxes"] = sandbox.working(store.home.environments)
    values = [asdict(host) | {"state": _state(host), "runs": live[host.name]} for host in known]
    lines = [table(_HEADER, [_row(host, live[host.name]) for host in known])]
    lines += [f"{host.name}: {host.problem}" for host in known if host.problem]
    show(values, "\n".join(lines))


def _state(host: Host) -> str:
    return "lost" if host.problem else "drained" if host.drained else "up"


def _row(host: Host, live: int) -> list[object]:
    cards = Counter(gpu["name"] for gpu in host.capacity.get("gpus", []))
    gpus = ", ".join(f"{count} x {name}" for name, count in cards.items())
    disk = show_size(host.capacity["free_disk"]) if host.capacity else None
    age = f"{show_duration(time.time() - host.seen_at)} ago" if host.seen_at else None
    return [host.name, host.kind, _state(host), live, gpus or None, disk, age]
