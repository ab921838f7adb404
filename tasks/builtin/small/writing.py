"""Writes generated data. Only `Random.random` is the same in every Python, so only it is used."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random


def number(random: Random, size: float = 1.0) -> float:
    return round(size * (2 * random.random() - 1), 3)


def matrix(random: Random, rows: int, columns: int, size: float = 1.0) -> list[list[float]]:
    return [[number(random, size) for _ in range(columns)] for _ in range(rows)]


def write_text(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def write_rows(file: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    lines = [header, *(",".join(map(str, row)) for row in rows)]
    write_text(file, "\n".join(lines) + "\n")


def write_cases(folder: Path, cases: dict[str, list[object]]) -> None:
    """The arguments that the agent's function is called with, and the program that calls it."""
    for part in ("inputs", "labels"):
        write_text(folder / "test" / part / "cases.json", json.dumps(cases))
    write_text(folder / "test/inputs/call.py", Path(__file__).with_name("call.py").read_text())
