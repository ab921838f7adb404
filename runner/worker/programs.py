"""Serves the programs on every agent's path: `validate`, `submit` and `budget`."""

import json
import shutil
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from runner import sockets
from runner.worker import inside

INSIDE = "/assay-tools"
"""Where the sandbox shows the folder, read-only. Other sockets for the agent go there too."""
_AT_ONCE = 16

Program = Callable[[], dict[str, object]]


class Programs:
    """Each program's answer has `ok` and `text`. An empty answer closes the line."""

    def __init__(self, folder: Path, programs: Mapping[str, Program]) -> None:
        self._programs = programs
        self._places = threading.Semaphore(_AT_ONCE)
        (folder / "bin").mkdir(parents=True)
        shutil.copyfile(inside.FOLDER / "ask_worker.py", folder / "ask_worker.py")
        for name in programs:
            program = folder / "bin" / name
            ask = f"python -I -S {INSIDE}/ask_worker.py {INSIDE}/worker.sock {name}"
            program.write_text(f'#!/bin/sh\nexec {ask} "$@"\n')
            program.chmod(0o755)
        self._server = sockets.listen(folder / "worker.sock")
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _serve(self) -> None:
        with suppress(OSError):
            while self._places.acquire():
                client, _ = self._server.accept()
                threading.Thread(target=self._answer, args=[client], daemon=True).start()

    def _answer(self, client: socket.socket) -> None:
        try:
            with suppress(OSError), client:
                client.settimeout(30)
                program = self._programs.get(client.recv(64).decode(errors="replace").strip())
                if program and (answer := program()):
                    client.sendall(json.dumps(answer).encode() + b"\n")
        finally:
            self._places.release()
