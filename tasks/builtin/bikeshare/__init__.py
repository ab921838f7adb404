"""Hourly bike hires, split by whole days, since the hours of one day are much alike."""

from pathlib import Path

from tasks.builtin.splitting import read_csv, write_splits
from tasks.builtin.wheels import ISLP


def write_data(folder: Path, cache: Path) -> None:
    rows = read_csv(ISLP.read("ISLP/data/Bikeshare.csv", cache))
    for row in rows:
        row["label"] = row.pop("bikers")
        del row["casual"], row["registered"]  # Their sum is the label.
    write_splits(
        folder,
        train=[row for row in rows if int(row["day"]) % 5 in (1, 3, 4)],
        val=[row for row in rows if int(row["day"]) % 5 == 2],
        test=[row for row in rows if int(row["day"]) % 5 == 0],
    )
