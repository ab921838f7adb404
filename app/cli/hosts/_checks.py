"""How the commands that check a host print what they found."""

from dataclasses import asdict

from app.cli.output import show, table
from runner.control.doctor import Check


def show_checks(name: str, checks: list[Check], passed: str, failed: str) -> None:
    ok = all(check.status != "failed" for check in checks)
    rows = [(check.name, check.status, check.detail) for check in checks]
    text = f"{table(('CHECK', 'STATUS', 'DETAIL'), rows)}\n{passed if ok else failed}"
    show({"name": name, "ok": ok, "checks": [asdict(check) for check in checks]}, text)
    if not ok:
        raise SystemExit(1)
