"""Keeps the head and the tail of long output."""

OUTPUT_LIMIT = 200_000


class Clipped:
    """Text that arrives in pieces, of which at most `limit` characters are kept."""

    def __init__(self, limit: int = OUTPUT_LIMIT) -> None:
        self._half = limit // 2
        self._head = ""
        self._tail = ""
        self._length = 0

    def add(self, piece: str) -> None:
        room = self._half - len(self._head)
        self._head += piece[:room]
        self._tail = (self._tail + piece[room:])[-self._half :]
        self._length += len(piece)

    def __str__(self) -> str:
        lost = self._length - len(self._head) - len(self._tail)
        mark = f"\n[... {lost:,} characters left out ...]\n" if lost else ""
        return self._head + mark + self._tail


def clip(text: str, limit: int = OUTPUT_LIMIT) -> str:
    if len(text) <= limit:
        return text
    clipped = Clipped(limit)
    clipped.add(text)
    return str(clipped)
