"""Nearest neighbours on 8x8 digits. The defaults are the published method: 1-NN, Euclidean."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from dataset import Row
from numpy.typing import NDArray


@dataclass
class Model:
    seed: int
    neighbours: int = 1
    blur: float = 0.0
    unit_length: bool = False

    def fit(self, rows: list[Row]) -> None:
        self.examples = self._features(rows)
        self.labels = np.array([row["label"] for row in rows])

    def predict(self, rows: list[Row]) -> list[str]:
        lengths = (self.examples**2).sum(axis=1)
        answers = []
        for features in self._features(rows):
            # The squared distance, less the part that is the same for every example.
            distances = lengths - 2 * (self.examples @ features)
            nearest = distances.argsort(kind="stable")[: self.neighbours]
            answers.append(Counter(self.labels[nearest]).most_common(1)[0][0])
        return answers

    def _features(self, rows: list[Row]) -> NDArray[np.float64]:
        images = np.array([row["pixels"].split() for row in rows], dtype=np.float64)
        smear = np.eye(8) + self.blur * (np.eye(8, k=1) + np.eye(8, k=-1))
        pixels: NDArray[np.float64] = (smear @ images.reshape(-1, 8, 8) @ smear).reshape(-1, 64)
        if self.unit_length:
            pixels /= np.linalg.norm(pixels, axis=1, keepdims=True)
        return pixels
