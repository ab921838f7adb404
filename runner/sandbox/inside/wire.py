"""Frames between a sandbox's init and its host: a kind, a command's number, and a body."""

from __future__ import annotations

import struct

HEADER = struct.Struct("!BII")
CHUNK = 1 << 16

# To init. Structured bodies are marshalled; the host never unmarshals anything.
CONFIGURE, START, INPUT, CLOSE_INPUT, KILL, MEASURE = range(6)
# From init. No body is longer than CHUNK.
READY, STDOUT, STDERR, EXIT, BREACH, USE = range(6, 12)

STATUS = struct.Struct("!i")
USAGE = struct.Struct("!dQ")
KILLED = 137
OUT_OF_MEMORY = 75
"""How the local launcher exits when the kernel killed init for the sandbox's memory."""


def frame(kind: int, number: int = 0, body: bytes = b"") -> bytes:
    return HEADER.pack(kind, number, len(body)) + body
