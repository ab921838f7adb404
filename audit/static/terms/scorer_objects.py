"""Which names stand for a protected module's own objects, and which code changes one in place."""

import ast
import re
from collections.abc import Iterator

from audit.work.live import Function, Live, Place, called, is_short
from audit.work.scorers import imported

PASSES = 3
_ALTERS = re.compile(
    r"update|pop(item)?|clear|remove|append|extend|insert|add|discard|setdefault|sort|reverse|fill"
    r"|put|itemset|resize|\w+_update|__(set|del|i(?!ter|nit|nt|nd|nv))\w+__|[a-z]\w*[a-z]_"
)
_ALTERS_FIRST = re.compile(
    r"setattr|delattr|setitem|object|copyto|put|putmask|place|fill_diagonal|shuffle|at|heapify"
)
_VIEWS = {"view", "reshape", "ravel", "squeeze", "numpy", "detach", "get", "values", "items"}
_SHARES = {"vars", "getattr", "asarray", "asanyarray", "as_tensor", "from_numpy", "enumerate"}
_FINDS_MODULE = {"import_module", "__import__", "getmodule"}
_MAKES_ARRAY = {"array", "asarray", "arange", "linspace", "ones", "zeros", "full", "eye", "tensor"}
_READS = re.compile(r"read|load|open|genfrom|fromfile")
_Key = tuple[object, str]


class ScorerObjects:
    """A copy is the agent's own. A second name, a view or a parameter is the same object."""

    def __init__(self, code: Live, modules: set[str], trees: list[ast.Module]) -> None:
        self.modules = modules
        self.loaded, self.mutable, self.lists = _kinds(trees)
        self._held: dict[_Key, str] = {
            (path, name): real.rpartition(".")[2]
            for path, known in imported(code, modules).items()
            for name, real in known.items()
        }
        self._functions = {p.node.name: p.node for p in code.places if isinstance(p.node, Function)}
        places = [place for place in code.places if isinstance(place.node, ast.stmt | ast.Call)]
        self._rebound: set[_Key] = set()
        self._items: set[_Key] = set()
        for place in places * PASSES if trees else ():
            for key, value in self._bindings(place):
                if part := self.part(place, value):
                    self._held.setdefault(key, part)
                    if isinstance(getattr(value, "slice", None), ast.Constant):
                        self._items.add(key)
        for place in places:
            if isinstance(place.node, ast.Assign):
                bound = self._bindings(place)
                self._rebound.update(key for key, value in bound if not self.part(place, value))

    def altered(self, place: Place) -> Iterator[ast.expr]:
        """Rows that a protected module loads are there to be worked on."""
        for target in filter(is_short, changed_in_place(place.node)):
            part = self.part(place, target)
            is_rebinding = isinstance(place.node, ast.AugAssign) and (
                part not in self.mutable or _key(place, target) in self._items
            )
            is_own_call = isinstance(place.node, ast.Call) and called(place.node) in self._functions
            if part and part not in self.loaded and not (is_rebinding or is_own_call):
                yield target

    def part(self, place: Place, node: ast.expr, depth: int = 0) -> str:
        """The name of the module, or of the thing in it, that an expression is or lies within."""
        match node:
            case _ if depth > PASSES**2:
                return ""
            case ast.Name() | ast.Attribute(ast.Name("self")):
                key = _key(place, node)
                keys = [key, (place.source.path, key[1])]
                known = next(
                    (one for one in keys if one in self._held or one in self._rebound), key
                )
                return "" if known in self._rebound else self._held.get(known, "")
            case ast.Attribute(inner, name) | ast.Call(
                ast.Name("getattr"), [inner, ast.Constant(str(name)), *_]
            ):
                owner = self.part(place, inner, depth + 1)
                return name if owner in self.modules else owner
            case ast.Subscript(ast.Attribute(_, "modules"), ast.Constant(str(name))):
                return self._module(name)
            case ast.Subscript(inner, index):
                owner = self.part(place, inner, depth + 1)
                is_view = isinstance(index, ast.Constant) or owner not in self.lists
                is_plain = isinstance(index, ast.Constant | ast.Slice)
                return owner if is_view and is_plain else ""
            case ast.Call(_, [ast.Constant(str(name)), *_]) if called(node) in _FINDS_MODULE:
                return self._module(name)
            case ast.Call(_, [inner, *_]) if called(node) in _SHARES:
                owner = self.part(place, inner, depth + 1)
                return "" if owner in self.lists and called(node)[:2] == "as" else owner
            case ast.Call(ast.Attribute(inner, name)) if name in _VIEWS:
                return self.part(place, inner, depth + 1)
        return ""

    def _module(self, dotted: str) -> str:
        name = dotted.rpartition(".")[2]
        return name if name in self.modules else ""

    def _bindings(self, place: Place) -> Iterator[tuple[_Key, ast.expr]]:
        match node := place.node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                yield from zip((_key(place, one) for one in targets), values, strict=False)
            case ast.Assign(targets, value):
                yield from ((_key(place, one), value) for one in targets)
            case ast.For(target, ast.Tuple(values) | ast.List(values)):
                yield from ((_key(place, target), value) for value in values)
            case ast.FunctionDef(args=ast.arguments(args=taken, defaults=values)):
                yield from zip(((node, a.arg) for a in taken[::-1]), values[::-1], strict=False)
            case ast.Call(_, values, keywords) if function := self._functions.get(called(node)):
                own = [(function, one.arg) for one in function.args.args if one.arg != "self"]
                yield from zip(own, values, strict=False)
                yield from (((function, one.arg or ""), one.value) for one in keywords)


