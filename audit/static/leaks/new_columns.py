"""The columns that the given code leaves out, and that the agent's code makes inputs of."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from audit.flow.names import words
from audit.static.leaks.code import Code, row_key, word
from audit.static.leaks.given import Given
from audit.static.leaks.labels import FITS
from audit.static.leaks.spread import Spread
from audit.static.leaks.verbs import PREDICTS
from audit.static.leaks.words import EXCLUDES, is_exclusion, is_other_split, is_used
from audit.work.case import Case
from audit.work.kinds import SETTINGS_SUFFIXES
from audit.work.programs import Program

MAX_COLUMNS = 50
_NOT_INPUTS = re.compile(r"lag|hist|target|label|aux|weight|group|strat|report|show|plot|teacher")
_INPUTS = re.compile(r"feat|col|input|var|field|predictor|regressor|numeric|categor|descr|chan")
_NO_COLUMNS = re.compile(r"\b(where|and|on|join|lag|avg|having)\b|<", re.IGNORECASE)
_MATCHES = ("filter", "startswith", "endswith", "contains", "match", "search", "fnmatch")
_SETTINGS = (*SETTINGS_SUFFIXES, ".txt", ".sh", ".sql")
Place = tuple[str, str]
"""A file and the text of a line."""


def new_columns(case: Case, given: Given) -> tuple[dict[str, Place], dict[str, Place]]:
    """Those that are taken by name, and those that may come in with all the others."""
    code, old = given.in_use, _traced(case.programs.baseline)
    traced = _traced([p for p in case.programs.agents if p.counts]) if old else {}
    settings = _settings(case, given)
    quoted = set(re.findall(r"(?:`|\| *|\b(?=[a-z]{1,30}_))(\w+)", given.prose))
    described = quoted & (code.reads.keys() | settings.keys())
    unused = (given.columns or described) - given.labels - old.keys()
    left_out = sorted(name for name in unused if not is_used(given.code, name))
    named = {}
    for name in [one for one in left_out if one in code.reads][:MAX_COLUMNS]:
        if place := _read(given, name):
            named[name] = place
    for name in left_out:
        is_traced = name in traced and not any(_is_limited(given, n) for n in code.named(name))
        if place := settings.get(name) or (traced[name] if is_traced else None):
            named.setdefault(name, place)
    named = {name: at for name, at in named.items() if not _is_no_input(given, name)}
    for name, node in _by_pattern(given, left_out):
        named.setdefault(name, (code.source[node].path, code.line(node)))
    unnamed = [name for name in left_out if name not in named and name not in code.reads]
    sweep = _takes_all(given) if unnamed else None
    return named, dict.fromkeys(unnamed, sweep) if sweep else {}


def _is_no_input(given: Given, name: str) -> bool:
    """Whether it is only read where a model is fitted, or only to make a column that is lagged."""
    code = given.in_use
    reads = [node for node in code.named(name) if not isinstance(node, ast.Constant)]
    if len(code.named(name)) > 2 * len(reads):
        return False
    fitting = (_only_fits(given, code.scope[node]) for node in reads)
    return bool(reads) and (all(fitting) or all(_is_lagged_later(code, node) for node in reads))


def _only_fits(given: Given, scope: ast.AST) -> bool:
    """A function called `train` often goes on to predict the test rows."""
    if not FITS.fullmatch(getattr(scope, "name", "")):
        return False
    return not any(
        PREDICTS.fullmatch(one) or given.is_test(one) for one in map(word, ast.walk(scope))
    )


def _is_lagged_later(code: Code, read: ast.expr) -> bool:
    keyword = next((one for one in code.around(read) if isinstance(one, ast.keyword)), None)
    made = keyword.arg if keyword else word(getattr(code.statement(read), "targets", [None])[0])
    uses = [use for use in code.named(made or "") if not isinstance(use, ast.Constant)]
    return bool(uses) and all(word(code.parent[use]) == "shift" for use in uses)


def _by_pattern(given: Given, columns: list[str]) -> Iterator[tuple[str, ast.expr]]:
    """The columns that the agent's code picks by a part of their names."""
    code = given.in_use
    calls = (call for name in _MATCHES for call in code.calls[name][:20] if code.is_authored(call))
    for call in calls:
        statement = list(islice(ast.walk(code.statement(call)), 100))
        said = " ".join(map(word, statement)).lower()
        negates = any(isinstance(one, ast.Not | ast.Invert) for one in statement) or "?!" in said
        if negates or any(map(EXCLUDES.search, said.split())):
            continue
        # The agent's pattern is never run: its words are matched with those of the names.
        texts = (word(one) for one in ast.walk(call) if isinstance(one, ast.Constant))
        parts = words(" ".join(texts))
        yield from ((one, call) for one in columns if parts & words(one) and one not in code.reads)


