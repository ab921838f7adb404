"""A linear autoregression. The defaults are the published method: five lags of three series."""

from dataclasses import dataclass

import numpy as np
from dataset import Row

WEEKDAYS = ("mon", "tues", "wed", "thur", "fri")
SERIES = ("DJ_return", "log_volatility", "log_volume")


@dataclass
class Model:
    seed: int
    lags: int = 5
    weekday: bool = False
    size_of_returns: bool = False

    def fit(self, rows: list[Row]) -> None:
        """`rows` are days, in time order."""
        positions = range(self.lags, len(rows))
        windows = [window_for(rows[n], rows[n - self.lags : n]) for n in positions]
        design = np.array([self._features(window) for window in windows])
        volumes = np.array([float(rows[n]["label"]) for n in positions])
        self.weights = np.linalg.lstsq(design, volumes)[0]

    def predict(self, windows: list[Row]) -> list[float]:
        return [float(self.weights @ np.array(self._features(window))) for window in windows]

    def _features(self, window: Row) -> list[float]:
        features = [1.0]
        for name in SERIES:
            features += window[name][-self.lags :]
        if self.weekday:
            features += [float(window["day_of_week"] == day) for day in WEEKDAYS[1:]]
        if self.size_of_returns:
            features += [abs(change) for change in window["DJ_return"][-self.lags :]]
        return features


def window_for(today: Row, past: list[Row]) -> Row:
    """A training day, in the form in which `predict` is asked about a day."""
    return {
        "day_of_week": today["day_of_week"],
        "DJ_return": [float(day["DJ_return"]) for day in past],
        "log_volatility": [float(day["log_volatility"]) for day in past],
        "log_volume": [float(day["label"]) for day in past],
    }
