"""Adding, checking, draining and removing hosts: `assay hosts`, key by key."""

from pydantic import ValidationError

from app.tui.frame.dialogs import Confirm, Field, Notice, SlowForm
from app.tui.frame.view import View
from app.tui.widgets.line import Line, Span
from runner.control import hosting
from runner.control.doctor import Check
from runner.host.options import HostOptions
from runner.store import Store
from runner.store.hosts import Host
from tasks.errors import BadInput, CheckFailed, explain

_MARKS: dict[str, Span] = {"ok": ("✓", "good"), "failed": ("✗", "bad")}
_OF_CLUSTERS = ("partition", "account", "key_file")


def add_form(view: View) -> SlowForm:
    fields = [
        Field("name", "Name", hint="Such as a Host of your ssh settings"),
        Field("address", "Address", hint="user@host, if that is not the name"),
        Field("kind", "Kind", choices=["ssh", "slurm"]),
        Field("partition", "Partition", hint="For Slurm"),
        Field("account", "Account", hint="For Slurm"),
        Field("key_file", "Key file", hint="For Slurm: a file there, with the model keys"),
    ]
    return SlowForm(
        "Add a host", fields, _add, lambda name: view.assay.say(f"Added {name}.", "good")
    )


def _add(store: Store, values: dict[str, str]) -> str:
    name, slurm = values["name"], values["kind"] == "slurm"
    cluster = {field: values[field] for field in _OF_CLUSTERS if values[field]}
    if cluster and not slurm:
        raise BadInput("Those fields are for a cluster. Choose the kind slurm, or empty them.")
    address = values["address"] or (None if slurm else name)
    try:
        options = HostOptions.model_validate(
            {"address": address, "cluster": cluster if slurm else None}
        )
    except ValidationError as error:
        raise explain("The host", error) from None
    failed = [it for it in hosting.add(store, name, options) if it.status == "failed"]
    if failed:
        raise CheckFailed("\n".join(f"{it.name}: {it.detail}" for it in failed))
    return name


def check(view: View, host: Host) -> None:
    async def show(checks: list[Check]) -> None:
        if view.assay.screen is view:
            await view.assay.open(Notice(f"Checks of {host.name}", [*map(_check_line, checks)]))
        elif any(it.status == "failed" for it in checks):
            view.assay.say(f"{host.name} needs mending. Check it again to see why.", "bad")
        else:
            view.assay.say(f"{host.name} can take runs.", "good")

    title = f"Checking {host.name}"
    view.in_background(title, lambda store, tell: hosting.check(store, host.name, tell), show)


def _check_line(found: Check) -> Line:
    return [_MARKS.get(found.status, ("○", "dim")), (f" {found.name}: ", "bold"), found.detail]


def drain(view: View, host: Host) -> None:
    news = f"{host.name} takes {'runs again' if host.drained else 'no more runs'}."
    view.in_background(
        f"Changing {host.name}",
        lambda store, _: hosting.drain(store, host.name, drained=not host.drained),
        lambda _: view.assay.say(news),
    )


def removal(view: View, host: Host) -> Confirm:
    lost = bool(host.problem)

    def remove() -> None:
        title = f"Removing {host.name}"
        view.in_background(title, lambda store, _: hosting.remove(store, host.name, lost))

    given_up = " Its unfinished runs are given up as lost, and tried again." if lost else ""
    return Confirm(f"Remove {host.name}?", f"Its past runs stay on record.{given_up}", remove)
