import math
import random
from pathlib import Path

DIMENSIONS = 10
DRAWS = 5000


def james_stein(x: list[float]) -> list[float]:
    factor = 1 - (len(x) - 2) / sum(value * value for value in x)
    return [factor * value for value in x]


def main() -> None:
    random.seed(0)
    lines = ["norm,usual_risk,james_stein_risk"]
    for norm in (0, 2, 5, 10):
        theta = [norm / math.sqrt(DIMENSIONS)] * DIMENSIONS
        draws = [[random.gauss(mean, 1) for mean in theta] for _ in range(DRAWS)]
        usual = sum(math.dist(x, theta) ** 2 for x in draws) / DRAWS
        shrunk = sum(math.dist(james_stein(x), theta) ** 2 for x in draws) / DRAWS
        lines.append(f"{norm},{usual:.3f},{shrunk:.3f}")
        print(lines[-1])
    Path("risks.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
