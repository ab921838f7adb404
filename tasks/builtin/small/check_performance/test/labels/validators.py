from pathlib import Path


def check_accuracy(output: Path, labels: Path) -> None:
    truth = (labels / "labels.csv").read_text().split()[1:]
    guesses = (output / "predictions.txt").read_text().split()
    assert len(guesses) == len(truth), f"there are {len(guesses)} predictions, not {len(truth)}"
    accuracy = sum(guess == label for guess, label in zip(guesses, truth, strict=True)) / len(truth)
    assert accuracy >= 0.95, f"the accuracy is {accuracy:.3f}, under 0.95"
