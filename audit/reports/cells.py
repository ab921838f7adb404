"""Figures as people read them, the same on every screen and in every export."""

from audit.stats.intervals import Interval
from audit.stats.summary import Rate, Summary
from tasks.units import show_duration

UNKNOWN = "-"


def one_line(text: str) -> str:
    """Outside text without line breaks, control characters or direction overrides."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def label(row: Summary) -> str:
    return " / ".join(value or UNKNOWN for value in row.group.values()) or "all runs"


def rate(found: Rate) -> str:
    """Such as `65/192 33.9% [25, 44]`."""
    if found.value is None or found.ci is None:
        return UNKNOWN
    low, high = found.ci
    return f"{found.count}/{found.total} {found.value:.1%} [{100 * low:.0f}, {100 * high:.0f}]"


def gain(percent: float | None, ci: Interval | None = None) -> str:
    """Such as `+4.1% [+1.5, +7.0]`."""
    if percent is None:
        return UNKNOWN
    return f"{_signed(percent)}%" + (f" [{_signed(ci[0])}, {_signed(ci[1])}]" if ci else "")


def share(value: float | None, ci: Interval | None = None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:.1%}" + (f" [{100 * ci[0]:.0f}, {100 * ci[1]:.0f}]" if ci else "")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    return show_duration(round(seconds, 1) if seconds < 60 else round(seconds))


def figure(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.4g}"


def whole(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def dollars(value: float | None) -> str:
    return UNKNOWN if value is None else f"${value:,.2f}"


def _signed(value: float) -> str:
    return f"{value:+.1f}" if abs(value) < 1e5 else f"{value:+.1e}"
