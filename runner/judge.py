"""Which model judges: `ASSAY_JUDGE_MODEL`, or the table `[judge]` of settings.toml."""

import os
from collections.abc import Mapping

from pydantic import Field

from audit.model import Model
from runner.home import Home
from runner.settings import read_table
from tasks.errors import BadInput
from tasks.schema import Duration, Section


class JudgeSettings(Section):
    model: str | None = None
    timeout: Duration = Model.timeout
    retries: int = Field(default=Model.retries, ge=0, le=20)
    max_tokens: int = Field(default=Model.max_tokens, ge=256)
    window: int = Field(default=Model.window, ge=4_000)


def configured_judge(home: Home, variables: Mapping[str, str] = os.environ) -> Model | None:
    """None where no judge is named. A judge with no key fails when it is asked."""
    return judge_called(judge_name(home, variables), home, variables)


def judge_name(home: Home, variables: Mapping[str, str] = os.environ) -> str | None:
    named = variables.get("ASSAY_JUDGE_MODEL", "").strip()
    return named or read_table(home.settings, "judge", JudgeSettings).model


def judge_called(name: str | None, home: Home, variables: Mapping[str, str]) -> Model | None:
    """A run keeps the judge that was configured when it was queued."""
    if not name:
        return None
    settings = read_table(home.settings, "judge", JudgeSettings)
    return Model(
        name,
        api_key=variables.get("ANTHROPIC_API_KEY", "").strip(),
        base_url=variables.get("ANTHROPIC_BASE_URL", "").strip(),
        cache=home.cache / "answers",
        **settings.model_dump(exclude={"model"}),
    )


def required_judge(home: Home, variables: Mapping[str, str] = os.environ) -> Model:
    judge = configured_judge(home, variables)
    if judge is None:
        raise BadInput(
            "No judge model is configured. Set ASSAY_JUDGE_MODEL, "
            f"or `model` under [judge] in {home.settings}."
        )
    return judge
