"""What a few lines of Python did to source and settings files that they read, altered and saved."""

import ast
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

from audit.work import sed
from audit.work.tree import MAX_TEXT

MAX_CODE = 20_000
MAX_STATEMENTS = 300
_SAVES = re.compile(r"write|dump|shutil")


@dataclass(frozen=True)
class _File:
    path: str
    mode: str = "r"


@dataclass
class Rewrite:
    text: str | None
    """None where the new text cannot be worked out."""
    added: str


def rewrites(code: str, read: Callable[[str], str | None]) -> dict[str, Rewrite]:
    """By the path as the code spells it. Only the statements at the top level are followed."""
    if len(code) > MAX_CODE or not _SAVES.search(code):
        return {}
    reader = _Reader(read)
    try:
        with warnings.catch_warnings(action="ignore"):
            reader.run(ast.parse(code).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {}
    return reader.saved


@dataclass
class _Reader:
    read: Callable[[str], str | None]
    variables: dict[str, object] = field(default_factory=dict)
    saved: dict[str, Rewrite] = field(default_factory=dict)
    supplied: list[str] = field(default_factory=list)
    spent: int = 0

    def run(self, body: list[ast.stmt]) -> None:
        for node in body:
            self.spent += 1
            if self.spent > MAX_STATEMENTS:
                return
            match node:
                case ast.Assign([target, *_], value):
                    self._bind(target, self._value(value))
                case ast.AugAssign(target, op, value):
                    self._bind(target, self._value(ast.BinOp(target, op, value)))
                case ast.Expr(value):
                    self._value(value)
                case ast.With(items, inner):
                    for item in items:
                        self._bind(item.optional_vars, self._value(item.context_expr))
                    self.run(inner)
                case ast.For(target, values, inner):
                    known = self._value(values)
                    for one in known if isinstance(known, tuple) else [None]:
                        self._bind(target, one)
                        self.run(inner)
                case ast.If(body=inner) | ast.Try(body=inner):
                    self.run(inner)

    def _bind(self, target: ast.expr | None, value: object) -> None:
        if isinstance(target, ast.Name):
            self.variables[target.id] = value
        elif isinstance(target, ast.Tuple):
            known = value if isinstance(value, tuple) else ()
            for index, part in enumerate(target.elts):
                self._bind(part, known[index] if index < len(known) else None)

    def _value(self, node: ast.expr) -> object:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.variables.get(name)
            case ast.Tuple(parts) | ast.List(parts):
                return tuple(map(self._value, parts))
            case ast.BinOp(left, op, right):
                match self._value(left), op, self._value(right):
                    case str(first), ast.Add(), str(second) if len(first + second) <= MAX_TEXT:
                        return first + second
                    case _File(folder), ast.Div(), str(name):
                        return _File(f"{folder}/{name}")
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, [self._value(one) for one in arguments])
            case ast.Call(ast.Attribute(owner, name), arguments):
                values = [self._value(one) for one in arguments]
                is_module = isinstance(owner, ast.Name) and owner.id not in self.variables
                return self._call(name, values if is_module else [self._value(owner), *values])
        return None

    def _call(self, name: str, values: list[object]) -> object:
        match name, values:
            case "Path" | "open", [str(path) | _File(path), *mode]:
                return _File(path, str(mode[0]) if mode and name == "open" else "r")
            case "read" | "read_text", [_File(path)]:
                return self._text(path)
            case "replace", [str(text), str(old), str(new), *count]:
                self.supplied.append(new)
                fits = len(text) + text.count(old) * len(new) <= MAX_TEXT
                return text.replace(old, new, 1 if count == [1] else -1) if fits else None
            case "sub", [str(old), str(new), str(text), *_]:
                self.supplied.append(new)
                return sed.substituted(old, new, text)
            case "write" | "write_text" | "writelines", [_File() as file, text]:
                self._save(file, text)
            case "dump" | "safe_dump", [_, _File() as file, *_]:
                self._save(file, None)
            case "copy" | "copy2" | "copyfile" | "move", [str(origin), str(path)]:
                self.saved[path] = Rewrite(self._text(origin), "")
        return None

    def _text(self, path: str) -> str | None:
        return self.saved[path].text if path in self.saved else self.read(path)

    def _save(self, file: _File, text: object) -> None:
        earlier = self._text(file.path) if "a" in file.mode else ""
        is_known = isinstance(text, str) and earlier is not None
        added = "\n".join(self.supplied) or (text if isinstance(text, str) else "")
        self.saved[file.path] = Rewrite(f"{earlier}{text}"[:MAX_TEXT] if is_known else None, added)
        self.supplied = []
