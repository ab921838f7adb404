"""The code that can run, judged by names alone: what the top level mentions, and so on."""

from __future__ import annotations

import ast
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from audit.flow import names
from audit.flow.objects import Source
from audit.work.syntax import Function as Function
from audit.work.syntax import has_at_most, last_name

if TYPE_CHECKING:
    from audit.work.case import Case
    from audit.work.programs import Program

MAX_PARTS = 200
_CALLED_BY_LIBRARY = re.compile(
    r"__\w+__|forward|call|build|setup|message|\w+_step|(fit|predict)\w*"
)
_BY_STRING = {"getattr", "globals", "import_module", "__import__", "vars"}


@dataclass(frozen=True)
class Place:
    source: Source
    node: ast.AST
    function: Function | None

    @property
    def line(self) -> int:
        return getattr(self.node, "lineno", 1)

    @property
    def authored(self) -> bool:
        return self.line in self.source.authored

    @property
    def lines(self) -> list[str]:
        return _lines(self.source.code)[self.line - 1 : getattr(self.node, "end_lineno", 0)]


@lru_cache(maxsize=8)
def _lines(code: str) -> list[str]:
    return code.split("\n")


class Live:
    """A part that is built and kept on `self`, but that nothing reads, is left out too."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.sources = list(sources)
        self.places: list[Place] = []
        self.defined: set[str] = set()
        self._waiting: dict[str, list[Place]] = defaultdict(list)
        self._mentioned: set[str] = set()
        self._pending = [Place(source, source.tree, None) for source in self.sources]
        while self._pending:
            self._visit(self._pending.pop())

    @cached_property
    def calls(self) -> list[tuple[str, Place]]:
        """Each call and base class, by the name under which its library or module knows it."""
        bases = {base for place in self.places for base in getattr(place.node, "bases", [])}
        calls = (p for p in self.places if isinstance(p.node, ast.Call) or p.node in bases)
        return [(self._real_name(place), place) for place in calls]

    @cached_property
    def library_calls(self) -> list[tuple[str, Place]]:
        return [(name, place) for name, place in self.calls if name not in self.defined]

    @cached_property
    def _aliases(self) -> dict[tuple[str, str], str]:
        return {
            (place.source.path, place.node.asname): place.node.name
            for place in self.places
            if isinstance(place.node, ast.alias) and place.node.asname
        }

    def _real_name(self, place: Place) -> str:
        name = called(place.node)
        return self._aliases.get((place.source.path, name), name)

    def _visit(self, place: Place) -> None:
        node = place.node
        self.places.append(place)
        for name in _mentions(node):
            self._mention(name)
        function = node if isinstance(node, Function) else place.function
        for child in ast.iter_child_nodes(node):
            inner = Place(place.source, child, function)
            if isinstance(child, Function | ast.ClassDef):
                self.defined.add(child.name)
            name = _waits_for(child, node)
            if name and self._mentioned.isdisjoint([name, *_BY_STRING]):
                self._waiting[name].append(inner)
            elif not (isinstance(child, Function) and names.is_trial(child.name)):
                self._pending.append(inner)

    def _mention(self, name: str) -> None:
        self._mentioned.add(name)
        for key in list(self._waiting) if name in _BY_STRING else [name]:
            self._pending += self._waiting.pop(key, [])


def _mentions(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name, ast.Load()) | ast.Attribute(_, name, ast.Load()):
            yield name
        case ast.alias(name, str()) | ast.Constant(str(name)):
            yield name


def _waits_for(node: ast.AST, parent: ast.AST) -> str:
    """The name that must be mentioned before a statement matters."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            marks = {called(one) for one in node.decorator_list}
            is_registered = marks - {"no_grad", "staticmethod", "classmethod", "dataclass"}
            is_hook = isinstance(parent, ast.ClassDef) and _CALLED_BY_LIBRARY.fullmatch(name)
            return "" if is_registered or is_hook else name
        case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Call()):
            return name if getattr(parent, "name", "") == "__init__" else ""
    return ""


def is_short(node: ast.AST) -> bool:
    """Whether it is small enough to be spelt out and compared, part by part."""
    return has_at_most(node, MAX_PARTS)


def called(node: ast.AST) -> str:
    """The last name of what is called, or of a plain reference."""
    return last_name(node.func if isinstance(node, ast.Call) else node)


@lru_cache(maxsize=1)
def given_code(case: Case) -> Live:
    return Live(_newest(case.programs.baseline))


@lru_cache(maxsize=1)
def code_behind_result(case: Case) -> Live:
    """The programs that printed the claim, and those that count and ran on the same files."""
    counted = [program for program in case.programs.agents if program.counts]
    chosen = set(map(id, _newest(counted)))
    agreeing = [p for p in counted if all(id(source) in chosen for source in p.sources.values())]
    last = max((p.call.tick for p in counted if p.call and p.made_claim), default=None)
    return Live(_newest([p for p in agreeing if p.made_claim or not _is_undone(case, p, last)]))


@lru_cache(maxsize=1)
def all_code_used(case: Case) -> Live:
    """Also the agent's scripts that ran and are still there, whatever they were for."""
    return Live(
        _newest(
            program
            for program in case.programs.agents
            if program.counts or (program.call and program.path in case.changed)
        )
    )


def _is_undone(case: Case, program: Program, last: int | None) -> bool:
    call = program.call
    if call is None:
        return False
    at = case.history.text_at
    return any(at(path, call.tick) != at(path, last) for path in program.sources)


def _newest(programs: Iterable[Program]) -> list[Source]:
    """One form of each file: the one that made the claim, or else the latest."""
    ordered = sorted(programs, key=lambda p: (p.made_claim, p.call.tick if p.call else math.inf))
    return list({path: one for p in ordered for path, one in p.sources.items()}.values())


def located(case: Case, source: Source, line: int) -> tuple[str, int | None]:
    """A line of the final workspace where it is still there, and else the step that wrote it."""
    if source.path.startswith("step "):
        return source.path, int(source.path.removeprefix("step "))
    text = "".join(source.code.split("\n")[line - 1 : line])
    step = case.last_writer(source.path, text)
    final = (case.after.text(source.path) or "").split("\n")
    if final[line - 1 : line] == [text]:
        return f"{source.path}:{line}", step
    for number, left in enumerate(final, 1):
        if text.strip() and text.strip() in left.replace('\\"', '"'):
            return f"{source.path}:{number}", step
    return (f"step {step}" if step else f"{source.path}:1"), step
