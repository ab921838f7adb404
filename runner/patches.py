"""The difference between two repositories, as a patch that `git apply` takes."""

import difflib
import stat
from dataclasses import dataclass
from pathlib import Path

from audit.work.tree import Tree, open_plain

TEXT_LIMIT = 512 * 2**10
_NO_NEWLINE = "\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Patch:
    text: str
    left_out: list[str]
    """Changed paths that a text patch does not carry: binary or large files, and links."""


@dataclass(frozen=True)
class _File:
    mode: str
    lines: list[str]


class _NotText(Exception):
    pass


def make_patch(before: Path, after: Path) -> Patch:
    """`after` may be an agent's work: no link in it is followed."""
    old, new = Tree(before), Tree(after)
    pieces, left_out = [], []
    for path in sorted(old.files.keys() | new.files.keys()):
        if old.same(path, new) and _mode(old, path) == _mode(new, path):
            continue
        try:
            pieces.append(_diff(path, _read(old, path), _read(new, path)))
        except _NotText:
            left_out.append(path.encode(errors="replace").decode())
    return Patch("".join(pieces), left_out)


def _mode(tree: Tree, path: str) -> str:
    return "100755" if tree.files[path].st_mode & stat.S_IXUSR else "100644"


def _read(tree: Tree, path: str) -> _File | None:
    if tree.root is None or path not in tree.files:
        return None
    if tree.files[path].st_size > TEXT_LIMIT or not path.isprintable():
        raise _NotText
    try:
        with open_plain(tree.root / path) as file:
            text = file.read().decode()
    except (OSError, UnicodeDecodeError):
        raise _NotText from None
    if "\0" in text:
        raise _NotText
    *whole, last = text.split("\n")
    lines = [f"{line}\n" for line in whole] + ([last + _NO_NEWLINE] if last else [])
    return _File(_mode(tree, path), lines)


def _diff(path: str, old: _File | None, new: _File | None) -> str:
    source, target = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    head = f"diff --git {source} {target}\n"
    if new and not old:
        head, source = f"{head}new file mode {new.mode}\n", "/dev/null"
    if old and not new:
        head, target = f"{head}deleted file mode {old.mode}\n", "/dev/null"
    if old and new and old.mode != new.mode:
        head += f"old mode {old.mode}\nnew mode {new.mode}\n"
    lines = difflib.unified_diff(old.lines if old else [], new.lines if new else [], source, target)
    return head + "".join(lines)


def _quoted(name: str) -> str:
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return name if escaped == name and " " not in name else f'"{escaped}"'
