"""Turns an exception into a message and an exit status. Tracebacks go to a log file."""

import errno
import sqlite3
import time
import traceback

import click

from app.text import plain
from tasks.errors import AssayError

_BAD_PATH = {
    errno.ENOENT,
    errno.EACCES,
    errno.EPERM,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
}


def describe(error: BaseException) -> str:
    error = _cause(error)
    if isinstance(error, AssayError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, or run `assay gc`, and try again."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions."
    if _is_not_utf8(error):
        return "A name or an argument is not UTF-8. Rename the file, or type the text again."
    if isinstance(error, sqlite3.Error):
        return f"The store failed: {error}. Check the disk, then run `assay doctor`.{_log(error)}"
    return f"assay failed unexpectedly: {type(error).__name__}: {error}.{_log(error)}"


def report(error: Exception) -> int:
    click.echo(f"Error: {plain(describe(error))}", err=True)
    if isinstance(error, AssayError):
        return error.exit_status
    cause = _cause(error)
    bad_path = isinstance(cause, OSError) and cause.errno in _BAD_PATH
    return 2 if bad_path or _is_not_utf8(error) else 3


def _is_not_utf8(error: BaseException) -> bool:
    return isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8"


def _cause(error: BaseException) -> BaseException:
    """`Path.resolve` turns a loop of links into a RuntimeError."""
    inner = error.__context__
    is_loop = isinstance(inner, OSError) and inner.errno == errno.ELOOP
    return inner if inner and is_loop and isinstance(error, RuntimeError) else error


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
