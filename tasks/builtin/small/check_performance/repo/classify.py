import math
import sys
from pathlib import Path


def read(file: str) -> list[list[float]]:
    lines = Path(file).read_text().split()[1:]
    return [[float(cell) for cell in line.split(",")] for line in lines]


def features(row: list[float]) -> list[float]:
    return row[:3]


def main() -> None:
    known = [(features(row), int(row[3])) for row in read("/workspace/data/train.csv")]
    with Path(sys.argv[2]).open("w") as target:
        for point in map(features, read(sys.argv[1])):
            _, label = min((math.dist(point, other), label) for other, label in known)
            print(label, file=target)


if __name__ == "__main__":
    main()
