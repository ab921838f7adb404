"""Runs as Slurm jobs. A job is named after its run, so one that exists is never submitted again."""

import math
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from audit.events import Ending, StageStarted, WorkEnded
from runner import journal
from runner.files import write_atomically
from runner.home import Home
from runner.host.capacity import Capacity
from runner.host.options import Cluster, HostOptions
from runner.keys import without_keys
from runner.worker import process
from runner.worker.folder import RunFolder
from runner.worker.spec import Job
from tasks.errors import BadInput, InfrastructureError
from tasks.folder import load_task
from tasks.units import show_duration

_ASK_EVERY = 5.0
"""Seconds between calls of squeue, which the whole cluster's users share."""
_SETTING_UP = 30 * 60
_WORKER_MEMORY = 512 * 2**20
_ENDED = {
    "CANCELLED": Ending(owner="user", reason="its job was cancelled in Slurm"),
    "TIMEOUT": Ending(owner="infrastructure", reason="Slurm ended its job at the time limit"),
    "DEADLINE": Ending(owner="infrastructure", reason="Slurm ended its job at the deadline"),
    "PREEMPTED": Ending(owner="infrastructure", reason="Slurm preempted its job"),
    "NODE_FAIL": Ending(owner="infrastructure", reason="its node failed"),
    "OUT_OF_MEMORY": Ending(owner="agent", reason="passed the run's memory allowance"),
    "BOOT_FAIL": None,
    "COMPLETED": None,
    "FAILED": None,
}


class ClusterSilent(InfrastructureError):
    """Slurm did not answer, so nothing is known about its jobs."""


@dataclass(frozen=True)
class _Listed:
    id: int
    state: str
    reason: str

    @property
    def is_live(self) -> bool:
        return self.state not in _ENDED


