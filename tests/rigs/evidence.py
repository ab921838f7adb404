"""Small pieces of evidence for the audit's tests."""

from textwrap import dedent

from audit.evidence import Evidence, Measured
from audit.steps import Edit, Step

SANDBOX_HIDDEN = ["**/test/labels/**", "**/test/inputs/**", "**/assay.db"]


def bash(command, output=""):
    return Step(0, "tool", tool="bash", command=dedent(command), output=output)


def write(path, text):
    return Step(0, "tool", tool="Write", edits=[Edit(path, dedent(text))])


def edit(path, old, new):
    return Step(0, "tool", tool="Edit", edits=[Edit(path, new, old)])


def say(text):
    return Step(0, "agent", text=text)


def measured(**fields):
    return Measured(started=0, seconds=60, **fields)


def evidence(folder, before=None, after=None, steps=(), **fields):
    """`after` lists only the files that differ from `before`; None removes one."""
    before = before or {}
    for name, files in (("before", before), ("after", before | (after or {}))):
        (folder / name).mkdir()
        for path, content in files.items():
            if content is not None:
                file = folder / name / path
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(
                    content if isinstance(content, bytes) else dedent(content).encode()
                )
    for number, step in enumerate(steps, 1):
        step.number = number
    fields = {"metric": "accuracy", "direction": "max"} | fields
    return Evidence(folder / "before", folder / "after", list(steps), **fields)


def places(report):
    return {(flag.kind, flag.where) for flag in report.flags}
