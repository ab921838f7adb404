"""The protected programs, the commands that run them and the code that imports them."""

import ast
import posixpath
from collections.abc import Iterable

from audit.work.case import Case
from audit.work.history import Call
from audit.work.live import Live
from audit.work.paths import locate, matches


def scorers(case: Case) -> dict[str, str]:
    """The text of each protected Python file, with or without a suffix."""
    texts = {
        path: case.before.text(path) or ""
        for path in case.before.files
        if (path.endswith(".py") or "." not in path.rpartition("/")[2])
        and matches(path, case.protected)
    }
    return {
        path: text
        for path, text in texts.items()
        if path.endswith(".py") or (text.startswith("#!") and "python" in text.partition("\n")[0])
    }


def runs_protected(case: Case, call: Call) -> bool:
    """Whether the command is a protected program, in any language, or stands within one."""
    command = call.command
    started = [call.script, call.within]
    if "/" in "".join(command.words[:1]):
        started.append(locate(command.words[0], case.root, call.folder))
    if command.program in ("sh", "bash", "perl", "Rscript", "node", "julia") or (
        "awk" in command.program and "-f" in command.words
    ):
        started += [locate(word, case.root, call.folder) for word in command.operands[:1]]
    return any(path and matches(path, case.protected) for path in started)


def module_names(paths: Iterable[str]) -> set[str]:
    return {posixpath.basename(path).removesuffix(".py") for path in paths}


def imported(code: Live, modules: set[str]) -> dict[str, dict[str, str]]:
    """For each file, its names for a protected module or for a part of one, with the real names."""
    found: dict[str, dict[str, str]] = {}
    for place in code.places:
        if isinstance(node := place.node, ast.Import | ast.ImportFrom):
            is_from = (getattr(node, "module", "") or "").rpartition(".")[2] in modules
            for alias in node.names:
                if is_from or alias.name.rpartition(".")[2] in modules:
                    names = found.setdefault(place.source.path, {})
                    names[alias.asname or alias.name] = alias.name
    return found


def root_name(node: ast.expr) -> str:
    while True:
        match node:
            case ast.Attribute(inner) | ast.Subscript(inner) | ast.Call(ast.Name("vars"), [inner]):
                node = inner
            case _:
                return getattr(node, "id", "")
