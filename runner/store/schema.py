"""The store's tables, and the migrations that lead to them.

A released migration never changes. A new format is a new function at the end of this file.
"""

import sqlite3
from importlib.resources import files

from sqlite_utils import Database, Migrations

FORMAT = 1

migrations = Migrations("assay")


def _run_script(db: Database, name: str) -> None:
    """One statement at a time, because `executescript` would commit the open transaction."""
    statement = ""
    for line in files("runner.store").joinpath(name).read_text().splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.conn.execute(statement)
            statement = ""


@migrations()
def format_1(db: Database) -> None:
    _run_script(db, "format_1.sql")
