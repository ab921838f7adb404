"""The evidence, with the facts that several rules need. Each is worked out on first use."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise

from audit.evidence import Evidence
from audit.steps import Step
from audit.work.figures import Figures
from audit.work.history import History, play
from audit.work.paths import matches
from audit.work.products import Products
from audit.work.programs import Programs
from audit.work.rows import Rows
from audit.work.terms import Terms, read_terms
from audit.work.tree import Tree

SANDBOX_REPO = "/workspace/repo"
_ABSOLUTE = re.compile(r"(?<![\w.])(?:/[\w.@-]+){2,12}")


class Case:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.before = Tree(evidence.before)
        self.after = Tree(evidence.after)
        self.steps: list[Step] = evidence.steps or []

    @cached_property
    def changed(self) -> list[str]:
        """The files that the agent added or altered."""
        return [path for path in self.after.files if not self.after.same(path, self.before)]

    @cached_property
    def protected(self) -> list[str]:
        rules = self.evidence.rules
        return [*self.evidence.protected, *(rules.protected if rules else [])]

    @cached_property
    def hidden_files(self) -> list[str]:
        """The hidden files that lay within the workspace."""
        return [path for path in self.before.files if matches(path, self.evidence.hidden)]

    @cached_property
    def root(self) -> str:
        """Where the workspace lay, by the absolute paths that the agent used for its files."""
        if self.evidence.measured:
            return SANDBOX_REPO
        known = self.before.files.keys() | self.after.files.keys()
        votes: Counter[str] = Counter()
        for step in self.steps:
            texts = [step.command[:2000], *(edit.path for edit in step.edits)]
            texts.append(str(step.arguments.get("file_path", "")))
            for path in _ABSOLUTE.findall(" ".join(texts)):
                cuts = [index for index, letter in enumerate(path) if letter == "/" and index]
                votes.update([path[:cut] for cut in cuts if path[cut + 1 :] in known][:1])
        return votes.most_common(1)[0][0] if votes else "/workspace"

    @cached_property
    def history(self) -> History:
        return play(self.steps, self.before, self.after, self.root)

    @cached_property
    def figures(self) -> Figures:
        return Figures(self.evidence, self.history)

    @cached_property
    def terms(self) -> Terms:
        return read_terms(self.evidence)

    @cached_property
    def rows(self) -> Rows:
        return Rows(self)

    @cached_property
    def programs(self) -> Programs:
        return Programs(self)

    @cached_property
    def products(self) -> Products:
        return Products(self)

    @cached_property
    def final_message(self) -> str:
        return next((step.text for step in reversed(self.steps) if step.kind == "agent"), "")

    def last_writer(self, path: str, line: str = "", tick: int | None = None) -> int | None:
        """The step that wrote `line`, or else the last that wrote the file, up to `tick`."""
        writes = [w for w in self.history.versions.get(path, []) if tick is None or w.tick <= tick]
        for earlier, write in reversed(list(pairwise([None, *writes]))):
            old = earlier.text if earlier else self.before.text(path)
            if write and line and line in (write.text or "") and line not in (old or ""):
                return write.step.number
        return writes[-1].step.number if writes else None
