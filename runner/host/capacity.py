"""What a host offers to runs."""

import os
import shutil
from pathlib import Path

from pydantic import BaseModel

from audit.events import GpuReading
from runner import gpus


class Capacity(BaseModel):
    cores: int
    memory: int
    free_disk: int
    gpus: list[GpuReading] = []
    busy_gpus: list[str] = []
    """The UUIDs of devices on which some process runs, ours or not."""
    sandboxes: list[str] = ["local", "docker"]
    """Those that its runs may be given. The scheduler does not try its own machine's, so that no
    run waits for an engine that it does not use. To show them, ask `sandbox.working`."""
    slots: int | None = None
    """How many runs at once. By default, as many as its cores and memory allow."""
    places_runs: bool = False
    """A cluster does its own queueing and placing."""


def measure(folder: Path, slots: int | None = None) -> Capacity:
    """This machine, for runs whose folders lie under `folder`."""
    readings = gpus.read_gpus()
    return Capacity(
        cores=len(os.sched_getaffinity(0)),
        memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        free_disk=shutil.disk_usage(folder).free,
        gpus=readings,
        busy_gpus=sorted(gpus.busy_gpus()) if readings else [],
        slots=slots,
    )
