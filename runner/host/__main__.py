"""`python -m runner.host FOLDER` answers the scheduler on standard input and output."""

import os
import select
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from runner.home import Home
from runner.host.options import HostOptions
from runner.host.service import Service
from runner.host.slurm import ClusterSilent
from runner.host.wire import GREETING, LinkLost, Wire
from tasks.errors import AssayError, BadInput

# A cut link says nothing, and sshd may take hours to notice.
_SILENCE = 90


def main() -> None:
    os.umask(0o077)
    home = Home(Path(sys.argv[1]).resolve())
    os.environ["ASSAY_HOME"] = str(home.path)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a child prints can get onto the line.
    answers.write(b"\n" + GREETING)
    answers.flush()
    wire = Wire(sys.stdin.buffer, answers)
    with suppress(LinkLost):
        service = Service(home, HostOptions.model_validate(wire.receive()))
        wire.send({})
        while select.select([sys.stdin], [], [], _SILENCE)[0]:
            wire.send(_answer(service, wire, wire.receive()))


def _answer(service: Service, wire: Wire, request: dict[str, Any]) -> dict[str, Any]:
    arguments = request["arguments"]
    with ExitStack() as streams:
        if request["stream"]:
            opening = wire.receiving if request["stream"] == "up" else wire.sending
            arguments["stream"] = streams.enter_context(opening())
        try:
            return {"value": getattr(service, request["name"])(**arguments)}
        except LinkLost:
            raise
        except ClusterSilent as error:
            return {"unreachable": str(error)}
        except BadInput as error:
            return {"refused": str(error)}
        except Exception as error:
            return {
                "failed": str(error) if isinstance(error, AssayError | OSError) else repr(error)
            }


if __name__ == "__main__":
    main()
