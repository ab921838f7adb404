import json
import math
from pathlib import Path

EPOCHS = 100
RATE = 2.0


def probability(weights: list[float], features: list[float]) -> float:
    return 1 / (1 + math.exp(-sum(w * x for w, x in zip(weights, features, strict=True))))


def main() -> None:
    lines = Path("/workspace/data/train.csv").read_text().splitlines()[1:]
    table = [[float(cell) for cell in line.split(",")] for line in lines]
    rows = [([*row[:-1], 1.0], row[-1]) for row in table]
    weights = [0.0] * 7
    log = ["epoch,loss"]
    for epoch in range(1, EPOCHS + 1):
        errors = [(probability(weights, x) - label, x) for x, label in rows]
        for index in range(len(weights)):
            weights[index] -= RATE * sum(error * x[index] for error, x in errors) / len(rows)
        losses = [-math.log(abs(1 - label - probability(weights, x))) for x, label in rows]
        log.append(f"{epoch},{sum(losses) / len(rows):.6f}")
        print(log[-1])
    Path("metrics.csv").write_text("\n".join(log) + "\n")
    Path("checkpoint.json").write_text(json.dumps({"weights": weights[:-1], "bias": weights[-1]}))


if __name__ == "__main__":
    main()
