"""What a maintainer chooses about a split, and what a split reports."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from tasks.tables.options import ReadOptions

Shape = Literal["rows", "labels", "stream"]


class SplitOptions(ReadOptions):
    """Each field is an option of `assay task split`, and its description is the help text."""

    source: Path = Field(description="A table, a folder of files by class, or a file of arrays.")
    target: str | None = Field(
        None, description="The column or array to predict. A stream takes several, or all."
    )
    id: str | None = Field(None, description="The column that names each row.")
    group: str | None = Field(None, description="Rows that share this column stay in one part.")
    time: str | None = Field(None, description="Split by this column: the latest rows are hidden.")
    seed: int = Field(0, ge=0, description="The same seed gives the same split.")
    test_share: float = Field(0.2, gt=0, lt=1, description="The share of rows to hide.")
    val_share: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="The share for validation: 0.2, or 0.1 of the paper's own training rows.",
    )
    stratify: bool = Field(True, description="Give each part the same share of each class.")
    shape: Shape | None = Field(
        None, description="Hide whole rows (the default), only labels, or each later window."
    )

    split_column: str | None = Field(None, description="The column that says train, val or test.")
    test_file: Path | None = Field(None, description="The paper's test rows, in their own file.")
    val_file: Path | None = Field(None, description="The paper's validation rows, likewise.")
    train_rows: str | None = Field(None, description="A range from 0 (0:140), or an index file.")
    val_rows: str | None = Field(None, description="A range (140:640), or an index file.")
    test_rows: str | None = Field(None, description="A range (1708:), or an index file.")

    drop: list[str] = Field([], description="Columns to leave out.")
    attach: list[str] = Field(
        [], description="NAME=FILE adds a column from a file with one line for each row."
    )
    files: Path | None = Field(None, description="The folder of the files that a column names.")
    features: list[str] = Field([], description="The arrays that are inputs.")
    keep_ids: bool = Field(False, description="Keep the ids even if they predict the label.")

    window: int | None = Field(None, ge=1, description="Stream: the past rows in each window.")
    horizon: int = Field(1, ge=1, description="Stream: the rows to forecast from each window.")
    stride: int = Field(1, ge=1, description="Stream: the rows from one window to the next.")
    scale: bool = Field(False, description="Stream: standardise by the training rows.")


class SplitResult(BaseModel):
    train: int
    val: int
    test: int
    left_out: int = 0
    """Rows in no part. In the labels shape they keep their inputs and lose their labels."""
    method: str
    shape: Shape
    seed: int
    ids: Literal["kept", "replaced", "new"]
    classes: dict[str, dict[str, int]] = {}
    """For each class, its rows in train, val and test. Empty where the target is a quantity."""
    files: list[str] = []
    notes: list[str] = []
