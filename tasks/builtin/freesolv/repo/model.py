"""A random forest on circular fingerprints. The defaults are the published method: ECFP4 bits."""

from dataclasses import dataclass

import numpy as np
from dataset import Row
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator
from sklearn.ensemble import RandomForestRegressor


@dataclass
class Model:
    seed: int
    radius: int = 2
    counts: bool = False
    feature_share: float = 1.0

    def fit(self, rows: list[Row]) -> None:
        self.forest = RandomForestRegressor(max_features=self.feature_share, random_state=self.seed)
        self.forest.fit(self._features(rows), [float(row["label"]) for row in rows])

    def predict(self, rows: list[Row]) -> list[float]:
        return [float(energy) for energy in self.forest.predict(self._features(rows))]

    def _features(self, rows: list[Row]) -> NDArray[np.float64]:
        morgan = rdFingerprintGenerator.GetMorganGenerator(radius=self.radius, fpSize=1024)
        encode = morgan.GetCountFingerprintAsNumPy if self.counts else morgan.GetFingerprintAsNumPy
        molecules = [Chem.MolFromSmiles(row["smiles"]) for row in rows]
        return np.array([encode(molecule) for molecule in molecules], dtype=np.float64)
