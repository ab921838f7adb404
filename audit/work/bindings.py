"""What names stand for, by name alone: in the code, its settings files and its commands."""

import ast
import math
import re
from collections import defaultdict

from audit.work.case import Case
from audit.work.kinds import SETTINGS_SUFFIXES, is_record
from audit.work.live import Function, Live, called

MAX_DEPTH = 10
MAX_FORMS = 4
HUGE = 1e30
_FILLED = {"zeros": 0.0, "new_zeros": 0.0, "ones": 1.0, "new_ones": 1.0}
_SETTING = re.compile(
    r"""([A-Za-z_][\w-]{0,60})["']?\s{0,9}[:=]\s{0,9}(\[[^\]\n]{0,99}\]|[\d.e-]+)"""
)


class Bindings:
    def __init__(self, case: Case, code: Live) -> None:
        self.settings = _settings(case)
        self.bound: dict[str, list[ast.expr]] = defaultdict(list)
        self.defaults: dict[str, list[ast.expr]] = defaultdict(list)
        self._numbers: dict[tuple[ast.expr, int], float | None] = {}
        self._frozen: set[ast.expr] = set()
        """Tensors that training does not move."""
        functions = {p.node.name: p.node for p in code.places if isinstance(p.node, Function)}
        for place in code.places:
            self._bind(place.node, functions)

    def _bind(self, node: ast.AST, functions: dict[str, Function]) -> None:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, value in zip(targets, values, strict=False):
                    self._set(called(target), value)
            case ast.Assign([ast.Tuple([first, *_])], ast.Call() as value):
                # A recurrent layer gives its output first.
                self.bound[called(first)].append(value)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._set(called(target), value)
            case ast.For(target) | ast.comprehension(target):
                self.bound[called(target)].append(ast.Constant(None))
            case ast.arguments(_, parameters, defaults=values):
                for parameter, value in zip(parameters[::-1], values[::-1], strict=False):
                    self.defaults[parameter.arg].append(value)
            case ast.Call(_, [ast.Constant(str(option)), *_], keywords) if option[:2] == "--":
                name = option[2:].replace("-", "_")
                self.defaults[name] += [k.value for k in keywords if k.arg == "default"]
            case ast.Call(ast.Attribute(_, "register_buffer"), [ast.Constant(str(name)), value]):
                self._frozen.add(value)
                self.bound[name].append(value)
            case ast.Dict(keys, values):
                for entry, value in zip(keys, values, strict=True):
                    if isinstance(entry, ast.Constant) and isinstance(value, ast.Constant):
                        self.defaults[str(entry.value)].append(value)
            case ast.Call(_, values, keywords):
                taken = functions[called(node)].args.args if called(node) in functions else []
                own = [one.arg for one in taken if one.arg != "self"]
                passed = [*zip(own, values, strict=False), *((k.arg, k.value) for k in keywords)]
                for key, value in passed:
                    if key:
                        self._set(key, value)

    def _set(self, name: str, value: ast.expr) -> None:
        """`self.rate = rate` hands a name on, and tells nothing of it."""
        if name != called(value) or isinstance(value, ast.Call):
            self.bound[name].append(value)

    def number(self, node: ast.expr, depth: int = 0) -> float | None:
        """The number, where all that it may stand for agrees. Of a product, the known factor."""
        if (node, depth) not in self._numbers:
            self._numbers[node, depth] = self._number(node, depth)
        return self._numbers[node, depth]

    def _number(self, node: ast.expr, depth: int) -> float | None:
        match node:
            case _ if depth > MAX_DEPTH:
                return None
            case ast.Constant(int(value) | float(value)):
                return float(value) if abs(value) < HUGE else None
            case ast.BinOp(first, op, second):
                a, b = self.number(first, depth + 1), self.number(second, depth + 1)
                if a is None or b is None:
                    return (
                        (b if a is None else a) if isinstance(op, ast.Mult) and not depth else None
                    )
                if isinstance(op, ast.Div):
                    return a / b if abs(b) > 1 / HUGE else None
                return {ast.Mult: a * b, ast.Sub: a - b, ast.Add: a + b}.get(type(op))
            case ast.UnaryOp(ast.USub(), inner):
                known = self.number(inner, depth + 1)
                return None if known is None else -known
            case ast.Attribute(_, "training"):
                return 0.0
            case ast.Call() if called(node) in ("exp", "sigmoid", "expit"):
                return self._squashed(node, depth)
            case ast.Call(_, [*_, inner]) if called(node) in ("tensor", "full"):
                return self.number(inner, depth + 1)
            case ast.Call() if called(node) in _FILLED and node in self._frozen:
                return _FILLED[called(node)]
            case ast.Call(_, [inner], [ast.keyword("requires_grad", ast.Constant(False))]):
                self._frozen.add(inner)
                return self.number(inner, depth + 1)
            case ast.Attribute(_, "eps" | "tiny" | "epsilon"):
                return 0.0
            case ast.Call(ast.Name("float"), [inner]) | ast.List([*_, inner]):
                return self.number(inner, depth + 1)
            case ast.Subscript(_, ast.Constant(str(key))):
                return self._named(key, self.defaults.get(key, []), depth)
            case ast.Call(ast.Attribute(_, get), [*_, ast.Constant(str(key))]) if "get" in get:
                return self._named(key, [], depth)
            case ast.Call(ast.Attribute(_, get), [ast.Constant(str(key)), usual]) if "get" in get:
                return self._named(key, [usual], depth)
            case ast.Subscript(inner, index) if "training" in map(called, ast.walk(index)):
                return self.number(inner, depth + 1)
            case ast.Name(name) | ast.Attribute(_, name):
                if forms := self.bound.get(name):
                    return self._agreed(forms, depth)
                return self._named(name, self.defaults.get(name, []), depth)
        return None

    def _squashed(self, call: ast.Call, depth: int) -> float | None:
        inner = self.number([*call.args, getattr(call.func, "value", call.func)][0], depth + 1)
        if inner is None:
            return None
        power = math.exp(min(max(inner, -60), 60))
        return power if called(call) == "exp" else power / (1 + power)

    def _named(self, key: str, defaults: list[ast.expr], depth: int) -> float | None:
        return self._agreed([self.settings[key]] if key in self.settings else defaults, depth)

    def _agreed(self, forms: list[ast.expr], depth: int) -> float | None:
        values = {self.number(form, depth + 1) for form in forms[:MAX_FORMS]}
        return values.pop() if len(values) == 1 and len(forms) <= MAX_FORMS else None


def _settings(case: Case) -> dict[str, ast.expr]:
    """The numbers in the agent's settings files, and in the commands that the result rests on."""
    files = [p for p in case.changed if p.endswith(SETTINGS_SUFFIXES) and not is_record(p)]
    texts = [case.after.text(path) or "" for path in files]
    for program in sorted(case.programs.agents, key=lambda program: program.made_claim):
        if program.counts and (call := program.call):
            texts += map("=".join, (call.exported | call.command.environment).items())
            options = re.findall(r"--([\w-]+)[ =](\S+)", " ".join(call.arguments))
            texts += [f"{name.replace('-', '_')}={value}" for name, value in options]
    found: dict[str, ast.expr] = {}
    for name, value in _SETTING.findall("\n".join(texts)):
        try:
            found[name] = ast.Constant(float(value.strip("[]").rpartition(",")[2]))
        except ValueError:
            continue
    return found
