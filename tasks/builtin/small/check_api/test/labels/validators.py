from pathlib import Path


def best_steps(folder: Path) -> list[tuple[str, int, float]]:
    rows = [line.split(",") for line in (folder / "best.csv").read_text().split()[1:]]
    return [(run, int(step), float(loss)) for run, step, loss in rows]


def check_every_finished_run(output: Path, labels: Path) -> None:
    found, expected = ([row[0] for row in best_steps(folder)] for folder in (output, labels))
    assert found == expected, f"these {len(found)} runs are not the {len(expected)} expected"


def check_best_steps(output: Path, labels: Path) -> None:
    wrong = set(best_steps(output)) - set(best_steps(labels))
    assert not wrong, f"{len(wrong)} rows have the wrong step or loss"
