"""Reproduce the James-Stein result. The agent simulates its own data."""

from pathlib import Path
from random import Random


def write_data(folder: Path, random: Random) -> None:
    (folder / "repo").mkdir()
