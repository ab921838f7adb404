"""Opening the store, and its transactions."""

import fcntl
import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from runner.home import Home
from runner.store.disks import refuse_network_disk
from runner.store.schema import FORMAT, migrate
from tasks.errors import BadInput, InfrastructureError

sqlite3.register_converter("JSON", json.loads)
sqlite3.register_converter("BOOLEAN", lambda stored: stored != b"0")


class Store:
    """One connection. Each thread opens its own."""

    def __init__(self, home: Home | None = None) -> None:
        self.home = home or Home.find()
        refuse_network_disk(self.home.path)
        try:
            self._connection = sqlite3.connect(
                self.home.database,
                timeout=60,
                isolation_level=None,
                detect_types=sqlite3.PARSE_DECLTYPES,
            )
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise InfrastructureError(
                f"The store {self.home.database} cannot be opened: {error}. "
                "Check the disk and the file's permissions, or restore a backup."
            ) from None

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock at once, so that what was read inside still holds at the end."""
        if self._connection.in_transaction:
            yield
            return
        self._connection.execute("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def changes(self) -> int:
        """A number that differs once another connection has written. Cheap enough to poll."""
        return int(self.value("PRAGMA data_version"))

    def damage(self) -> str | None:
        """The first fault that SQLite finds in the file, if any."""
        try:
            found = str(self.value("PRAGMA quick_check(1)"))
        except sqlite3.DatabaseError as error:
            return str(error)
        return None if found == "ok" else found

    def copy_to(self, file: Path) -> None:
        """A consistent copy, whoever is writing meanwhile."""
        with closing(sqlite3.connect(file)) as copy:
            self._connection.backup(copy)

    def rows(self, sql: str, *values: object) -> list[dict[str, Any]]:
        cursor = self._connection.execute(sql, values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self._connection.execute(sql, values).fetchone()
        return row[0] if row else None

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, [_encode(value) for value in values])

    def execute_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def insert(self, table: str, row: Mapping[str, object]) -> int:
        names = ", ".join(f'"{name}"' for name in row)
        sql = f"INSERT INTO {table} ({names}) VALUES ({marks(row)})"
        return self.execute(sql, *row.values()).lastrowid or 0

    def update(self, table: str, key: Mapping[str, object], changes: Mapping[str, object]) -> None:
        sets = ", ".join(f'"{name}" = ?' for name in changes)
        where = " AND ".join(f'"{name}" = ?' for name in key)
        self.execute(f"UPDATE {table} SET {sets} WHERE {where}", *changes.values(), *key.values())

    def _migrate(self) -> None:
        if self._format() < FORMAT:
            # Switching to WAL does not wait for other connections, so openers take turns.
            with (self.home.path / "migration.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                self.value("PRAGMA journal_mode = WAL")
                with self.transaction():
                    migrate(self._connection)
                    self.execute(f"PRAGMA user_version = {FORMAT}")
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA recursive_triggers = ON")

    def _format(self) -> int:
        found = int(self.value("PRAGMA user_version"))
        if found > FORMAT:
            self.close()
            raise BadInput(
                f"The store {self.home.database} has format {found}, from a newer assay. This one "
                f"reads up to format {FORMAT}, and left it untouched. Upgrade assay."
            )
        return found


def marks(values: Sequence[object] | Mapping[str, object]) -> str:
    """One SQL placeholder for each value."""
    return ", ".join("?" * len(values))


def _encode(value: object) -> object:
    if isinstance(value, str):
        # Names of files and arguments may hold bytes that are not UTF-8, which SQLite refuses.
        return value.encode(errors="replace").decode()
    return json.dumps(value) if isinstance(value, list | dict) else value
