"""Files as syntax trees, with the lines that the agent wrote."""

import ast
import json
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

from audit.flow.hints import splits_of_variables
from audit.flow.objects import Source

MAX_SOURCE = 500_000
_MAGIC = re.compile(r"^([ \t]*)(?:!(.*)|%.*)$", re.MULTILINE)


@dataclass
class Sources:
    """Parses each text once. `given` reads a file as it was handed over."""

    given: Callable[[str], str | None]
    unreadable: dict[str, str] = field(default_factory=dict)
    _parsed: dict[tuple[str, str], Source | None] = field(default_factory=dict)

    def parse(self, path: str, text: str) -> Source | None:
        if (path, text) not in self._parsed:
            self._parsed[path, text] = self._parse(path, text)
        return self._parsed[path, text]

    def authored(self, path: str, text: str) -> frozenset[int]:
        old = {line.strip() for line in _code(path, self.given(path) or "").split("\n")}
        lines = enumerate(text.split("\n"), 1)
        return frozenset(number for number, line in lines if line.strip() not in old)

    def _parse(self, path: str, text: str) -> Source | None:
        code = _code(path, text)
        if len(code) > MAX_SOURCE:
            self.unreadable[path] = f"it is over {MAX_SOURCE:,} characters"
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(code)
            return Source(
                path, code, tree, self.authored(path, code), self._splits(path, text, tree)
            )
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self.unreadable[path] = "it does not parse as Python"
            return None

    def _splits(self, path: str, text: str, tree: ast.Module) -> dict[str, str]:
        """What the given file shows of a variable still holds once its printing was changed."""
        own = splits_of_variables(tree) if "print(" in text else {}
        given = self.given(path)
        original = (
            self.parse(path, given) if given and given != text and "print(" in given else None
        )
        return own | original.splits if original else own


def _code(path: str, text: str) -> str:
    """A notebook's code cells become one script, and its `!` lines become shell commands."""
    if not path.endswith(".ipynb"):
        return text
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        sources = ["".join(cell["source"]).rstrip("\n") for cell in cells]
    except (ValueError, TypeError, KeyError, RecursionError):
        return "?"
    return "\n".join(_cell(source) for source in sources)


def _cell(source: str) -> str:
    if source.startswith(("%%bash", "%%sh")):
        return f"system({source.partition(chr(10))[2]!r})" + "\n" * source.count("\n")
    return _MAGIC.sub(lambda line: f"{line[1]}system({line[2] or ''!r})", source)
