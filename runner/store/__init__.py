"""The SQLite store. All the SQL is in this package, one module for each kind of record."""

from runner.store.connection import Store

__all__ = ["Store"]
