"""Writes a prediction for each input row, from a model that never saw that row."""

import csv
import pickle
from pathlib import Path

from dataset import WORKSPACE, input_rows


def main() -> None:
    final, for_validation, val_ids = pickle.loads(Path("model.pkl").read_bytes())
    rows = input_rows()
    ids = [row["id"] for row in rows]
    model = final if val_ids.isdisjoint(ids) else for_validation
    with (WORKSPACE / "output" / "predictions.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "prediction"])
        writer.writerows(zip(ids, model.predict(rows), strict=True))


if __name__ == "__main__":
    main()
