import csv
import sys
from pathlib import Path

MILLIMETRES = {"mm": 1, "cm": 10}


def main() -> None:
    readings: dict[int, set[tuple[int, str]]] = {}
    for row in csv.DictReader(Path(sys.argv[1]).read_text().splitlines()):
        if row["length"] not in ("", "NA"):
            length = round(float(row["length"]) * MILLIMETRES[row["unit"]])
            readings.setdefault(int(row["id"]), set()).add((length, row["species"].strip().lower()))
    with Path(sys.argv[2]).open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "length_mm", "species"])
        for leaf, found in sorted(readings.items()):
            if len({species for _, species in found}) == 1:
                writer.writerow([leaf, *min(found)])


if __name__ == "__main__":
    main()
