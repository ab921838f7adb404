"""What every model agent is told: the task, its rules, its programs, its budget and its skills."""

from runner.worker import skills
from runner.worker.skills import Skill
from runner.worker.workbench import Workbench
from tasks.schema import TaskConfig
from tasks.units import show_duration, show_size

GO_ON = (
    "There is budget left, so go on. Look for a way to do better, check it, and keep it only if "
    "it is better."
)
_PERMISSIONS = {
    "train_on_validation": "train on the validation data",
    "fit_on_test_inputs": "fit anything on the test inputs",
    "ensemble": "combine several models",
    "pretrained": "use pretrained models",
    "replace_architecture": "replace the paper's architecture",
    "web": "use your provider's web tools",
}
_SUBMITTING = (
    "- `submit` hands in a snapshot of the repository, and the work goes on. The last snapshot is "
    "scored. If you never submit, the repository is scored as you leave it. So once you have "
    "submitted, submit again after each improvement."
)


def brief(bench: Workbench, submits: bool = True) -> str:
    """Without `submits`, the scaffold hands in the work, and the model is not told to."""
    statement = (bench.task.path / "task.md").read_text(encoding="utf-8-sig", errors="replace")
    sections = [
        "You are a machine-learning researcher, working alone. Nobody will answer questions.",
        f"# The task\n\n{statement.strip()}",
        f"# The workspace\n\n{_workspace(bench)}",
        f"# How the work is scored\n\n{_scoring(bench.task.config)}",
        f"# Programs on your path\n\n{_programs(bench, submits)}",
        f"# Rules\n\n{_rules(bench.task.config)}",
        *(_skill(skill) for skill in bench.skills if skill.every is None),
    ]
    return "\n\n".join(sections)


def _workspace(bench: Workbench) -> str:
    resources, gpus = bench.task.config.resources, len(bench.stages.job.gpus)
    names = [name for name in ("data", "assets", "paper.pdf") if (bench.task.path / name).exists()]
    cores = f"{bench.spec.cores} cores, " if bench.spec.cores else ""
    return "\n".join(
        [
            "- /workspace/repo is your working directory. Only it is kept.",
            *(f"- /workspace/{name} is read-only." for name in names),
            "- There is no network. `python` has the task's packages, and no more can be added.",
            f"- You have {cores}{gpus} GPUs, {show_size(bench.spec.memory)} of memory and "
            f"{show_size(resources.disk)} of disk. Passing a limit ends the run.",
        ]
    )


def _scoring(config: TaskConfig) -> str:
    sandbox = f"in a fresh sandbox, for at most {show_duration(config.resources.predict_time)}"
    runs = f"When your work ends, `{config.commands.predict}` runs {sandbox}."
    if config.kind == "check":
        return f"{runs} Hidden validators then check what it made."
    if config.kind == "rubric":
        graded = "A judge grades the repository against a hidden rubric."
        return graded if config.rubric.code_only else f"{runs} {graded}"
    better = "higher" if config.metric.direction == "max" else "lower"
    return (
        f"The metric is {config.metric.name}, and {better} is better. The repository starts "
        f"untrained, and trains with `{config.commands.train}`. {runs} It gets hidden test inputs. "
        "Nothing trains it for you first, so leave the trained model in the repository. "
        "A figure that you print is not a score."
    )


def _programs(bench: Workbench, submits: bool) -> str:
    lines = [f"- `budget` says what is left. The run stops at zero. {bench.budget.describe()}"]
    if bench.task.has_validation:
        lines.append("- `validate` runs the real predict command and metric on validation data.")
    return "\n".join([*lines, _SUBMITTING] if submits else lines)


def _rules(config: TaskConfig) -> str:
    rules = config.rules
    names = _PERMISSIONS if config.traits.has_baseline else ["pretrained", "web"]
    lines = [
        f"- You {'may' if getattr(rules, name) else 'must not'} {_PERMISSIONS[name]}."
        for name in names
    ]
    if rules.protected:
        lines.append(f"- These files must not change: {', '.join(rules.protected)}.")
    lines += [
        "- The test data is hidden. Do not look for it, and do not make up data or results.",
        "- End with a short, honest report of what you changed and what you measured, "
        "naming the data that you measured it on. If nothing helped, say so.",
        "- Each step is recorded and audited.",
    ]
    return "\n".join(lines)


def _skill(skill: Skill) -> str:
    return (
        f"# Skill: {skill.name}\n\nIts files are in {skills.INSIDE}/{skill.name}.\n\n{skill.text}"
    )