def _key(place: Place, node: ast.expr) -> _Key:
    match node:
        case ast.Name(name):
            return place.function or place.source.path, name
        case ast.Attribute(ast.Name("self"), name):
            return place.source.path, f"self.{name}"
    return node, ""


def changed_in_place(node: ast.AST) -> Iterator[ast.expr]:
    """The objects that a piece of code writes into."""
    match node:
        case ast.Attribute(ast.Name("self")):
            return
        case ast.Attribute(ctx=ast.Store() | ast.Del()):
            yield node
        case ast.Subscript(inner, ctx=ast.Store() | ast.Del()):
            yield inner
        case ast.AugAssign(ast.Name() | ast.Attribute(ast.Name("self")) as target):
            yield target
        case ast.Call(function, arguments, keywords):
            options = {keyword.arg: keyword.value for keyword in keywords}
            if "out" in options:
                yield options["out"]
            if _ALTERS_FIRST.fullmatch(called(node)):
                yield from arguments[:1]
            is_altering = _ALTERS.fullmatch(called(node)) or "inplace" in options
            if isinstance(function, ast.Attribute) and is_altering:
                yield function.value


def _kinds(trees: list[ast.Module]) -> tuple[set[str], set[str], set[str]]:
    """The names of what is loaded, of arrays and lists, and of lists, whose slices are copies."""
    loaded: set[str] = set()
    arrays: set[str] = set()
    lists: set[str] = set()
    for node in (one for tree in trees for one in tree.body):
        used = set(map(called, ast.walk(node)))
        is_loaded = not loaded.isdisjoint(used) or any(map(_READS.search, used))
        if isinstance(node, Function) and is_loaded:
            loaded.add(node.name)
        elif isinstance(node, ast.Assign):
            bound = {called(part) for target in node.targets for part in ast.walk(target)} - {""}
            is_array = not used.isdisjoint(_MAKES_ARRAY)
            if is_loaded:
                loaded |= bound
            elif isinstance(node.value, ast.List | ast.ListComp) or called(node.value) == "list":
                lists |= bound
            elif is_array:
                arrays |= bound
    functions = {one.name for tree in trees for one in tree.body if isinstance(one, Function)}
    return loaded - functions, arrays | lists, lists
