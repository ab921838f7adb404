"""The state of one trace: its scopes, its modules and the events so far."""

import ast
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from audit.flow import calls, expressions, statements
from audit.flow.events import Action, Event
from audit.flow.objects import Function, Package, Scope, Source
from audit.flow.sources import Sources
from audit.flow.values import NOTHING, Site, Value, constant
from audit.work.paths import locate

SKIM_AFTER = 30_000
MAX_NODES = 60_000


@dataclass
class World:
    """What a program finds around it."""

    read: Callable[[str], str | None]
    sources: Sources
    root: str
    folders: frozenset[str]
    files: tuple[str, ...] = ()
    """The files that were handed over."""
    protected: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    """The files that hold the test labels."""
    targets: frozenset[str] = frozenset()
    """The columns that hold labels."""
    splits: Mapping[str, str] | None = field(default_factory=dict)
    """The split of each cut. None for the survey that finds them."""
    disk: dict[str, Value] = field(default_factory=dict)
    """What earlier programs saved, by path."""
    arguments: Sequence[str] | None = None
    environment: Mapping[str, str] = field(default_factory=dict)
    folder: str = ""
    output: str = ""
    """The file that what the program prints is sent to."""


class TooLong(Exception):
    """The trace passed `MAX_NODES`."""


class Machine:
    def __init__(self, world: World, source: Source) -> None:
        self.world = world
        self.scope = Scope(source, variables={"__name__": constant("__main__")})
        self.site = Site(source.path, 0, False)
        self.modules: dict[str, Scope] = {source.path: self.scope}
        self.search_path = [posixpath.dirname(source.path), world.folder, "", "src"]
        self.events: list[Event] = []
        self.functions: dict[ast.AST, Function] = {}
        self.entered: Counter[ast.AST] = Counter()
        self.stack: list[Function] = []
        self.callers: list[Site] = []
        self.loops: list[str] = []
        """The variables of the loops around the present statement."""
        self.conditions: list[Value] = []
        """The undecided tests that the present statement depends on."""
        self.options: dict[str, Value] = {}
        self.positionals = 0
        self.text_columns: set[str] = set()
        self.differences: set[ast.AST] = set()
        """The subtractions that are squared, or lose their sign, as errors do."""
        self.multiplied: set[str] = set()
        """The variables that something was multiplied by, as by a model's weights."""
        self.plotted = NOTHING
        self.in_model = 0
        self.reached = True
        self.complete = True
        self.spent = 0
        self._limit = MAX_NODES
        self._visited: set[ast.stmt] = set()

    def evaluate(self, node: ast.expr | None) -> Value:
        if node is None:
            return constant(None)
        self.spent += 1
        if self.spent > self._limit:
            raise TooLong
        return expressions.evaluate(self, node)

    def execute(self, body: list[ast.stmt]) -> bool:
        """Returns whether control can reach the end of `body`."""
        for node in body:
            self._visited.add(node)
            if not statements.execute(self, node):
                return False
        return True

    @property
    def skims(self) -> bool:
        """Whether so much is spent that loops are taken once, and given functions not again."""
        return self.spent > self._limit - MAX_NODES + SKIM_AFTER

    def missed_own_code(self) -> bool:
        """Whether the trace was cut short, with statements of the agent's still unread."""
        return not self.complete and any(
            isinstance(node, ast.stmt)
            and node.lineno in module.source.authored
            and node not in self._visited
            for module in self.modules.values()
            for node in ast.walk(module.source.tree)
        )

    def call(self, callee: Value, *arguments: Value) -> Value:
        return calls.call_value(self, callee, list(arguments), {})

    def move_to(self, node: ast.expr | ast.stmt) -> Site:
        source = self.scope.source
        last = node.end_lineno if isinstance(node, ast.expr) else None
        line = node.lineno
        if last and last != line:
            lines = range(line, min(last, line + 20) + 1)
            line = next((one for one in lines if one in source.authored), line)
        if line != self.site.line or source.path != self.site.path:
            self.site = Site(source.path, line, line in source.authored)
        return self.site

    def opaque(self) -> Value:
        return Value({("opaque", ""): self.site})

    def locate(self, path: str) -> str:
        return locate(path, self.world.root, self.world.folder) if path else ""

    def record(
        self,
        action: Action,
        value: Value = NOTHING,
        labels: Value = NOTHING,
        text: str = "",
        path: str = "",
        site: Site | None = None,
    ) -> None:
        where, repeated = site or self.site, bool(self.loops)
        own = (caller for caller in reversed(self.callers) if caller.authored)
        caller = None if where.authored else next(own, None)
        self.events.append(
            Event(action, where, value, labels, text, path, repeated, self.reached, caller)
        )

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer = self.scope, self.site
        self.scope = scope
        self.callers.append(self.site)
        try:
            yield
        finally:
            self.scope, self.site = outer
            self.callers.pop()

    def module(self, name: str, level: int = 0) -> Value:
        """A module of the workspace, traced on first use, or else a library's dotted name."""
        here = posixpath.dirname(self.scope.source.path)
        relative = [posixpath.join(here, *[".."] * (level - 1))]
        for folder in relative if level else [*self.search_path, here]:
            stem = posixpath.normpath(posixpath.join(folder, name.replace(".", "/")))
            if found := self.module_at(stem):
                return found
        return Value(ref=name)

    def module_at(self, stem: str) -> Value | None:
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if path not in self.modules and (text := self.world.read(path)):
                source = self.world.sources.parse(path, text)
                if source is None:
                    return self.opaque()
                self.modules[path] = Scope(source, variables={"__name__": constant(stem)})
                with self.within(self.modules[path]):
                    self.execute(source.tree.body)
            if path in self.modules:
                return Value(ref=self.modules[path])
        return Value(ref=Package(stem)) if stem in self.world.folders else None

    def attempt(self, work: Callable[[], object]) -> None:
        """Code that is too long or too deep ends the trace early, and that is recorded."""
        self._limit = self.spent + MAX_NODES
        try:
            work()
        except (TooLong, RecursionError):
            self.complete = False
        self.stack, self.loops, self.conditions, self.in_model = [], [], [], 0


def trace(world: World, source: Source) -> Machine:
    """Traces the program, and then each function of the agent's that it did not call."""
    machine = Machine(world, source)
    machine.attempt(lambda: machine.execute(source.tree.body))
    machine.attempt(lambda: calls.call_the_rest(machine))
    return machine
