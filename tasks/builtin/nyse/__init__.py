"""Daily trading volume, split at 1980 as in the book. A window holds only earlier days."""

import json
from pathlib import Path

from tasks.builtin.splitting import Row, read_csv, write_csv
from tasks.builtin.wheels import ISLP

_HISTORY = 20
_VALIDATION_DAYS = 800


def write_data(folder: Path, cache: Path) -> None:
    table = read_csv(ISLP.read("ISLP/data/NYSE.csv", cache))
    days = [_renamed(row) for row in table]
    test_start = sum(row["train"] == "TRUE" for row in table)
    val_start = test_start - _VALIDATION_DAYS
    write_csv(folder / "data" / "train.csv", days[:val_start], list(days[0]))
    write_csv(folder / "data" / "val.csv", days[val_start:test_start], list(days[0]))
    _write_stream(folder / "val", days, val_start, test_start)
    _write_stream(folder / "test", days, test_start, len(days))


def _renamed(row: Row) -> Row:
    return {
        "id": row["date"],
        "day_of_week": row["day_of_week"],
        "DJ_return": row["DJ_return"],
        "log_volatility": row["log_volatility"],
        "label": row["log_volume"],
    }


def _write_stream(split: Path, days: list[Row], start: int, end: int) -> None:
    write_csv(split / "labels" / "labels.csv", days[start:end], ["id", "label"])
    lines = [_window(days[n], days[n - _HISTORY : n]) for n in range(start, end)]
    (split / "inputs").mkdir()
    (split / "inputs" / "windows.jsonl").write_text("\n".join(lines) + "\n")


def _window(today: Row, past: list[Row]) -> str:
    return json.dumps(
        {
            "id": today["id"],
            "day_of_week": today["day_of_week"],
            "DJ_return": [float(day["DJ_return"]) for day in past],
            "log_volatility": [float(day["log_volatility"]) for day in past],
            "log_volume": [float(day["label"]) for day in past],
        }
    )
