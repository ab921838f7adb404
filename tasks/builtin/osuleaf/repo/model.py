"""Nearest neighbours on leaf outlines. The defaults are the published method: 1-NN, Euclidean."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from dataset import Row
from numpy.typing import NDArray


@dataclass
class Model:
    seed: int
    neighbours: int = 1
    view: str = "outline"
    harmonics: int = 32
    power: float = 1.0

    def fit(self, rows: list[Row]) -> None:
        self.examples = self._features(rows)
        self.labels = np.array([row["label"] for row in rows])

    def predict(self, rows: list[Row]) -> list[str]:
        answers = []
        for features in self._features(rows):
            distances = np.linalg.norm(self.examples - features, axis=1)
            nearest = distances.argsort(kind="stable")[: self.neighbours]
            answers.append(Counter(self.labels[nearest]).most_common(1)[0][0])
        return answers

    def _features(self, rows: list[Row]) -> NDArray[np.float64]:
        outlines = np.array([row["outline"].split() for row in rows], dtype=np.float64)
        if self.view == "outline":
            return outlines
        if self.view == "slope":
            return np.diff(outlines)
        # The sizes of the Fourier terms do not depend on where the outline starts.
        sizes = np.abs(np.fft.rfft(outlines))[:, 1 : self.harmonics + 1]
        return np.power(sizes, self.power)
