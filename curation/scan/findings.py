"""What a leak scan reports."""

from typing import Literal

from pydantic import BaseModel

Kind = Literal[
    "copy",
    "archive",
    "git_history",
    "notebook",
    "cache",
    "predictions",
    "package",
    "spare_labels",
    "shared_rows",
    "column",
    "id",
    "file_name",
    "order",
    "later_inputs",
    "test_inputs",
    "seeded_generator",
    "download",
    "link",
]
Action = Literal[
    "remove", "clear_outputs", "remove_from_environment", "drop_rows", "drop_columns", "renumber"
]


class Fix(BaseModel):
    action: Action
    path: str = ""
    """Relative to the task folder, or to site-packages."""
    names: list[str] = []
    """The paths to remove, the columns to drop, or the ids of the rows to drop."""
    summary: str


class Finding(BaseModel):
    kind: Kind
    where: str
    why: str
    fix: Fix | None = None


class Accepted(BaseModel):
    kind: Kind
    where: str
    why: str
    reason: str


class Uninspected(BaseModel):
    where: str
    why: str


class ScanReport(BaseModel):
    leaks: list[Finding] = []
    warnings: list[Finding] = []
    uninspected: list[Uninspected] = []
    accepted: list[Accepted] = []
    files: int = 0
