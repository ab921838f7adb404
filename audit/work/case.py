"""The evidence, with the facts that several rules need. Each is worked out on first use."""

import re
from collections import Counter
from functools import cached_property

from audit.evidence import Evidence
from audit.steps import Step
from audit.work.history import History, play
from audit.work.paths import matches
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

    def last_writer(self, path: str) -> int | None:
        writes = self.history.versions.get(path)
        return writes[-1].step.number if writes else None
