"""The machines and clusters that can take runs."""

from dataclasses import dataclass, field
from typing import Any

from runner.store.connection import Store
from tasks.errors import BadInput

LOCAL = "local"


@dataclass
class Host:
    name: str
    kind: str
    options: dict[str, Any] = field(default_factory=dict)
    drained: bool = False
    capacity: dict[str, Any] = field(default_factory=dict)
    """What it reported at `seen_at`."""
    seen_at: float | None = None
    problem: str | None = None
    """Why it could not be reached at the last try."""


def every(store: Store) -> list[Host]:
    return [Host(**row) for row in store.rows("SELECT * FROM hosts ORDER BY name")]


def get(store: Store, name: str) -> Host:
    known = {host.name: host for host in every(store)}
    if name not in known:
        raise BadInput(
            f"There is no host {name!r}. Choose from {', '.join(known)}, "
            "or add it with `assay hosts add`."
        )
    return known[name]


def update(store: Store, name: str, **changes: object) -> None:
    store.update("hosts", {"name": name}, changes)


def save(store: Store, host: Host) -> None:
    with store.transaction():
        remove(store, host.name)
        store.insert("hosts", vars(host))


def remove(store: Store, name: str) -> None:
    store.execute("DELETE FROM hosts WHERE name = ?", name)


def in_demand(store: Store) -> set[str]:
    """The hosts that have a run, or that a queued run may go to."""
    names: set[str] = set()
    for row in store.rows("SELECT DISTINCT host, hosts FROM runs WHERE state != 'done'"):
        wanted = [row["host"]] if row["host"] else row["hosts"]
        names.update(wanted or [host.name for host in every(store)])
    return names
