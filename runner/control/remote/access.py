"""Running a command on a host, through the user's own OpenSSH and its settings."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from runner.control.launchers import HostUnreachable
from runner.host.options import HostOptions
from runner.keys import without_keys
from tasks.errors import InfrastructureError

_SSH_FAILED = 255
# Host keys are left to the user's settings. With no one to ask, an unknown key is refused.
_OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "RemoteCommand=none",
    "ControlMaster=no",
)
_MENDS = {
    "Host key verification failed": "Connect once with ssh yourself, and check the host's key.",
    "Permission denied": "Let ssh log in without a prompt: use a key, with ssh-agent if need be.",
    "Could not resolve": "Check the address, or give it a Host entry in your ssh settings.",
}


def command_line(options: HostOptions, script: str, terminal: bool = False) -> list[str]:
    """The command that runs this line of sh there, in the user's home."""
    if options.address is None:
        return ["sh", "-c", f"cd && {script}"]
    settings = ["-F", options.ssh_config] if options.ssh_config else []
    flags = [*settings, "-t" if terminal else "-T", *(f"-o{option}" for option in _OPTIONS)]
    return ["ssh", *flags, "--", options.address, shlex.join(["sh", "-c", script])]


def start(
    command: Sequence[str], output: int | IO[bytes], errors: IO[bytes]
) -> "subprocess.Popen[bytes]":
    variables = without_keys(os.environ)
    try:
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, env=variables
        )
    except FileNotFoundError:
        raise InfrastructureError("ssh was not found. Install OpenSSH's client.") from None


def run(
    options: HostOptions, script: str, feed: Callable[[IO[bytes]], object] = lambda _: None
) -> tuple[int, str]:
    """The script's exit status, and all that it printed."""
    with tempfile.TemporaryFile() as printed:
        process = start(command_line(options, script), printed, printed)
        assert process.stdin is not None
        with suppress(BrokenPipeError), process.stdin:
            feed(process.stdin)
        if process.wait() == _SSH_FAILED and options.address:
            raise unreachable(printed)
        return process.returncode, last_words(printed, 2**16)


def unreachable(errors: IO[bytes]) -> HostUnreachable:
    said = last_words(errors, 2000)
    mend = next((mend for sign, mend in _MENDS.items() if sign in said), "")
    last = said.rpartition("\n")[2].strip() or "The connection was closed."
    return HostUnreachable(f"{last} {mend}".strip())


def last_words(file: IO[bytes], length: int) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - length))
    return file.read().decode(errors="replace").strip()
