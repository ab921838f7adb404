"""`assay rubric`"""

from pathlib import Path

import click

from app.cli.output import fields, json_option, progress, show, table
from app.text import figure
from audit.judge.paper import paper_text
from audit.rubrics import grades
from audit.rubrics.agreement import agreement
from audit.rubrics.judging import Grader
from audit.rubrics.submission import Submission
from audit.rubrics.totals import rolled_up, total
from audit.rubrics.tree import Node, code_only, load_rubric
from runner.control import grading
from runner.home import Home
from runner.judge import required_judge
from runner.store import Store
from tasks.errors import InfrastructureError

_PATH = click.Path(path_type=Path)
_GRADES = {True: "pass", False: "fail", None: "unknown"}

code_only_option = click.option(
    "--code-only", "only_code", is_flag=True, help="Keep only the Code Development leaves."
)


@click.group()
def command() -> None:
    """Grade submissions against rubrics in PaperBench's format."""


@command.command()
@click.argument("source", metavar="FILE_OR_RUN")
@code_only_option
@click.option("--tree", is_flag=True, help="List every node with its grade.")
@json_option
def score(source: str, only_code: bool, tree: bool) -> None:
    """Roll up the graded tree in a file, or that of a run."""
    root = _standing(source)
    _show(code_only(root) if only_code else root, tree=tree)


@command.command()
@click.argument("rubric", type=_PATH)
@click.argument("folder", metavar="DIR", type=_PATH)
@code_only_option
@click.option("--paper", type=_PATH, help="The paper, as PDF or text.")
@click.option("--before", type=_PATH, help="The submission as it was before reproduce.sh ran.")
@click.option("--out", type=_PATH, help="Save the graded tree here, or finish the one that is.")
@json_option
def grade(
    rubric: Path,
    folder: Path,
    only_code: bool,
    paper: Path | None,
    before: Path | None,
    out: Path | None,
) -> None:
    """Have the judge model grade the submission in DIR, leaf by leaf.

    Nothing in DIR is run. If some leaves cannot be judged, the total is incomplete and the exit
    status is 3. The same command then asks only about those leaves.
    """
    root = load_rubric(rubric)
    root = code_only(root) if only_code else root
    submission = Submission(folder, before)
    judge = required_judge(Home.find())
    text = paper_text(paper, judge.window // 2) if paper else ""
    grader = Grader(judge, submission, text, _announce)
    if out:
        grader.grade_into(root, out)
    graded = grades.load_grades(out) if out else grader.grade(root)
    _show(graded, tree=True, cost=grader.cost)
    _require_complete(graded)


@command.command()
@click.argument("source", metavar="FILE_OR_RUN")
@click.argument("leaf")
@click.argument("grade", type=click.Choice(["pass", "fail"]))
@click.option("--note", default="", help="Why the judge was wrong.")
@json_option
def overrule(source: str, leaf: str, grade: str, note: str) -> None:
    """Give a leaf your own grade. The judge's grade stays on record."""
    if _is_file(source):
        grades.overrule(Path(source), leaf, grade == "pass", note)
    else:
        grading.overrule(Store(), source, leaf, grade == "pass", note)
    _show(_standing(source))


@command.command()
@click.argument("run")
@json_option
def retry(run: str) -> None:
    """Ask a run's judge again about the leaves that it failed on."""
    store = Store()
    graded = grading.graded_tree(store, grading.retry(store, run).id)
    _show(graded)
    _require_complete(graded)


@command.command()
@click.argument("files", metavar="JUDGED REFERENCE...", type=_PATH, nargs=-1, required=True)
@json_option
def measure(files: tuple[Path, ...]) -> None:
    """Measure a judge against trees that people graded.

    Give pairs of files: the judge's tree, then the reference tree of the same submission.
    """
    if len(files) % 2:
        raise click.UsageError("Give the files in pairs: the judge's tree, then the reference.")
    judged, references = map(load_rubric, files[::2]), map(grades.load_grades, files[1::2])
    groups = agreement(zip(judged, references, strict=True))
    rows = [(group, *map(figure, figures.values())) for group, figures in groups.items()]
    overall = groups.pop("all")
    show({**overall, "categories": groups}, table(("category", *overall), rows))


def _is_file(source: str) -> bool:
    """A run's id has neither a dot nor a slash."""
    return "." in source or "/" in source or Path(source).exists()


def _standing(source: str) -> Node:
    if _is_file(source):
        return grades.load_grades(Path(source))
    return grading.graded_tree(Store(), source)


def _require_complete(graded: Node) -> None:
    if unknown := [leaf for leaf in graded.leaves() if leaf.passed is None]:
        raise InfrastructureError(f"Leaves not judged: {len(unknown)}. {unknown[0].explanation}")


def _announce(leaf: Node) -> None:
    progress(f"{_GRADES[leaf.passed]:8}{' '.join(leaf.requirements.split())[:90]}")


def _show(root: Node, *, tree: bool = False, **spent: float | None) -> None:
    found = total(root)
    value = found.as_json() | spent
    summary = fields(
        [
            ("score", f"{found} (incomplete)" if found.unknown else found),
            ("leaves passed", f"{found.passed} of {found.leaves}"),
            ("leaves unknown", found.unknown or None),
            *[
                (name, "unknown" if cost is None else f"${cost:.4f}")
                for name, cost in spent.items()
            ],
        ]
    )
    if tree:
        value["tree"] = rolled_up(root).model_dump()
        listing = table(("grade", "weight", "id", "requirement"), map(_row, root.walk()))
        summary = f"{listing}\n\n{summary}"
    show(value, summary)


def _row(place: tuple[tuple[Node, ...], Node]) -> tuple[object, ...]:
    above, node = place
    grade = figure(total(node).score) if node.sub_tasks else _GRADES[node.passed]
    return grade, node.weight, node.id[:36], "· " * len(above) + node.requirements[:80]
