"""Unix sockets at paths of any length. The kernel's own limit is 107 bytes."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def short(path: Path) -> Iterator[str]:
    """An address for the socket that fits, and holds in this process while the block lasts."""
    folder = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def listen(path: Path) -> socket.socket:
    path.unlink(missing_ok=True)
    server = socket.socket(socket.AF_UNIX)
    with short(path) as address:
        server.bind(address)
    server.listen(128)
    return server


def connect(path: Path) -> socket.socket:
    client = socket.socket(socket.AF_UNIX)
    try:
        with short(path) as address:
            client.connect(address)
    except OSError:
        client.close()
        raise
    return client
