"""Turns an exception into a message and an exit status. Tracebacks go to a log file."""

import errno
import sqlite3
import time
import traceback

import click

from app.text import plain
from tasks.errors import AssayError


def describe(error: BaseException) -> str:
    if isinstance(error, AssayError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, or run `assay gc`, and try again."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions."
    if isinstance(error, sqlite3.Error):
        return f"The store failed: {error}. Check the disk, then run `assay doctor`.{_log(error)}"
    return f"assay failed unexpectedly: {type(error).__name__}: {error}.{_log(error)}"


def report(error: Exception) -> int:
    click.echo(f"Error: {plain(describe(error))}", err=True)
    if isinstance(error, AssayError):
        return error.exit_status
    bad_path = FileNotFoundError | PermissionError | IsADirectoryError | NotADirectoryError
    return 2 if isinstance(error, bad_path) else 3


def _log(error: BaseException) -> str:
    from runner.home import Home

    try:
        file = Home.find().logs / "errors.log"
        file.parent.mkdir(exist_ok=True)
        with file.open("a", encoding="utf-8") as log:
            log.write(f"{time.ctime()}\n{''.join(traceback.format_exception(error))}\n")
    except (OSError, AssayError):
        return ""
    return f" The details are in {file}."
