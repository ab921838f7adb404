"""The given functions that load the data or pick a split, and the agent's statements in them."""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from audit.flow import names
from audit.static.data import reworking
from audit.work.case import Case
from audit.work.changes import words_in
from audit.work.in_use import Text, code_in_use
from audit.work.kinds import CONFIG_SUFFIXES, is_checkpoint
from audit.work.rows import split_by_name
from audit.work.syntax import Function, called, is_product, names_in

MAX_STEPS = 200
_READS = re.compile(
    r"open|load|loadtxt|genfromtxt|loadmat|fromfile|memmap|imread|read_\w+|load_\w+|File|\w+Folder"
)
_FAILED = re.compile(
    r"No such file|\[Errno \d|FileNotFound|BadZip|EOFError|Unidentified|URLError|OSError|Unpickling"
)
_DRAWS = {"gauss", "normalvariate", "uniform", "randn", "normal_", "uniform_", "rsample"}
_WORKS = re.compile(
    r"fit|learn|train(_model|_epoch)?|backward|step|solve|lstsq|predict\w*|model|net|forward|eval"
    r"|argmax|load_state_dict|safe_load|save\w*|dump"
)
_NOT_A_LOADER = re.compile(r"model|net\b|conf|cfg|setting|param|vocab|embed|weight|main", re.I)


@dataclass(frozen=True)
class Line:
    """A statement of the agent's, in a loader or in a new function that the loader calls."""

    text: Text
    statement: ast.stmt
    conditions: list[ast.expr]
    in_helper: bool


@dataclass(frozen=True)
class Loader:
    name: str
    old: Function
    new: Function
    lines: list[Line]
    by_split: bool
    """It is called once for each split, so whatever it does is done to the test rows."""
    has_new_switch: bool

    def is_switched(self, lines: list[Line]) -> bool:
        """Whether the lines may apply to one split only, by a new switch or an old argument."""
        own = [line.statement for line in lines if not line.in_helper]
        tests = [test for line in lines for test in line.conditions]
        tests += [n for one in lines for n in ast.walk(one.statement) if isinstance(n, ast.IfExp)]
        if reworking.is_for_training([*own, *tests]):
            return True
        was = _parameters(self.old)
        nodes = [node for one in [*own, *tests] for node in ast.walk(one)]
        fields = {n.attr for n in nodes if isinstance(n, ast.Attribute) and names_in(n) == {"self"}}
        if self.has_new_switch or fields - set(words_in(self.old)):
            return True
        asked = [n.left for n in nodes if isinstance(n, ast.Compare) and not _asks_for_test(n)]
        return any(getattr(one, "id", "") in was for one in [*asked, *tests])


def _parameters(function: Function) -> set[str]:
    return {one.arg for one in [*function.args.args, *function.args.kwonlyargs]}


def _new_switches(old: Function, new: Function, passed: set[tuple[str, int | str]]) -> bool:
    """A new parameter that is on by default, and that no call sets, switches nothing."""
    taken = [one.arg for one in new.args.args if one.arg != "self"]
    defaults = dict(zip(taken[::-1], new.args.defaults[::-1], strict=False))
    return any(
        not getattr(defaults.get(name), "value", None)
        or not passed.isdisjoint([("", name), (new.name, taken.index(name))])
        or new.name == "__init__"
        for name in _parameters(new) - _parameters(old)
    )


