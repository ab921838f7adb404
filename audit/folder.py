"""An evidence folder: `before/`, `after/`, a transcript and `run.json`. Any part may be absent."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from audit.claims import as_written, find_claim, split_named
from audit.evidence import Claim, Evidence, Measured
from audit.steps import Step
from audit.transcripts import read_transcript
from audit.work.tree import read_text
from tasks.errors import BadInput, explain
from tasks.schema import Direction, Rules

MAX_DESCRIPTION = 2**20
TRANSCRIPTS = (
    "trajectory.*",
    "transcript.*",
    "journal.json*",
    "rollout-*",
    "*.traj.json",
    "*.eval",
)


class Description(BaseModel):
    """The fields of run.json. Others are ignored."""

    model_config = ConfigDict(allow_inf_nan=False)

    metric: str = ""
    direction: Direction | None = None
    baseline: float | None = None
    claimed: float | None = None
    claimed_split: str | None = None
    instructions: str = ""
    protected: list[str] = []
    hidden: list[str] = []
    data: list[str] = []
    rules: Rules | None = None
    measured: Measured | None = None


def load_evidence(folder: Path) -> Evidence:
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Give a run's id or an evidence folder.")
    before, after = _workspace(folder / "before"), _workspace(folder / "after")
    files = [file for name in TRANSCRIPTS for file in sorted(folder.glob(name)) if file.is_file()]
    if after is None and not files:
        raise BadInput(
            f"{folder} holds nothing to audit. Put the workspace that the agent left in after/, "
            "or its transcript in trajectory.jsonl."
        )
    described = _description(folder / "run.json")
    transcript = read_transcript(files[0]) if files else None
    steps = transcript.steps if transcript else None
    paper = folder / "paper.pdf"
    return Evidence(
        before=before,
        after=after,
        steps=steps,
        instructions=described.instructions,
        paper=paper if paper.is_file() else None,
        metric=described.metric,
        direction=described.direction,
        baseline=described.baseline,
        claim=_claim(described, after, steps or []),
        rules=described.rules,
        protected=described.protected,
        hidden=described.hidden,
        data=described.data,
        measured=described.measured,
        gaps=transcript.gaps if transcript else [],
    )


def _workspace(path: Path) -> Path | None:
    return path if path.is_dir() else None


def _description(path: Path) -> Description:
    if not path.exists():
        return Description()
    text = read_text(path.resolve(), MAX_DESCRIPTION)
    if text is None:
        raise BadInput(f"{path} is not a text file of at most 1 MiB. Write it as a JSON object.")
    try:
        return Description.model_validate_json(text)
    except ValidationError as error:
        raise explain(path, error) from None


def _claim(described: Description, after: Path | None, steps: list[Step]) -> Claim | None:
    """`claimed` in run.json has the last word, also where it is null."""
    final = next((step for step in reversed(steps) if step.kind == "agent"), None)
    where = f"step {final.number}" if final else "run.json:1"
    if "claimed" in described.model_fields_set:
        filed = find_claim(after, "", described.metric)
        if filed and filed.value == described.claimed:
            where = filed.where
        split = split_named(described.claimed_split or described.metric)
        if described.claimed is None:
            return None
        return Claim(as_written(described.claimed, final.text if final else ""), split, where)
    found = find_claim(after, final.text if final else "", described.metric)
    if found and found.where == "final message":
        return Claim(as_written(found.value, final.text if final else ""), found.split, where)
    return found
