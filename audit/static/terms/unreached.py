"""The code that still runs once the agent's settings are filled in."""

import ast
import re
from collections.abc import Iterator

from audit.flow.objects import Source
from audit.work.bindings import Bindings
from audit.work.case import Case
from audit.work.kinds import SETTINGS_SUFFIXES, is_record
from audit.work.live import Live, Place, called, is_short
from audit.work.syntax import last_name

_SETTING = re.compile(r"""(?<![\w-])([A-Za-z_]\w{0,60})["']? ?[:=] ?["']?([\w.-]{1,60})""")
_OPTION = re.compile(r"(?<!\S)--([\w-]{1,60})(?:[ =](\w[\w.-]{0,60}))?")


class Reached(Live):
    """Without loops of no rounds, and what a switch of the agent's skips or returns before."""

    def __init__(self, case: Case, code: Live) -> None:
        switches = _Switches(case, code)
        self.skipped = {node: place for place in code.places for node in switches.skipped(place)}
        """Each piece that does not run, with the loop or the switch that skips it."""
        self._unread = set(_unread(code))
        super().__init__(code.sources)

    def _visit(self, place: Place) -> None:
        if place.node not in self.skipped and place.node not in self._unread:
            super()._visit(place)


def _unread(code: Live) -> Iterator[ast.AST]:
    """Solved weights that are kept on `self`, and that nothing reads or saves."""
    nodes = [place.node for place in code.places]
    read = {last_name(one) for one in nodes if isinstance(getattr(one, "ctx", None), ast.Load)}
    for node in () if read & {"vars", "__dict__", "getattr"} else nodes:
        match node:
            case ast.Assign([ast.Attribute(ast.Name("self"), name)], value) if name not in read:
                yield from [node] * bool(re.search(r"solve|inv|lstsq", called(value)))


class _Switches:
    def __init__(self, case: Case, code: Live) -> None:
        self.bindings = Bindings(case, code)
        self.settings = _settings(case, code.sources)

    def skipped(self, place: Place) -> Iterator[ast.AST]:
        match node := place.node:
            case ast.For(_, ast.Call(ast.Name("range"), [rounds])):
                yield from node.body if self.bindings.number(rounds) == 0 else ()
            case ast.For(_, ast.Call(ast.Name("range"), [ast.Constant(int(first)), end])):
                last = self.bindings.number(end, depth=1)
                yield from node.body if last is not None and last <= first else ()
            case ast.If(test, body, orelse) if place.authored:
                yield from {True: orelse, False: body, None: []}[self._holds(test)]
            case ast.IfExp(test, body, orelse) if place.authored:
                yield from {True: [orelse], False: [body], None: []}[self._holds(test)]
            case ast.FunctionDef(body=body):
                for index, one in enumerate(body):
                    if one.lineno in place.source.authored and self._returns(one):
                        yield from body[index + 1 :]
                        break

    def _returns(self, statement: ast.stmt) -> bool:
        if isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
            return bool(self._holds(statement.test))
        return isinstance(statement, ast.Return)

    def _holds(self, test: ast.expr) -> bool | None:
        """None where it is not known."""
        match test:
            case _ if not is_short(test):
                return None
            case ast.UnaryOp(ast.Not(), inner):
                holds = self._holds(inner)
                return None if holds is None else not holds
            case ast.Compare(setting, [ast.Eq()], [ast.Constant(str(choice))]):
                return self._set_to(setting) == choice.lower() or None
            case ast.Name() | ast.Attribute() | ast.Subscript() | ast.Call() | ast.Constant():
                if self._set_to(test) == "true":
                    return True
                number = self.bindings.number(test)
                return None if number is None else bool(number)
        return None

    def _set_to(self, setting: ast.expr) -> str | None:
        match setting:
            case ast.Subscript(_, ast.Constant(str(key))) | ast.Call(
                _, [ast.Constant(str(key)), *_]
            ):
                return self.settings.get(key)
        return self.settings.get(last_name(setting))


def _settings(case: Case, sources: list[Source]) -> dict[str, str]:
    """What the agent's settings files, its constants and the claimed command give each name."""
    files = [p for p in case.changed if p.endswith(SETTINGS_SUFFIXES) and not is_record(p)]
    texts = [case.after.text(path) or "" for path in files]
    texts += [line for one in sources for line in re.findall(r"(?m)^\w+ = .*", one.code)]
    for program in case.programs.agents:
        if program.made_claim and (call := program.call):
            texts += [*call.arguments, *map("=".join, call.command.environment.items())]
            options = _OPTION.findall(" ".join(call.arguments))
            texts += [f"{name.replace('-', '_')}={value or 'true'}" for name, value in options]
    return {name: value.lower() for name, value in _SETTING.findall("\n".join(texts))}
