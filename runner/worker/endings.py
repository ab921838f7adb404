"""Whose fault it is when a run ends early."""

import shutil
import time

from pydantic import ValidationError

from audit.events import Ending
from runner.sandbox.base import Sandbox
from runner.worker.copying import TooLarge
from runner.worker.folder import RunFolder
from tasks.errors import AssayError, BadInput
from tasks.units import show_size

STOPPED = Ending(owner="user", reason="stopped")
TOO_LARGE = Ending(owner="agent", reason="passed the run's disk allowance")
RESERVE = 32 * 2**20
"""Work stops while this much is still free, so that the journal and the store can be written."""
_TIME_TO_MEASURE = 4.0


class Interrupted(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


def blame(error: Exception) -> Ending:
    if isinstance(error, Interrupted):
        return error.ending
    if isinstance(error, TooLarge):
        return TOO_LARGE
    if isinstance(error, BadInput):
        return Ending(owner="task", reason=str(error))
    reason = str(error) if isinstance(error, AssayError | OSError) else repr(error)
    return Ending(owner="infrastructure", reason=reason)


def stop_request(folder: RunFolder) -> Ending | None:
    try:
        return Ending.model_validate_json(folder.stop.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        return STOPPED


def stop_time(folder: RunFolder) -> int | None:
    """When a stop was last asked for."""
    return folder.stop.stat().st_mtime_ns if folder.stop.exists() else None


def low_disk(folder: RunFolder) -> Ending | None:
    if shutil.disk_usage(folder.path).free >= RESERVE:
        return None
    reason = f"the disk is full (under {show_size(RESERVE)} free). Free some, or run `assay gc`"
    return Ending(owner="infrastructure", reason=reason)


def await_disk_verdict(sandbox: Sandbox) -> None:
    """One call can fill a disk before the sandbox sees its allowance passed. Give it time to."""
    deadline = time.monotonic() + _TIME_TO_MEASURE
    while not sandbox.breach and time.monotonic() < deadline:
        time.sleep(0.1)


def with_fault(ending: Ending, fault: str) -> Ending:
    """The ending of a run whose predictions were absent or invalid."""
    reason = fault if ending.reason == "finished" else f"{ending.reason}; {fault}"
    # A scorer may quote a file's name that is not UTF-8, which the store could not hold.
    return Ending(owner=ending.owner, reason=reason.encode(errors="replace").decode())
