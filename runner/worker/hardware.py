"""What a run ran on."""

import os
import platform
from pathlib import Path

from pydantic import JsonValue

from runner.gpus import read_gpus
from runner.worker.spec import Job


def describe_hardware(job: Job) -> dict[str, JsonValue]:
    gpus = [gpu for gpu in read_gpus() if gpu.uuid in job.gpus] if job.gpus else []
    return {
        "cpu": _processor(),
        "cores": job.spec.cores or os.cpu_count(),
        "memory": job.spec.memory,
        "gpus": [gpu.name for gpu in gpus],
    }


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()
