"""An interactive shell in a live sandbox.

The shell is an ordinary command, so it has the same walls as any other, and the user's own terminal
device never goes inside.
"""

import os
import select
import shlex
import shutil
import socket
import sys
import termios
import threading
import tty
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from runner import sockets
from tasks.errors import AssayError

if TYPE_CHECKING:
    from runner.sandbox.base import Process, Sandbox

_CHUNK = 1 << 16
_ON_A_TERMINAL = "import pty, sys; pty.spawn(['sh', '-c', sys.argv[1]])"
_SHELL = 'stty rows "$LINES" cols "$COLUMNS"; exec "$(command -v bash || echo sh)" -i'


class Server:
    def __init__(self, sandbox: "Sandbox", path: Path) -> None:
        self.command = [sys.executable, "-P", "-m", __name__, str(path.resolve())]
        self._sandbox = sandbox
        self._listener = sockets.listen(path)
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        # A terminal that stops reading must not hold up the output of the other commands.
        client.settimeout(5)
        with client, suppress(OSError, ValueError, AssayError):
            lines, columns, term = client.recv(256).decode().split()
            client.sendall(b"\r")
            process = self._sandbox.start(
                shlex.join(["python", "-I", "-c", _ON_A_TERMINAL, _SHELL]),
                lambda _, data: client.sendall(data),
                variables={"LINES": lines, "COLUMNS": columns, "TERM": term},
                with_input=True,
            )
            try:
                _pass_keys(client, process)
            finally:
                process.kill()


def _pass_keys(client: socket.socket, process: "Process") -> None:
    poller = select.poll()
    poller.register(client, select.POLLIN)
    while process.wait(0) is None:
        if poller.poll(100):
            keys = client.recv(_CHUNK)
            if not keys:
                return
            process.write(keys)


def _converse(server: socket.socket) -> None:
    columns, lines = shutil.get_terminal_size()
    server.sendall(f"{lines} {columns} {os.environ.get('TERM') or 'dumb'}".encode())
    server.recv(1)
    sources = [server.fileno(), 0]
    while True:
        ready = select.select(sources, [], [])[0]
        if 0 in ready:
            keys = os.read(0, _CHUNK)
            server.sendall(keys or b"exit\n")
            if not keys:
                sources.remove(0)
        if server.fileno() in ready:
            data = server.recv(_CHUNK)
            if not data:
                return
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def main() -> None:
    try:
        server = sockets.connect(Path(sys.argv[1]))
    except OSError:
        sys.exit("The sandbox has closed.")
    saved = termios.tcgetattr(0) if os.isatty(0) else None
    try:
        if saved:
            tty.setraw(0)
        with server, suppress(ConnectionError):
            _converse(server)
    finally:
        if saved:
            termios.tcsetattr(0, termios.TCSADRAIN, saved)


if __name__ == "__main__":
    main()
