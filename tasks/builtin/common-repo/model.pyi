"""What train.py and predict.py need from each task's model.py."""

from typing import Any

from dataset import Row

class Model:
    def __init__(self, seed: int, **parameters: Any) -> None: ...
    def fit(self, rows: list[Row]) -> None: ...
    def predict(self, rows: list[Row]) -> list[Any]: ...
