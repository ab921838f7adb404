from dataclasses import asdict

import click

from app.cli.output import json_option, show, table
from runner.control.doctor import examine


@click.command("doctor")
@json_option
def command() -> None:
    """Check this machine, and name each mend.

    Exits 1 if something failed. What is only absent is needed for some uses, not for all.
    """
    checks = examine()
    rows = [(check.name, check.status, check.detail) for check in checks]
    show([asdict(check) for check in checks], table(("CHECK", "STATUS", "DETAIL"), rows))
    if any(check.status == "failed" for check in checks):
        raise SystemExit(1)
