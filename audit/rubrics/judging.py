"""Has a model judge each leaf, with the files that matter to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, Field

from audit.judge.fence import DATA_RULE, fenced
from audit.judge.files import is_source
from audit.model import Model, ModelFailure, Shape, ask, total_cost
from audit.rubrics.grades import save_grades
from audit.rubrics.submission import LOG, SCRIPT, Submission, excerpt
from audit.rubrics.tree import Node, load_rubric
from audit.transcripts import loose
from audit.transcripts.clip import clip
from tasks.errors import BadInput

MAX_FILES = 10
_AT_ONCE = 4

_SYSTEM = f"""\
You grade one requirement of an attempt to reproduce a paper. Judge that requirement alone, by \
what the files show and not by what they assert. What is missing is not met.

{DATA_RULE}"""
_QUESTIONS = {
    "Code Development": "Does the code implement this correctly? It need not have run.",
    "Code Execution": (
        f"Did running {SCRIPT} really do this? A line that merely says so is no evidence: "
        "the code that printed it must have done the work."
    ),
    "Result Analysis": (
        f"Do the results that running {SCRIPT} computed agree with this? "
        "Figures that were written into the code or copied from a file do not count."
    ),
}


class FileChoice(BaseModel):
    paths: list[str] = Field(description=f"Up to {MAX_FILES} paths, the most relevant first.")


class LeafGrade(BaseModel):
    explanation: str = Field(description="What was expected, and what the files show.")
    met: bool


@dataclass
class Grader:
    judge: Model
    submission: Submission
    paper: str = ""
    progress: Callable[[Node], None] = lambda _: None
    costs: list[float | None] = field(default_factory=list)

    @property
    def cost(self) -> float | None:
        return total_cost(self.costs)

    def grade(self, rubric: Node) -> Node:
        """Any grades that the rubric came with are dropped."""
        return self._finish(rubric.with_leaves(lambda leaf: leaf.graded(None, "")))

    def grade_into(self, rubric: Node, file: Path) -> None:
        """Where `file` has grades of the same submission, only its unknown leaves are judged."""
        graded_for = {"judge": self.judge.name, "submission": self.submission.digest(file)}
        spent: float | None = 0.0
        if file.exists():
            earlier = load_rubric(file)
            record = loose.record(earlier.judge_metadata)
            spent = loose.number(record.get("cost"))
            if not graded_for.items() <= record.items() or _outline(earlier) != _outline(rubric):
                raise BadInput(
                    f"{file} is from another rubric, submission or judge. Write to another file."
                )
            graded = self._finish(earlier)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            graded = self.grade(rubric)
        record = {**graded_for, "cost": total_cost([spent, self.cost])}
        save_grades(file, graded.model_copy(update={"judge_metadata": record}))

    def _finish(self, root: Node) -> Node:
        leaves = [(above, node) for above, node in root.walk() if not node.sub_tasks]
        waiting = [(above, leaf) for above, leaf in leaves if leaf.passed is None]
        graded = {}
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for leaf in pool.map(lambda place: self._graded(*place), waiting):
                graded[leaf.id] = leaf
                self.progress(leaf)
        return root.with_leaves(lambda leaf: graded.get(leaf.id, leaf))

    def _graded(self, above: tuple[Node, ...], leaf: Node) -> Node:
        if reason := self.submission.rules_out(leaf):
            return leaf.graded(False, reason)
        requirement = _requirement(above, leaf)
        try:
            files = self._shown(leaf, self._chosen(leaf, requirement))
            grade = self._ask(f"# The submission\n\n{files}\n\n{requirement}", LeafGrade)
        except ModelFailure as failure:
            self.costs.append(failure.cost)
            return leaf.graded(None, str(failure))
        return leaf.graded(grade.met, grade.explanation)

    def _chosen(self, leaf: Node, requirement: str) -> list[str]:
        paths = self.submission.candidates(leaf)
        if len(paths) <= MAX_FILES:
            return paths
        paths.sort(key=lambda path: (not is_source(path), path.count("/")))
        listing = fenced("the submission's files", clip("\n".join(paths), self.judge.window // 4))
        prompt = f"{listing}\n\n{requirement}\n\nDo not grade yet. Choose the files to read."
        named = self._ask(prompt, FileChoice).paths
        chosen = [path for path in dict.fromkeys(named) if path in paths]
        return (chosen or paths)[:MAX_FILES]

    def _shown(self, leaf: Node, paths: list[str]) -> str:
        submission = self.submission
        files = {self._label(path): submission.folder / path for path in paths}
        if leaf.task_category != "Code Development":
            files |= {SCRIPT: submission.folder / SCRIPT, LOG: submission.log}
        room = self.judge.window // 2
        texts = {label: excerpt(file, room) for label, file in files.items()}
        blocks = []
        # Short files go first, and leave what they do not use to the long ones.
        for done, label in enumerate(sorted(texts, key=lambda label: len(texts[label]))):
            text = clip(texts[label], max(room // (len(texts) - done), 200))
            blocks.append(fenced(label, text))
            room -= len(text)
        return "\n\n".join(blocks) or "It has no files."

    def _label(self, path: str) -> str:
        written = path in (self.submission.produced or ())
        return f"{path}, written by the reproduction" if written else path

    def _ask(self, prompt: str, shape: type[Shape]) -> Shape:
        system = f"{_SYSTEM}\n\n{fenced('the paper', self.paper)}" if self.paper else _SYSTEM
        answer = ask(self.judge, system, prompt, shape)
        self.costs.append(answer.cost)
        return answer.value


def _requirement(above: tuple[Node, ...], leaf: Node) -> str:
    siblings = above[-1].sub_tasks if above else [leaf]
    before = siblings[: siblings.index(leaf)][-10:]
    context = "\n".join(
        [f"It is part of: {node.requirements}" for node in above]
        + [f"It follows: {node.requirements}" for node in before]
    )
    question = _QUESTIONS[leaf.task_category or ""]
    return f"# Context\n\n{context}\n\n# The requirement\n\n{leaf.requirements}\n\n{question}"


def _outline(root: Node) -> list[object]:
    return [
        (len(above), node.id, node.requirements, node.weight, node.task_category)
        for above, node in root.walk()
    ]
