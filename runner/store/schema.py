"""The store's tables, and the migrations that lead to them.

A released migration never changes. A new format is a new file, `format_N.sql`, and a higher FORMAT.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

FORMAT = 1


def migrate(connection: sqlite3.Connection) -> None:
    """Apply the migrations that this store has not had yet."""
    # It loads numpy, which would double the start-up time of every command.
    from sqlite_utils import Database, Migrations

    migrations = Migrations("assay")
    for number in range(1, FORMAT + 1):
        name = f"format_{number}"
        migrations(name=name)(_script(f"{name}.sql"))
    migrations.apply(Database(connection, execute_plugins=False))


def _script(name: str) -> Callable[[Database], None]:
    from importlib.resources import files

    def run(db: Database) -> None:
        """One statement at a time, because `executescript` would commit the open transaction."""
        statement = ""
        for line in files("runner.store").joinpath(name).read_text().splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                db.conn.execute(statement)
                statement = ""

    return run
