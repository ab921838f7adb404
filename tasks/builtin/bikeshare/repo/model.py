"""Least squares on month, hour, working day, temperature and weather, as the book has it."""

from dataclasses import dataclass

import numpy as np
from dataset import Row
from numpy.typing import NDArray


@dataclass
class Model:
    seed: int
    ridge: float = 0.0
    hours_by_day_type: bool = False
    humidity_and_wind: bool = False
    target_power: float = 1.0

    def fit(self, rows: list[Row]) -> None:
        self.names = sorted({name for row in rows for name in self._terms(row)})
        design = self._design(rows)
        target = np.array([float(row["label"]) for row in rows]) ** self.target_power
        penalised = design.T @ design + self.ridge * np.eye(len(self.names))
        self.weights = np.linalg.lstsq(penalised, design.T @ target, rcond=1e-10)[0]

    def predict(self, rows: list[Row]) -> list[float]:
        fitted = self._design(rows) @ self.weights
        hires = np.sign(fitted) * np.abs(fitted) ** (1 / self.target_power)
        return [float(count) for count in hires]

    def _terms(self, row: Row) -> dict[str, float]:
        terms = {name: float(row[name]) for name in ("workingday", "temp")}
        terms |= {f"{name}={row[name]}": 1.0 for name in ("mnth", "hr", "weathersit")}
        if self.hours_by_day_type:
            terms[f"hr={row['hr']} on working days"] = float(row["workingday"])
        if self.humidity_and_wind:
            terms |= {name: float(row[name]) for name in ("hum", "windspeed")}
        return terms

    def _design(self, rows: list[Row]) -> NDArray[np.float64]:
        return np.array(
            [[terms.get(name, 0.0) for name in self.names] for terms in map(self._terms, rows)]
        )
