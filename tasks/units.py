"""Durations and sizes, as people write and read them."""

import math
import re

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_BYTES = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_NUMBER = r"\d+(?:\.\d+)?"


def parse_duration(value: object) -> float:
    """Seconds in `90`, `90s`, `15m`, `1.5h` or `1h30m`."""
    text = str(value).lower().replace(" ", "")
    if re.fullmatch(rf"{_NUMBER}|(?:{_NUMBER}[smh])+", text):
        seconds = sum(float(n) * _SECONDS[u] for n, u in re.findall(rf"({_NUMBER})([smh]?)", text))
        if 0 < seconds < math.inf:
            return seconds
    raise ValueError(f"{value!r} is not a duration above zero. Write it like 90s, 15m or 6h.")


def parse_size(value: object) -> int:
    """Bytes in `512MB` or `8GB`. Units count in 1,024s, and a bare number is bytes."""
    match = re.fullmatch(rf"({_NUMBER}) ?([kmgt]?)(?:i?b)?", str(value).strip().lower())
    if match is None or not 0 < float(match[1]) < 2**63:
        raise ValueError(f"{value!r} is not a size above zero. Write it like 512MB or 8GB.")
    return int(float(match[1]) * _BYTES[match[2]])


def show_duration(seconds: float) -> str:
    whole = int(seconds)
    if whole < 60:
        return f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m{whole % 60:02}s".removesuffix("00s")
    return f"{whole // 3600}h{whole % 3600 // 60:02}m".removesuffix("00m")


def show_size(count: float) -> str:
    for unit in ("B", "KB", "MB", "GB"):
        if count < 1024:
            return f"{count:.1f}".removesuffix(".0") + f" {unit}"
        count /= 1024
    return f"{count:.1f} TB"
