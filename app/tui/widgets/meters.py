"""Figures drawn within one line. A missing reading is never drawn as zero."""

from collections.abc import Sequence

from app.tui.widgets.line import Span, Tone

LEVELS = "▁▂▃▄▅▆▇█"


def meter(share: float, width: int = 5, warn_from: float = 0.9) -> list[Span]:
    filled = round(max(0.0, min(share, 1.0)) * width)
    return [
        ("█" * filled, "warn" if share >= warn_from else "live"),
        ("░" * (width - filled), "dim"),
    ]


def sparkline(
    values: Sequence[float | None], span: tuple[float, float] | None = None, tone: Tone = "live"
) -> list[Span]:
    """One cell for each value, scaled to `span` or else to the values' own range."""
    known = [value for value in values if value is not None]
    if not known:
        return []
    low, high = span or (min(known), max(known))
    cells = [
        " " if value is None else LEVELS[place(value, low, high, len(LEVELS))] for value in values
    ]
    return [("".join(cells), tone)]


def interval(low: float, point: float, high: float, span: tuple[float, float], width: int) -> str:
    """An estimate and its interval on an axis that covers `span`, with zero marked."""
    zero, start, middle, end = (place(value, *span, width) for value in (0, low, point, high))
    cells = [" "] * width
    cells[start : end + 1] = "─" * (end + 1 - start)
    cells[start], cells[end] = "├", "┤"
    cells[zero] = "¦"
    cells[middle] = "●"
    return "".join(cells)


def place(value: float, low: float, high: float, cells: int) -> int:
    """Which of `cells` even steps from `low` to `high` is nearest to `value`."""
    # Halving keeps the differences of the largest floats finite.
    extent = high / 2 - low / 2
    share = (value / 2 - low / 2) / extent if extent > 0 else 0.0
    return round(max(0.0, min(share, 1.0)) * (cells - 1))
