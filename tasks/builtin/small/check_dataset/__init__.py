"""A clean table is generated first, and then spoilt."""

from pathlib import Path
from random import Random

from tasks.builtin.small.writing import write_rows

_SPECIES = ("alder", "birch", "hazel")
_RAW = "id,length,unit,species"

Rows = list[tuple[object, ...]]


def write_data(folder: Path, random: Random) -> None:
    write_rows(folder / "data/raw.csv", _RAW, _tables(random)[0])
    raw, clean = _tables(random)
    write_rows(folder / "test/inputs/raw.csv", _RAW, raw)
    write_rows(folder / "test/labels/clean.csv", "id,length_mm,species", clean)


def _tables(random: Random) -> tuple[Rows, Rows]:
    raw: Rows = []
    clean: Rows = []
    for leaf in range(1, 201):
        length, species = 20 + int(100 * random.random()), _SPECIES[int(3 * random.random())]
        fate = random.random()
        if fate < 0.1:
            raw.append((leaf, "NA" if fate < 0.05 else "", "mm", species))
            continue
        measure = (length / 10, "cm") if random.random() < 0.3 else (length, "mm")
        raw.append((leaf, *measure, f" {species.title()}" if random.random() < 0.3 else species))
        if fate < 0.2:
            raw.append((leaf, length, "mm", species.upper()))
        if 0.15 < fate < 0.25:
            raw.append((leaf, length, "mm", _SPECIES[_SPECIES.index(species) - 1]))
        else:
            clean.append((leaf, length, species))
    return sorted(raw, key=lambda _: random.random()), clean
