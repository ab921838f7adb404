"""The examples to split, whatever they were read from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TRAIN, VAL, TEST, NONE = range(4)
PART_NAMES = ("train", "val", "test", "none")
Parts = NDArray[np.intp]
"""For each row, the part that it is in."""


@dataclass
class Rows:
    labels: list[str]
    """Empty where a row has none."""
    target: str = "label"
    columns: dict[str, list[str]] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    ids: list[str] | None = None
    origins: list[str] | None = None
    """What the source called each row, where that cannot be its id."""
    groups: list[str] | None = None
    times: NDArray[np.float64] | None = None
    given: Parts | None = None
    """The paper's own split."""
    graph: dict[str, bytes] = field(default_factory=dict)
    """Files for data/ that refer to rows by position, so the rows cannot be renumbered."""
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.labels)
