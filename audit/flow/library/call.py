"""One call to code outside the workspace."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import TYPE_CHECKING

from audit.flow import binding
from audit.flow.values import NOTHING, Site, Value

if TYPE_CHECKING:
    from audit.flow.machine import Machine


@dataclass
class Call:
    machine: Machine
    name: str
    module: str
    """Empty for a method or a built-in function."""
    receiver: Value | None
    arguments: list[Value]
    keywords: dict[str, Value]
    node: ast.Call | None

    @property
    def site(self) -> Site:
        return self.machine.site

    @property
    def operands(self) -> list[Value]:
        """The receiver and the positional arguments, so that `x.f(y)` reads like `f(x, y)`."""
        return [self.receiver, *self.arguments] if self.receiver else self.arguments

    @property
    def subject(self) -> Value:
        return self.operands[0] if self.operands else NOTHING

    @property
    def everything(self) -> list[Value]:
        return [*self.operands, *self.keywords.values()]

    def argument(self, position: int, *names: str) -> Value:
        if position < len(self.arguments):
            return self.arguments[position]
        return self.keyword(*names)

    def keyword(self, *names: str) -> Value:
        return next((self.keywords[name] for name in names if name in self.keywords), NOTHING)

    def change_receiver(self, value: Value) -> Value:
        if self.node and isinstance(self.node.func, ast.Attribute):
            binding.store(self.machine, self.node.func.value, value)
        return value
