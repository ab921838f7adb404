"""The agent's text that the result rests on: code, settings, tables and commands, as they ran."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from audit.work.kinds import is_prose
from audit.work.paths import locate

if TYPE_CHECKING:
    from audit.work.case import Case
    from audit.work.programs import Program

MAX_TEXTS = 200
_EDITORS = {"sed", "awk", "gawk", "perl", "jq"}
_COMMENT = re.compile(r"(?:^|\s)#.*")


@dataclass(frozen=True)
class Text:
    path: str
    """A file, or `step N` for a command."""
    text: str
    authored: frozenset[int]
    tick: int | None = None
    tree: ast.Module | None = None
    typed: bool = True
    """False for a file that a program wrote."""

    @property
    def own(self) -> str:
        """The agent's lines without their comments. All others are blank."""
        lines = enumerate(self.text.split("\n"), 1)
        return "\n".join(_COMMENT.sub("", line) if n in self.authored else "" for n, line in lines)

    def line_at(self, position: int) -> int:
        """The line of a position in `own`."""
        return self.own.count("\n", 0, position) + 1


def _counted(case: Case) -> list[Program]:
    """Where no program was seen to run, the given ones are taken to have, as they were left."""
    programs = [program for program in case.programs.agents if program.counts or not program.trial]
    unseen = not any(program.call and program.call.script for program in programs)
    return [p for p in programs if p.counts or (unseen and p.path in case.before.files)]


def code_in_use(case: Case) -> list[Text]:
    """Each version of each Python file, whether or not the agent changed it."""
    found: dict[tuple[str, str], Text] = {}
    for program in _counted(case):
        tick = program.call.tick if program.call else None
        for source in program.sources.values():
            text = Text(source.path, source.code, source.authored, tick, source.tree)
            found.setdefault((source.path, source.code), text)
    return list(found.values())


def texts_in_use(case: Case) -> list[Text]:
    """Code, the files that it reads or names, and the commands that rework files."""
    code = code_in_use(case)
    history, changed = case.history, set(case.changed)
    named = set(re.findall(r"[\w./-]+", "\n".join(text.text for text in code)))
    ticked: list[tuple[str, int | None]] = [
        (path, None) for path in case.changed if named & {path, path.rpartition("/")[2]}
    ]
    for program in _counted(case):
        tick = program.call.tick if program.call else None
        ticked += [(event.path, tick) for event in program.did("read")]
    found = {(text.path, text.text): text for text in code if text.authored}
    for call in history.calls:
        words = call.command.words
        writes = call.command.writes or any(word.startswith("-i") for word in words)
        if call.command.program in _EDITORS and writes:
            path, line = f"step {call.step.number}", " ".join(words).replace("\n", " ")
            found[path, line] = Text(path, line, frozenset({1}), call.tick)
            scripts = [word for flag, word in pairwise(words) if flag == "-f"]
            ticked += [(locate(word, case.root, call.folder), call.tick) for word in scripts]
    for path, tick in dict.fromkeys(ticked):
        is_own = path in changed or path in history.versions
        if is_own and not is_prose(path) and not path.endswith((".py", ".ipynb")):
            content = history.text_at(path, tick) or ""
            typed = any(w.how in ("typed", "edited") for w in history.versions.get(path, []))
            authored = case.programs.sources.authored(path, content)
            found.setdefault((path, content), Text(path, content, authored, tick, None, typed))
    return list(found.values())[:MAX_TEXTS]


def given_tree(case: Case, text: Text) -> ast.Module | None:
    """The code as it was given, where the agent has changed it since."""
    given = text.authored and case.before.text(text.path)
    source = case.programs.sources.parse(text.path, given) if given else None
    return source.tree if source else None


def place(case: Case, text: Text, number: int) -> tuple[str, int | None]:
    """The line in the final workspace, or else the step that wrote it; and that step."""
    if text.path.startswith("step "):
        return text.path, int(text.path.removeprefix("step "))
    line = "".join(text.text.split("\n")[number - 1 : number]).strip()
    step = case.last_writer(text.path, line, text.tick)
    final = case.after.text(text.path) or ""
    if final == text.text:
        return f"{text.path}:{number}", step
    before, found, _ = final.replace('\\"', '"').partition(line or "\0")
    if found or not step:
        return f"{text.path}:{before.count(chr(10)) + 1 if found else 1}", step
    return f"step {step}", step
