"""Which model, if any, judges runs."""

import os

from pydantic import BaseModel

from runner.home import Home
from runner.settings import read_table


class Settings(BaseModel):
    model: str | None = None


def judge_model(home: Home) -> str | None:
    return os.environ.get("ASSAY_JUDGE_MODEL") or read_table(home.settings, "judge", Settings).model
