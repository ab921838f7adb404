"""Opens a sandbox made of Linux namespaces."""

import os
import socket
import subprocess
import sys
from pathlib import Path

from runner.files import remove_tree
from runner.sandbox import cgroups, layout, view
from runner.sandbox.base import Mount, SandboxSpec
from runner.sandbox.inside import wire
from runner.sandbox.session import Session, message
from tasks.errors import InfrastructureError

USER = 1000
_LAUNCH = "import sys; sys.path.append(sys.argv[1]); from inside.launch import main; main()"


class Launcher:
    def __init__(self, channel: socket.socket, log: Path) -> None:
        self._log = log
        with channel, log.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _LAUNCH, str(Path(__file__).parent)],
                stdin=channel.fileno(),
                stdout=output,
                stderr=output,
                # A Python from an environment module cannot start without it.
                env={name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ},
                cwd="/",
                start_new_session=True,
            )

    def ending(self) -> tuple[int, str]:
        try:
            status = self._process.wait(10)
        except subprocess.TimeoutExpired:
            self.destroy()
            status = wire.KILLED
        try:
            last_words = self._log.read_text(errors="replace")[-1000:].strip()
        except OSError:
            last_words = ""
        return wire.KILLED if status < 0 else status, last_words

    def destroy(self) -> None:
        self._process.terminate()
        self._process.wait()


def open_sandbox(spec: SandboxSpec, prefix: Path, store: Path, extra: list[Mount]) -> Session:
    """`prefix` is the interpreter's, `store` stays hidden, and `extra` joins the spec's mounts."""
    launcher = None
    try:
        mounts = layout.make_mounts(spec, USER, USER) + extra
        plan = _plan(spec, mounts, prefix, store)
        ours, theirs = socket.socketpair()
        launcher = Launcher(theirs, spec.scratch / "log")
        ours.sendall(message(wire.CONFIGURE, plan))
        variables = layout.variables(spec, f"{layout.ENVIRONMENT}/bin", layout.SYSTEM_PATH)
        return Session(spec, mounts, variables, ours, launcher)
    except BaseException as error:
        if launcher:
            launcher.destroy()
        remove_tree(spec.scratch)
        if isinstance(error, OSError):
            raise InfrastructureError(f"The sandbox could not start: {error}") from None
        raise


def _plan(spec: SandboxSpec, mounts: list[Mount], prefix: Path, store: Path) -> dict[str, object]:
    root = spec.scratch.resolve() / "root"
    root.mkdir()
    steps = view.steps(mounts, prefix, [store], shm=spec.limits.memory, network=spec.network)
    writable = [mount.target for mount in mounts if mount.writable]
    return {
        "user": USER,
        "root": str(root),
        "steps": steps,
        "writable": [*writable, "/proc", "/dev/shm", "/dev/pts"],
        "network": spec.network,
        "cgroups": cgroups.plan(spec.run, spec.limits),
        "tasks": layout.most_tasks(spec.limits) if _counts_tasks_by_namespace() else None,
    }


def _counts_tasks_by_namespace() -> bool:
    """Before Linux 5.14, RLIMIT_NPROC counts all that the user runs on the machine."""
    major, minor = os.uname().release.split(".")[:2]
    return (int(major), int(minor.partition("-")[0])) >= (5, 14)
