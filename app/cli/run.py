import json
from typing import Any

import click

from app.cli.describe import show_runs, tell
from app.cli.output import dollars, duration, json_option, progress
from runner.control import client
from runner.sandbox import NAMES
from runner.store import Store
from runner.store.hosts import LOCAL
from tasks.errors import BadInput


def _options(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    options = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} has no value. Write it like trials=50.")
        try:
            options[name] = json.loads(text)
        except ValueError:
            options[name] = text
    return options


@click.command("run")
@click.argument("task")
@click.option("--agent", metavar="NAME", help="The agent to run, such as sweep.")
@click.option("--command", metavar="SH", help="A shell command to run as the agent.")
@click.option("--name", help="What results call this agent.")
@click.option("--model", help="The model that the agent may use.")
@click.option("--skill", "skills", multiple=True, help="A skill for the agent. Repeat for more.")
@click.option(
    "--option",
    "options",
    multiple=True,
    callback=_options,
    metavar="KEY=VALUE",
    help="A setting of the agent. Repeat for more.",
)
@click.option("--repeats", type=int, default=1, help="How many runs.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, help="Seed of the first run.")
@click.option("--time", "seconds", callback=duration, help="Time for the work. The default is 6h.")
@click.option("--tokens", type=click.IntRange(1, 2**62), help="Token budget of each run.")
@click.option("--cost", type=float, callback=dollars, metavar="USD", help="Budget of each run.")
@click.option("--host", "hosts", multiple=True, default=[LOCAL], help="Where. Repeat for more.")
@click.option("--sandbox", type=click.Choice(NAMES), help="The default is local.")
@click.option("--detach", is_flag=True, help="Queue the runs, and return at once.")
@json_option
def command(agent: str | None, detach: bool, **asked: Any) -> None:
    """Run an agent on a verified task, then score and audit the run.

    Runs go on if this command is interrupted. `assay runs stop` ends one.
    """
    if (agent is None) == (asked["command"] is None):
        raise BadInput("Give either --agent NAME or --command SH, as in --agent sweep.")
    store = Store()
    # It starts up while this process loads and checks the request.
    client.start_scheduler(store.home)
    from runner.control import queueing

    started = queueing.start(store, queueing.Request(agent=agent or "command", **asked))
    try:
        show_runs(store, started if detach else client.wait(store, started, tell))
    except KeyboardInterrupt:
        progress("\nThe runs go on. See `assay runs list`, or end one with `assay runs stop RUN`.")
        raise SystemExit(130) from None
