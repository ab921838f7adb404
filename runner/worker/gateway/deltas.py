"""Stores each request as its difference from a recent one, so that a run's record stays linear.

A request is a list of pieces: each field, and each turn of its conversation. Runs of pieces
that an earlier request had are named by position, and only the others are written out.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pydantic_core import to_json

from audit.events import Copied, Piece, Request
from audit.transcripts.loose import Record
from runner.worker.gateway.sizes import recordable

RECENT = 64
"""How many conversations may take turns before one of them has to be stored again."""
ROOM = 2**30
"""Bytes of requests that one run may record. No budget bounds those that are rejected."""


@dataclass(frozen=True)
class _Stored:
    number: int
    digests: list[bytes]


class Deltas:
    def __init__(self, room: int = ROOM) -> None:
        self._room = room
        self._recent: list[_Stored] = []
        self._count = 0

    def encode(self, path: str, body: Record, conversation: str) -> Request:
        pieces = list(_pieces(body, conversation))
        texts = [to_json(piece) for piece in pieces]
        digests = [hashlib.sha256(text).digest()[:12] for text in texts]
        base = self._closest(dict(zip(digests, map(len, texts), strict=True)))
        parts: list[Copied | Piece] = []
        for position, copied in _runs(digests, base.digests if base else []):
            parts.append(copied or self._piece(*pieces[position], len(texts[position])))
        self._count += 1
        self._remember(_Stored(self._count, digests), base)
        return Request(number=self._count, path=path, base=base and base.number, parts=parts)

    def _piece(self, field: str, is_turn: bool, value: object, size: int) -> Piece:
        if size > self._room:
            return Piece(field=field[:100], turn=is_turn, value=f"[{size:,} bytes not recorded]")
        self._room -= size
        return Piece(field=field, turn=is_turn, value=recordable(value))

    def _closest(self, sizes: dict[bytes, int]) -> _Stored | None:
        def shared(stored: _Stored) -> int:
            return sum(sizes[digest] for digest in sizes.keys() & stored.digests)

        return max(reversed(self._recent), key=shared, default=None)

    def _remember(self, stored: _Stored, base: _Stored | None) -> None:
        # A request that carries a conversation on takes its place; one that forks does not.
        if base and len(set(base.digests) - set(stored.digests)) <= len(base.digests) // 10:
            self._recent.remove(base)
        self._recent = [*self._recent[1 - RECENT :], stored]


def _pieces(body: Record, conversation: str) -> Iterator[tuple[str, bool, object]]:
    for field, value in body.items():
        if field == conversation and isinstance(value, list) and value:
            yield from ((field, True, turn) for turn in value)
        else:
            yield field, False, value


def _runs(new: list[bytes], old: list[bytes]) -> Iterator[tuple[int, Copied | None]]:
    """Each position in `new` at which a part starts, with the run of `old` that it repeats."""
    places: dict[bytes, list[int]] = {}
    for place, digest in enumerate(old):
        places.setdefault(digest, []).append(place)
    position = expected = 0
    while position < len(new):
        if new[position] not in places:
            yield position, None
            position += 1
            continue
        candidates = places[new[position]]
        start = next((place for place in candidates if place >= expected), candidates[0])
        length, longest = 1, min(len(new) - position, len(old) - start)
        while length < longest and new[position + length] == old[start + length]:
            length += 1
        expected = start + length
        yield position, Copied(start=start, stop=expected)
        position += length


def decode(requests: Iterable[Request], number: int) -> Record | None:
    """The whole body of one request, given those of its run in order."""
    earlier = {request.number: request for request in requests if request.number <= number}
    if number not in earlier:
        return None
    chain = [earlier[number]]
    while chain[-1].base is not None:
        chain.append(earlier[chain[-1].base])
    pieces: list[Piece] = []
    for request in reversed(chain):
        base, pieces = pieces, []
        for part in request.parts:
            pieces += base[part.start : part.stop] if isinstance(part, Copied) else [part]
    body: Record = {}
    for piece in pieces:
        if piece.turn:
            body.setdefault(piece.field, []).append(piece.value)
        else:
            body[piece.field] = piece.value
    return body
