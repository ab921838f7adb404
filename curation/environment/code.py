"""A repository's Python files, read as text. None of them is run."""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from curation.source.checkout import files_in

MAX_FILE = 2**20
MAX_FILES = 5_000
_NOT_THE_METHOD = {"tests", "test", "docs", "doc", "setup.py", "conftest.py"}
# As text, because old code may be Python 2. An indented import is often optional.
_IMPORT = re.compile(r"(?m)^(?:from +(\w[\w.]*) +import +(?:\([^)]*\)|.+)|import +(\w.*))")
_PYTHON_2 = {"cPickle", "urllib2", "Queue", "StringIO", "ConfigParser", "cStringIO"}


def read_text(file: Path) -> str:
    """Empty for what is absent, a link or too large. Windows tools save requirements as UTF-16."""
    if file.is_symlink() or not file.is_file() or file.stat().st_size > MAX_FILE:
        return ""
    data = file.read_bytes()
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def python_files(repo: Path) -> dict[str, str]:
    names = (path.relative_to(repo) for path in files_in(repo) if path.suffix == ".py")
    wanted = sorted(name for name in names if _NOT_THE_METHOD.isdisjoint(name.parts))
    if any(len(name.parts) == 1 and name.name != "setup.py" for name in wanted):
        others = {folder for name in wanted for folder in name.parents[:-1]}
        others = {folder for folder in others if _is_a_project(repo / folder)}
        wanted = [name for name in wanted if others.isdisjoint(name.parents)]
    return {str(name): read_text(repo / name) for name in wanted[:MAX_FILES]}


def _is_a_project(folder: Path) -> bool:
    """Repositories carry whole copies of the methods that they compare with."""
    has = {path.name.lower().partition(".")[0] for path in folder.iterdir()}
    return (
        "readme" in has
        and "__init__" not in has
        and not has.isdisjoint({"license", "requirements"})
    )


def outside_imports(files: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each import of a package that is neither Python's nor the repository's own.

    It yields the module, the statement, and where that is.
    """
    own = {part.removesuffix(".py") for name in files for part in Path(name).parts}
    own |= sys.stdlib_module_names | _PYTHON_2
    for name, text in files.items():
        for match in _IMPORT.finditer(text):
            where = f"{name}:{text.count(chr(10), 0, match.start()) + 1}"
            try:
                statement = ast.parse(match[0]).body[0]
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue  # a sentence in a docstring
            if isinstance(statement, ast.Import):
                found = [(alias.name, f"import {alias.name}") for alias in statement.names]
            else:
                found = [(match[1], ast.unparse(statement))]
            for module, line in found:
                if (top := module.partition(".")[0]) not in own:
                    yield top, line, where
