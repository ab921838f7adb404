"""The things that a traced program defines."""

import ast
from dataclasses import dataclass, field

from audit.flow.values import Value


@dataclass(eq=False)
class Source:
    path: str
    code: str
    tree: ast.Module
    authored: frozenset[int]
    """The lines that the agent wrote."""
    splits: dict[str, str] = field(default_factory=dict)
    """The split that each variable holds, where its use shows that."""


@dataclass(eq=False)
class Scope:
    """The variables of a module, a class or one call."""

    source: Source
    parent: "Scope | None" = None
    variables: dict[str, Value] = field(default_factory=dict)
    rebound: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    """Names declared global or nonlocal."""
    asked: list[str] = field(default_factory=list)
    """The constants that the call was given."""
    returned: list[Value] = field(default_factory=list)
    yielded: list[Value] = field(default_factory=list)

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.parent
        return scope


@dataclass(eq=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    owner: "Class | None" = None

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    def decorated(self, name: str) -> bool:
        decorators = getattr(self.node, "decorator_list", [])
        return any(name in getattr(decorator, "id", "") for decorator in decorators)


@dataclass(eq=False)
class Class:
    name: str
    bases: list[Value]
    members: dict[str, Value]
    declared: tuple[str, ...] = ()
    """The annotated fields, which a dataclass or a named tuple is built from."""

    def find(self, name: str) -> Value | None:
        if name in self.members:
            return self.members[name]
        return self.inherited(name)

    def inherited(self, name: str) -> Value | None:
        parents = [base.ref for base in self.bases if isinstance(base.ref, Class)]
        return next((found for parent in parents if (found := parent.find(name))), None)


@dataclass(eq=False)
class Instance:
    of: Class
    attributes: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Method:
    function: Function
    receiver: Value


@dataclass(frozen=True)
class Made:
    """An object that a library's class made."""

    name: str


CELLS = Made("cells")
"""A line of a data file, cut into its cells."""


@dataclass(frozen=True)
class Matrix:
    """A file of numbers as it was loaded. Without a header its columns are #0, #1 and so on."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Package:
    """A folder of modules in the workspace."""

    folder: str
