"""A build's output: shown line by line as it comes, with the tail kept for an error."""

import re
import subprocess
from collections import deque
from collections.abc import Mapping, Sequence

from runner.sandbox.environments import Log
from tasks.errors import AssayError, BadInput, InfrastructureError

_LONGEST_LINE = 2000
_PASSWORD = re.compile(r"(?<=://)[^/\s@]+@")
_MACHINE_FAULTS = re.compile(
    "No space left on device|Disk quota exceeded|error sending request|dns error|Request failed"
    "|NewConnectionError|Temporary failure in name resolution|invalid peer certificate"
    "|CERTIFICATE_VERIFY_FAILED|dial tcp|TLS handshake timeout"
)


class BuildLog:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._unfinished = b""
        self._tail: deque[str] = deque(maxlen=30)

    def say(self, line: str) -> None:
        line = _PASSWORD.sub("***@", line.rstrip())
        if line:
            self._tail.append(line)
            self._log(line)

    def feed(self, data: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        self._unfinished = self._unfinished[:_LONGEST_LINE]
        for line in lines:
            self.say(line[:_LONGEST_LINE].decode(errors="replace"))

    def run(self, command: Sequence[object], variables: Mapping[str, str]) -> bool:
        """Run a trusted program on the host. Whether it succeeded."""
        with subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=variables,
            cwd="/",
        ) as process:
            for line in process.stdout or ():
                self.feed(line)
        return process.returncode == 0

    def failure(self, what: str, mend: str) -> AssayError:
        """The task's fault, unless the output shows that the network or the disk failed."""
        self.feed(b"\n")
        tail = "\n".join(self._tail)
        if _MACHINE_FAULTS.search(tail):
            return InfrastructureError(
                f"{what}. Check the disk, the network and the settings for the index.\n{tail}"
            )
        return BadInput(f"{what}. {mend}\n{tail}")
