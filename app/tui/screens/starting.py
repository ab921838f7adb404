"""The form that starts runs: `assay run`, field by field."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar, cast

from app.tui.application import Assay
from app.tui.frame.dialogs import Field, SlowForm
from app.tui.screens.runs import RunsView
from runner.store import Store, hosts, monitor
from runner.store.run import Run
from tasks.errors import BadInput
from tasks.units import parse_duration

Number = TypeVar("Number", int, float)
ANY_HOST = "any"


def start_form(app: Assay, task: str = "") -> SlowForm:
    from runner.sandbox import NAMES
    from runner.worker.agents.catalog import list_agents

    others = [host.name for host in hosts.every(app.store) if host.name != hosts.LOCAL]
    fields = [
        Field("task", "Task", task, choices=monitor.runnable_tasks(app.store)),
        Field("agent", "Agent", "sweep", choices=[a.name for a in list_agents(app.store.home)]),
        Field("command", "Command", hint="A line of shell, to run in place of the agent"),
        Field("model", "Model", hint="For agents that use one"),
        Field("skills", "Skills", hint="Names, with spaces between"),
        Field("repeats", "Repeats", hint="1"),
        Field("time", "Time", hint="6h"),
        Field("tokens", "Tokens", hint="No limit"),
        Field("cost", "Cost, USD", hint="No limit"),
        Field("host", "Host", choices=[hosts.LOCAL, *others, ANY_HOST]),
        Field("sandbox", "Sandbox", choices=["default", *NAMES]),
    ]
    return SlowForm("Start runs", fields, _start, partial(_started, app))


def _start(store: Store, values: dict[str, str]) -> list[Run]:
    from runner.control import queueing

    request = queueing.Request(
        task=values["task"],
        agent="command" if values["command"] else values["agent"],
        command=values["command"] or None,
        model=values["model"] or None,
        skills=tuple(values["skills"].replace(",", " ").split()),
        repeats=_number(values, "repeats", int, "4") or 1,
        seconds=_number(values, "time", parse_duration, "90s, 15m or 6h"),
        tokens=_number(values, "tokens", int, "2000000"),
        cost=_number(values, "cost", float, "12.50"),
        hosts=() if values["host"] == ANY_HOST else (values["host"],),
        sandbox=None if values["sandbox"] == "default" else values["sandbox"],
    )
    return queueing.start(store, request)


def _number(
    values: dict[str, str], name: str, parse: Callable[[str], Number], example: str
) -> Number | None:
    if not values[name]:
        return None
    with suppress(ValueError):
        if 0 < (number := parse(values[name])) < 2**62:
            return number
    raise BadInput(
        f"{name.title()} is {values[name]!r}. Give an amount above zero, like {example}."
    )


async def _started(app: Assay, started: list[Run]) -> None:
    cast(RunsView, await app.open_tab("runs")).select(started[0])
    names = started[0].id + (f" to {started[-1].id}" if len(started) > 1 else "")
    app.say(f"Queued {names}. Press enter to watch.", "good")
