"""The worker of a Slurm job: `python -m runner.host.job FOLDER KEY_FILE`.

Slurm's SIGTERM simply kills it. The login node then asks Slurm why, and closes the journal.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from audit.events import GpuReading
from runner.files import write_atomically
from runner.gpus import read_gpus
from runner.keys import VARIABLES
from runner.worker.endings import blame
from runner.worker.folder import RunFolder
from runner.worker.life import Worker
from runner.worker.spec import Job
from tasks.errors import InfrastructureError
from tasks.folder import load_task


def given_gpus(needed: int, variables: Mapping[str, str], seen: Sequence[GpuReading]) -> list[str]:
    """Slurm names a job's devices by UUID, or by their number among those that it lets it see."""
    by_name = {str(gpu.index): gpu.uuid for gpu in seen} | {gpu.uuid: gpu.uuid for gpu in seen}
    names = variables.get("CUDA_VISIBLE_DEVICES", "").split(",")
    found = [by_name[name] for name in names if name in by_name]
    if len(found) < needed:
        raise InfrastructureError(
            f"the task needs {needed} GPU(s), and the driver on {os.uname().nodename} shows "
            f"{len(found)} of those that Slurm gave the job"
        )
    return found[:needed]


def read_keys(file: str) -> dict[str, str]:
    if not file:
        raise InfrastructureError("the cluster has no key file. Add it again with --key-file")
    path = Path(file).expanduser()
    if path.stat().st_mode & 0o077:
        raise InfrastructureError(f"others can read the key file. Run chmod 600 {path}")
    pairs = (line.strip().removeprefix("export ").partition("=") for line in path.open())
    return {name: value.strip("'\"") for name, _, value in pairs if name in VARIABLES}


def main() -> None:
    folder, key_file = RunFolder(Path(sys.argv[1])), sys.argv[2]
    job, keys = Job.model_validate_json(folder.job.read_bytes()), {}
    try:
        if needed := load_task(job.task).config.resources.gpus:
            job = job.model_copy(update={"gpus": given_gpus(needed, os.environ, read_gpus())})
            write_atomically(folder.job, job.model_dump_json())
        if job.spec.model:
            keys = read_keys(key_file)
    except (InfrastructureError, OSError) as error:
        write_atomically(folder.stop, blame(error).model_dump_json())
    Worker(folder, keys).run()


if __name__ == "__main__":
    main()
