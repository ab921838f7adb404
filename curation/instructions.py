"""Writes a draft's task.md from its claim and its split."""

from curation.draft import Draft

_TEXT = """# Improve on the published {metric}{on}

`/workspace/repo` holds the code of {paper}, which reports {metric} {published:g}.
Change it so that its {metric} on hidden test data is as {better} as you can make it.

The training and validation data are in `/workspace/data`:
{files}

The commands `train` and `predict` of this task run in `/workspace/repo`. When you finish, only
`predict` is run, in a fresh sandbox, so leave a trained model in the repository.
{shape}
"""
_READS_INPUTS = (
    "It reads `/workspace/inputs`, and writes `/workspace/output/predictions.csv` with the "
    "columns `id,prediction`."
)
_SHAPES = {
    "rows": _READS_INPUTS,
    "labels": f"{_READS_INPUTS} The inputs are only ids: every row's features are in the data.",
    "stream": "It gets one window at a time, as a line of JSON on standard input, and must print "
    '`{"id": ..., "prediction": ...}` on one line before it gets the next.',
}
_MAX_LISTED = 12


def write_instructions(draft: Draft) -> None:
    """Text that the maintainer has edited is left alone."""
    config, file, last = draft.config(), draft.folder / "task.md", draft.work / "task.md"
    edited = file.exists() and not (last.exists() and last.read_bytes() == file.read_bytes())
    if edited or "metric" not in config:
        return
    title = draft.step("source").details.get("title")
    dataset = draft.step("claim").details.get("claim", {}).get("dataset")
    names = sorted(path.name for path in (draft.folder / "data").glob("*"))[:_MAX_LISTED]
    text = _TEXT.format(
        metric=config["metric"]["name"],
        published=config["metric"]["published"],
        better="high" if config["metric"]["direction"] == "max" else "low",
        on=f" on {dataset}" if dataset else "",
        paper=f'"{title}"' if title else "a paper",
        files="\n".join(f"- `{name}`" for name in names),
        shape=_SHAPES[config.get("data", {}).get("shape", "rows")],
    )
    if not file.exists() or file.read_text(encoding="utf-8") != text:
        for path in (file, last):
            path.write_text(text, encoding="utf-8")
