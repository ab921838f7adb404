"""A person's shell in a live sandbox. The run is marked as touched before the shell can open."""

from audit.people import login_name
from runner.control import launchers
from runner.store import Store, hosts, runs
from tasks.errors import BadInput


def shell_command(store: Store, run_id: str) -> list[str]:
    """The command to run on a terminal."""
    run = runs.get(store, run_id)
    if run.state != "working" or run.started_at is None:
        raise BadInput(f"{run.id} is not at work, so it has no sandbox. Choose a working run.")
    launcher = launchers.for_host(hosts.get(store, str(run.host)), store.home, lambda: None)
    command = launcher.shell(run, login_name())
    runs.update(store, run, touched=True)
    return command
