"""Carries connections from a loopback port to a Unix socket."""

from __future__ import annotations

import _thread
import select
import socket
import time

from .wire import CHUNK

MOST_CONNECTIONS = 128


def start(port: int, path: str) -> None:
    server = socket.socket()
    server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # As bytes, the address needs no codec, which could no longer be imported.
    server.bind((b"127.0.0.1", port))
    server.listen(MOST_CONNECTIONS)
    _thread.start_new_thread(_accept, (server, path))


def _accept(server: socket.socket, path: str) -> None:
    clients: set[socket.socket] = set()
    while True:
        if len(clients) >= MOST_CONNECTIONS:
            time.sleep(0.05)
            continue
        try:
            client = server.accept()[0]
            _thread.start_new_thread(_serve, (client, path, clients))
        except (OSError, RuntimeError):
            time.sleep(0.05)


def _serve(client: socket.socket, path: str, clients: set[socket.socket]) -> None:
    clients.add(client)
    try:
        with client, socket.socket(socket.AF_UNIX) as server:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            server.connect(path)
            _thread.start_new_thread(_copy, (client.dup(), server.dup()))
            _copy(server.dup(), client.dup())
            _wait_for_hang_up(server)
            client.shutdown(socket.SHUT_RDWR)
    except (OSError, RuntimeError):
        pass
    finally:
        clients.discard(client)


def _wait_for_hang_up(connection: socket.socket) -> None:
    poller = select.poll()
    poller.register(connection, select.POLLHUP)
    poller.poll()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with source, sink:
        try:
            for data in iter(lambda: source.recv(CHUNK), b""):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)
        except OSError:
            try:
                sink.shutdown(socket.SHUT_RDWR)
            except OSError:
                return
