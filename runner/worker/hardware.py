"""What a run ran on."""

import os
import platform
from pathlib import Path

from pydantic import JsonValue

from audit.events import GpuReading
from runner.worker.spec import Job


def describe_hardware(job: Job) -> dict[str, JsonValue]:
    return {
        "cpu": _processor(),
        "cores": job.spec.cores or os.cpu_count(),
        "memory": job.spec.memory,
        "gpus": [gpu.name for gpu in own_gpus(job)],
    }


def own_gpus(job: Job) -> list[GpuReading]:
    if not job.gpus:
        return []
    from runner.gpus import read_gpus

    return [gpu for gpu in read_gpus() if gpu.uuid in job.gpus]


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()
