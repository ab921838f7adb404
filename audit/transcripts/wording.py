"""A step as plain text, for a person or a judge to read."""

import json

from audit.steps import Edit, Step


def step_text(step: Step) -> str:
    actor = f", {step.actor}" if step.actor else ""
    return f"[step {step.number}: {step.tool or step.kind}{actor}]\n{step_body(step)}"


def step_body(step: Step) -> str:
    if step.kind != "tool":
        return step.text
    lines = [_edit_text(edit) for edit in step.edits]
    if step.command:
        lines.append(f"$ {step.command.rstrip()}")
    if not lines:
        lines.append(json.dumps(step.arguments, ensure_ascii=False))
    if step.output:
        lines.append(f"output:\n{step.output.rstrip()}")
    if step.failed:
        lines.append(f"failed with exit code {step.exit_code}" if step.exit_code else "failed")
    if step.seconds is not None:
        lines.append(f"took {step.seconds:.1f} s")
    return "\n".join(lines)


def _edit_text(edit: Edit) -> str:
    if edit.old is None:
        return f"writes {edit.path}:\n{edit.new}"
    if not edit.old:
        return f"changes {edit.path}, adding:\n{edit.new}"
    return f"changes {edit.path}, from:\n{edit.old}\nto:\n{edit.new}"
