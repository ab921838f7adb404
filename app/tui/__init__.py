"""The terminal app. It reads the store, and calls the same functions as the commands."""

import sys
from collections.abc import Callable

from tasks.errors import BadInput


def open_app(
    tab: str = "tasks", job: Callable[[Callable[[str], None]], object] | None = None
) -> None:
    """Run the app until the user quits. `job(progress)` runs meanwhile, in a thread."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise BadInput("The app needs a terminal. In a script, use the commands: `assay --help`.")
    from app.tui.application import Assay
    from runner.store import Store

    with Store() as store:
        app = Assay(store, tab, job)
        app.run()
    if app.crash is not None:
        raise app.crash
