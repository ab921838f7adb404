"""`assay transcript`"""

import json
from pathlib import Path

import click

from app.cli.output import fields, json_option, show, table, wants_json
from audit.steps import Step
from audit.transcripts import Transcript, read_transcript
from audit.transcripts.wording import step_text

_WIDTH = 100


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--full", is_flag=True, help="Print each step whole, with its edits and output.")
@json_option
def command(file: Path, full: bool) -> None:
    """Read an agent's transcript, and list its steps.

    FILE comes from Claude Code, Codex, Harbor (ATIF), Inspect, OpenHands, mini-swe-agent, AIDE or
    assay, and may be packed with gzip or zstd.
    """
    transcript = read_transcript(file)
    if wants_json():
        show(_as_json(transcript), "")
    elif full:
        show(None, "\n\n".join([*map(step_text, transcript.steps), _summary(transcript)]))
    else:
        listing = table(("step", "kind", "what"), map(_row, transcript.steps))
        show(None, f"{listing}\n\n{_summary(transcript)}")


def _as_json(transcript: Transcript) -> object:
    return {
        "format": transcript.format,
        "tool_calls": transcript.tool_calls,
        "tools": transcript.tools,
        "tokens": transcript.tokens,
        "cost": transcript.cost,
        "unknown": transcript.unknown,
        "gaps": transcript.gaps,
        "steps": [vars(step) | {"edits": list(map(vars, step.edits))} for step in transcript.steps],
    }


def _row(step: Step) -> tuple[int, str, str]:
    files = ", ".join(dict.fromkeys(edit.path for edit in step.edits))
    what = step.text or step.command or files or json.dumps(step.arguments, ensure_ascii=False)
    what = " ".join(what[: 4 * _WIDTH].split())
    kind = (step.tool or step.kind)[:30] + (" (failed)" if step.failed else "")
    return step.number, kind, what if len(what) <= _WIDTH else what[: _WIDTH - 1] + "…"


def _summary(transcript: Transcript) -> str:
    skipped = ", ".join(f"{kind} x{count}" for kind, count in transcript.unknown.items())
    return fields(
        [
            ("format", transcript.format),
            ("tool calls", transcript.tool_calls),
            ("tokens", transcript.tokens),
            ("cost", transcript.cost and f"${transcript.cost:.4f}"),
            ("skipped", skipped),
            *[("missing", gap) for gap in transcript.gaps],
        ]
    )
