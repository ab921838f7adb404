"""Which files a git command puts back, and with what text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from audit.work.paths import matches
from audit.work.tree import Tree

Texts = dict[str, str | None]


@dataclass
class Repository:
    """The files as they were handed over stand for every commit but the agent's last."""

    before: Tree
    committed: Texts = field(default_factory=dict)
    stashes: list[Texts] = field(default_factory=list)

    def restores(
        self, words: list[str], edited: Mapping[str, str | None], locate: Callable[[str], str]
    ) -> Texts:
        """`edited` holds the present text of each file that has been written to."""
        verb, *rest = [word for word in words[1:] if not word.startswith("-")] or [""]
        older = verb != "stash" and any("~" in word or "^" in word for word in words)
        if verb == "commit":
            self.committed |= {path: text for path, text in edited.items() if text is not None}
        elif verb == "stash" and rest[:1] in (["pop"], ["apply"]):
            if self.stashes:
                return self.stashes.pop() if rest[0] == "pop" else self.stashes[-1]
        elif verb == "stash" and rest[:1] not in (["list"], ["show"], ["drop"], ["clear"]):
            named = words[words.index("--") + 1 :] if "--" in words else []
            restored = self._tracked(edited, [locate(word) for word in named] or ["."], older)
            self.stashes.append({path: edited[path] for path in restored})
            return restored
        elif verb == "reset" and "--hard" in words:
            return self._tracked(edited, ["."], older)
        elif verb in ("checkout", "restore") and "--staged" not in words:
            return self._tracked(edited, [locate(word) for word in rest], older)
        return {}

    def _tracked(self, edited: Mapping[str, str | None], named: list[str], older: bool) -> Texts:
        committed = {} if older else self.committed
        return {
            path: committed.get(path, self.before.text(path))
            for path in edited
            if path in self.before.files or path in committed
            if "." in named or matches(path, named)
        }