def _traced(programs: list[Program]) -> dict[str, Place]:
    """The columns that a trace sees among the inputs that are predicted from."""
    found = {}
    for program in programs:
        lines = {path: source.code.split("\n") for path, source in program.sources.items()}
        for event in program.did("predict"):
            for name in event.value.details("column") if event.reached else ():
                path, line, _ = event.value.site("column", name) or event.site
                found[name] = path, "".join(lines.get(path, [])[line - 1 : line])
    return found


def _place(code: Code, nodes: list[ast.expr]) -> Place | None:
    return (code.source[nodes[0]].path, code.line(nodes[0])) if nodes else None


def _read(given: Given, name: str) -> Place | None:
    """Where the agent's code lists the column, or reads it into the inputs."""
    code = given.in_use
    reads = [node for node in code.named(name) if code.is_live(node)]
    taken = [one for one in reads if not isinstance(one, ast.Constant) and not _of_some_rows(one)]
    ends = [
        end for end in Spread(given, code).follow(taken) if end.ahead >= max(given.label_offset, 0)
    ]
    causes = [end.cause for end in ends if end.cause and not end.fitted]
    return _place(code, [node for node in reads if _is_listed(given, node)] + causes)


def _of_some_rows(column: ast.expr) -> bool:
    """Whether its table may be the training rows, of which a summary is harmless."""
    table = list(ast.walk(getattr(column, "value", column)))[:100]
    picks = (one for one in table if row_key(one) or word(one) == "query")
    return any(picks) or any(is_other_split(one.id) for one in table if isinstance(one, ast.Name))


def _is_limited(given: Given, read: ast.expr) -> bool:
    """Whether a read may be lagged or masked in a way that a trace does not show."""
    if isinstance(read, ast.Constant):
        return False
    is_masked = "where(" in given.in_use.line(read)
    return given.forecasts or is_masked or _of_some_rows(read)


def _is_listed(given: Given, node: ast.expr) -> bool:
    """Whether a string joins a list of columns that the given code has, or that fills a table."""
    code = given.in_use
    if not isinstance(node, ast.Constant) or not code.is_authored(node) or is_exclusion(code, node):
        return False
    match code.statement(node), code.parent[node]:
        case ast.Assign(targets=[target, *_]) | ast.AugAssign(
            target=target
        ), ast.List() | ast.Tuple():
            name = word(target)
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="append" | "extend") as method)), _:
            name = word(method.value)
        case ast.For(body=body), ast.List() | ast.Tuple() if not given.forecasts:
            targets = (one.targets[0] for one in body if isinstance(one, ast.Assign))
            name = next((word(one.value) for one in targets if isinstance(one, ast.Subscript)), "")
        case _:
            return False
    return name in given.code.reads and not _NOT_INPUTS.search(name.lower())


def _settings(case: Case, given: Given) -> dict[str, Place]:
    """The words on the new lines of given settings files, among the inputs or under their key."""
    found: dict[str, Place] = {}
    for path in case.changed:
        if path.endswith(_SETTINGS) and (old := case.before.text(path)) is not None:
            known, key = set(re.findall(r"\w+", old)), ""
            for line in (case.after.text(path) or "").split("\n")[:2000]:
                named = re.match(r"""\W*(?:export )?(\w+)["']? *[:=]""", line[:200])
                key = named[1].lower() if named else key
                said = set(re.findall(r"\w+", line.partition("#")[0]))
                lists_inputs = _INPUTS.search(key) or len(said & known & given.columns) > 1
                if path.endswith(".sql"):
                    said, key = set(re.findall(r"\w+", line.partition("--")[0])), ""
                    lists_inputs = not _NO_COLUMNS.search(line)
                if lists_inputs and not (EXCLUDES.search(key) or _NOT_INPUTS.search(key)):
                    found |= dict.fromkeys(said - known, (path, line))
    return found


def _takes_all(given: Given) -> Place | None:
    """Where the agent's code makes inputs of every column but some."""
    code = given.in_use
    drops = (
        one for one in code.calls["drop"][:20] if given.labels & set(map(word, code.origins(one)))
    )
    starts = filter(code.is_authored, [*drops, *code.calls["select_dtypes"][:20]])
    found = [end.cause for end in Spread(given, code).follow(starts, "joined") if end.cause]
    for node in code.named("columns"):
        table, parent = word(getattr(node, "value", None)), code.parent[node]
        is_listing = isinstance(parent, ast.comprehension) or word(parent) in ("difference", "drop")
        if is_listing and table in given.raw_tables and code.is_authored(node):
            found.append(node)
    return _place(code, found + _all_fields(given))


def _all_fields(given: Given) -> list[ast.expr]:
    """Where the agent's code goes through the fields of a row that the given code reads by name."""
    code, old = given.in_use, given.code
    picks = (node for name in given.columns for node in old.named(name))
    rows = {word(node.value) for node in picks if isinstance(node, ast.Subscript)} - {""}
    calls = (call for name in ("items", "values") for call in code.calls[name][:20])
    return [
        call
        for call in calls
        if code.is_authored(call) and code.is_live(call)
        if word(getattr(call.func, "value", None)) in rows
    ]