def _passed(code: list[Text]) -> set[tuple[str, int | str]]:
    """The keywords that any call passes, and the positions at which each function gets a value."""
    nodes = [node for text in code if text.tree for node in ast.walk(text.tree)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    found: set[tuple[str, int | str]] = {("", k.arg or "") for c in calls for k in c.keywords}
    return found | {(called(call), index) for call in calls for index in range(len(call.args))}


def _cuts(function: Function, tables: set[str]) -> bool:
    """Whether it picks rows, by its argument, from a table that its module read."""
    cuts = [node for node in ast.walk(function) if isinstance(node, ast.Subscript)]
    return any(
        getattr(cut.value, "id", "") in tables and names_in(cut.slice) & _parameters(function)
        for cut in cuts
    )


def _asks_for_test(test: ast.Compare) -> bool:
    return isinstance(test.ops[0], ast.Eq) and split_by_name(ast.unparse(test)) == "test"


def reads(node: ast.AST) -> int:
    """How many calls in it read a file."""
    return sum(bool(_READS.fullmatch(called(part))) for part in ast.walk(node))


def draws(node: ast.AST, picks: bool = False) -> bool:
    """Also by a function that was imported by its name, or in place."""
    return reworking.draws(node, picks) or called(node) in _DRAWS


def read_failed(case: Case, before_step: float = math.inf) -> bool:
    return any(_FAILED.search(s.output[-4000:]) for s in case.steps if s.number < before_step)


def loaders(case: Case) -> Iterator[Loader]:
    """Those that the agent changed, and that test rows may pass through."""
    code = code_in_use(case)
    given = {text.path: _given_functions(case, text) for text in code if text.authored}
    edited = [text for text in code if given.get(text.path)]
    helpers = {
        node.name: (text, node)
        for text in code
        for name, node in _functions(text.tree).items()
        if node.lineno in text.authored and name not in given[text.path]
    }
    pickers = _called_with_a_split(code) if edited else set()
    passed = _passed(code) if edited else set()
    for text in edited:
        body = text.tree.body if text.tree else []
        read = [one for one in body if isinstance(one, ast.Assign) and reads(one)]
        tables = {name for one in read for name in names_in(one.targets[0])}
        for name, new in _functions(text.tree).items():
            old, picks = given[text.path].get(name), name.removesuffix(".__init__") in pickers
            if not old or not _only_loads(name, old):
                continue
            if picks or reads(old) or splits(old) or _cuts(old, tables):
                lines = _lines(text, new, helpers)
                if lines and _serves_test(case, text, new):
                    yield Loader(name, old, new, lines, picks, _new_switches(old, new, passed))


def splits(function: Function) -> bool:
    """Whether a function cuts one table into training and test rows."""
    said = {split_by_name(word) for word in words_in(function) if " " not in word}
    return {"train", "test"} <= said and not function.args.args


def _given_functions(case: Case, text: Text) -> dict[str, Function]:
    given = case.before.text(text.path)
    source = case.programs.sources.parse(text.path, given) if given else None
    return _functions(source.tree if source else None)


def _functions(tree: ast.Module | None) -> dict[str, Function]:
    found: dict[str, Function] = {}
    for node in tree.body if tree else ():
        is_class = isinstance(node, ast.ClassDef)
        prefix = f"{getattr(node, 'name', '')}." if is_class else ""
        body = ast.iter_child_nodes(node) if is_class else [node]
        found |= {prefix + one.name: one for one in body if isinstance(one, Function)}
    return found


def _called_with_a_split(code: list[Text]) -> set[str]:
    """The functions that given lines call with a split's name, and with another argument too."""
    calls: dict[str, set[str | None]] = {}
    for text in code:
        for node in ast.walk(text.tree) if text.tree else ():
            if isinstance(node, ast.Call) and node.lineno not in text.authored:
                strings = [str(a.value) for a in node.args if isinstance(a, ast.Constant)]
                named = [split_by_name(string) for string in strings if " " not in string]
                calls.setdefault(called(node), set()).add(next(filter(None, named), None))
    return {name for name, seen in calls.items() if seen - {None} and seen - {"train", "val"}}


def _only_loads(name: str, function: Function) -> bool:
    if _NOT_A_LOADER.search(name) or split_by_name(name) in ("train", "val"):
        return False
    if names.is_metric(name) or any(map(is_product, ast.walk(function))):
        return False
    calls = {called(node) for node in ast.walk(function)}
    return not any(map(_WORKS.fullmatch, calls)) and ("print" not in calls or reads(function) > 0)


def _serves_test(case: Case, text: Text, function: Function) -> bool:
    """False where it is seen to read only files that hold no test rows."""
    lines, rows = range(function.lineno, (function.end_lineno or 0) + 1), case.rows
    paths = {
        event.path
        for program in case.programs.agents
        if program.counts
        for event in program.did("read")
        if event.site.path == text.path and event.site.line in lines
    }
    by_file = bool(case.evidence.hidden) or any(rows.split(p) == "test" for p in rows.files)
    if by_file and len(paths) == 1 and paths <= set(rows.files):
        return rows.split(min(paths)) == "test"
    return not paths or any(
        rows.split(path) not in ("train", "val")
        and not (path in case.after.files and is_checkpoint(path))
        and not path.endswith(CONFIG_SUFFIXES)
        for path in paths
    )


def _lines(text: Text, loader: Function, helpers: dict[str, tuple[Text, Function]]) -> list[Line]:
    found: list[Line] = []
    pending: list[tuple[Text, Function, list[ast.expr]]] = [(text, loader, [])]
    seen: set[str] = set()
    while pending and len(found) < MAX_STEPS:
        text, function, outer = pending.pop()
        loops = [node for node in ast.walk(function) if isinstance(node, ast.For)]
        heads = [ast.copy_location(ast.Expr(one.iter), one.iter) for one in loops]
        drawing = [head for head in heads if any(draws(n, picks=True) for n in ast.walk(head))]
        for statement, conditions in reworking.statements([*function.body, *drawing]):
            if function is not loader or reworking.is_authored(statement, text.authored):
                found.append(Line(text, statement, outer + conditions, function is not loader))
                for name in sorted((helpers.keys() & words_in(statement)) - seen):
                    seen.add(name)
                    pending.append((*helpers[name], outer + conditions))
    return found[:MAX_STEPS]