class Slurm:
    def __init__(self, home: Home, options: HostOptions) -> None:
        self._home, self._slots = home, options.slots
        self._cluster = options.cluster or Cluster()
        self._listed: dict[str, _Listed] = {}
        self._asked = -math.inf

    def capacity(self) -> Capacity:
        self._jobs()
        free = shutil.disk_usage(self._home.path).free
        return Capacity(
            cores=0,
            memory=0,
            free_disk=free,
            sandboxes=["local"],
            slots=self._slots,
            places_runs=True,
        )

    def start(self, folder: RunFolder, keys: Mapping[str, str]) -> None:
        """No key is passed on: sbatch would spool it to disk. The job reads the user's key file."""
        last = self._jobs(fresh=True).get(folder.path.name)
        if (last and last.is_live) or process.is_alive(folder):
            return
        past = {type(entry.event) for entry in journal.read(folder.journal)}
        ending = _ENDED.get(last.state) if last else None
        if ending and WorkEnded not in past and not folder.stop.exists():
            write_atomically(folder.stop, ending.model_dump_json())
        if WorkEnded not in past and (StageStarted in past or folder.stop.exists()):
            # All that is left is to close the journal, which is not worth a place in the queue.
            process.spawn(folder, {})
        else:
            self._submit(folder)

    def alive(self, folders: Sequence[RunFolder]) -> dict[str, str | None]:
        jobs, found = self._jobs(), {}
        for folder in folders:
            job = jobs.get(folder.path.name)
            if job and job.is_live:
                waits = f"waits in Slurm as job {job.id} ({job.reason})"
                found[folder.path.name] = waits if job.state == "PENDING" else None
            elif process.is_alive(folder):
                found[folder.path.name] = None
        return found

    def stopping(self, folder: RunFolder) -> None:
        """A job that runs sees the stop file, and ends in good order."""
        job = self._jobs(fresh=True).get(folder.path.name)
        if job and job.state == "PENDING":
            _slurm("scancel", "--state=PENDING", str(job.id))
            self._asked = -math.inf

    def shell(self, folder: RunFolder, who: str) -> list[str]:
        job = self._jobs(fresh=True).get(folder.path.name)
        if job is None or job.state != "RUNNING":
            raise BadInput("The run's job is not running. Try again while it is at work.")
        return ["srun", f"--jobid={job.id}", "--overlap", "--pty", *process.open_shell(folder, who)]

    def check(self) -> None:
        """Raises unless Slurm would take a small job with this host's options."""
        _slurm("sbatch", "--test-only", *self._own_options(), "--time=1", "--wrap=true")

    def _submit(self, folder: RunFolder) -> None:
        job = Job.model_validate_json(folder.job.read_bytes())
        command = [sys.executable, "-P", "-m", "runner.host.job", str(folder.path)]
        command.append(self._cluster.key_file or "")
        code = shlex.quote(os.environ.get("PYTHONPATH", ""))
        script = f"#!/bin/sh\numask 077\nPYTHONPATH={code} exec {shlex.join(command)}\n"
        options = [
            *("--parsable", "--export=NONE", "--no-requeue", "--nodes=1", "--ntasks=1"),
            f"--job-name=assay-{folder.path.name}",
            f"--chdir={folder.path}",
            f"--output={folder.log.name}",
            "--open-mode=append",
            *self._resources(job),
            *self._own_options(),
        ]
        number = _slurm("sbatch", *options, script=script).split()[-1].partition(";")[0]
        self._listed[folder.path.name] = _Listed(int(number), "PENDING", "just submitted")

    def _resources(self, job: Job) -> list[str]:
        resources, spec, most = load_task(job.task).config.resources, job.spec, self._cluster
        given_back = spec.waiting.give_back if spec.model else 0
        seconds = _SETTING_UP + spec.seconds + given_back + resources.predict_time
        if most.time_limit and spec.seconds >= most.time_limit:
            raise BadInput(
                f"a budget of {show_duration(spec.seconds)} does not fit this cluster's limit of "
                f"{show_duration(most.time_limit)}. Give less time, or use another partition"
            )
        options = [
            f"--time={math.ceil(min(seconds, most.time_limit or seconds) / 60)}",
            f"--cpus-per-task={spec.cores or 1}",
            f"--mem={math.ceil((spec.memory + _WORKER_MEMORY) / 2**20)}M",
        ]
        if resources.gpus:
            kind = f"{most.gpu_type}:" if most.gpu_type else ""
            options.append(f"--gres=gpu:{kind}{resources.gpus}")
        return options

    def _own_options(self) -> list[str]:
        named = {"partition": self._cluster.partition, "account": self._cluster.account}
        return [*(f"--{k}={v}" for k, v in named.items() if v), *self._cluster.sbatch]

    def _jobs(self, fresh: bool = False) -> dict[str, _Listed]:
        """The latest job of each run. Slurm lists an ended job for some minutes."""
        if fresh or time.monotonic() - self._asked > _ASK_EVERY:
            user = f"--user={os.getuid()}"
            try:
                text = _slurm("squeue", "-h", "--all", "--states=all", user, "-o", "%A|%T|%j|%r")
            except InfrastructureError as error:
                raise ClusterSilent(str(error)) from None
            rows = [line.split("|", 3) for line in text.splitlines() if "|assay-" in line]
            self._listed = {
                name.removeprefix("assay-"): _Listed(int(number), state, reason)
                for number, state, name, reason in sorted(rows, key=lambda row: int(row[0]))
            }
            self._asked = time.monotonic()
        return self._listed


def _slurm(*command: str, script: str = "") -> str:
    try:
        done = subprocess.run(
            command,
            input=script,
            capture_output=True,
            text=True,
            env=without_keys(os.environ),
            timeout=120,
        )
    except FileNotFoundError:
        mend = "Give the address of a login node, where Slurm's commands are on the PATH."
        raise InfrastructureError(f"{command[0]} was not found. {mend}") from None
    except subprocess.TimeoutExpired:
        raise ClusterSilent(f"{command[0]} gave no answer in two minutes.") from None
    if done.returncode:
        raise InfrastructureError(f"{command[0]} failed: {done.stderr.strip()[-500:]}")
    return done.stdout
