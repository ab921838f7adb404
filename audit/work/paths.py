"""Paths as an agent wrote them, and the globs that they are held against."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

MAX_PATH = 1024
_GLOB_PIECE = re.compile(r"\*\*/|/\*\*$|\*+|\?|\[!?\w[\w-]*\]|.", re.DOTALL)
_WILDCARD = re.compile(r"[*?\[]")


@lru_cache(maxsize=4096)
def _pattern(glob: str) -> re.Pattern[str]:
    pieces = []
    for piece in _GLOB_PIECE.findall(glob.removeprefix("./").rstrip("/")):
        if piece == "**/":
            pieces.append("(?:.*/)?")
        elif piece.startswith("*"):
            pieces.append(".*")
        elif piece == "?":
            pieces.append(".")
        elif len(piece) > 2 and piece.startswith("["):
            pieces.append("[^/]")
        elif piece != "/**":
            pieces.append(re.escape(piece))
    return re.compile("".join(pieces) + "(?:/.*)?", re.DOTALL)


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob names `path` or a folder above it. A star also crosses slashes."""
    return len(path) <= MAX_PATH and any(_pattern(glob).fullmatch(path) for glob in globs)


def is_folder_of(path: str, globs: Iterable[str]) -> bool:
    """Whether `path` is the folder whose whole content a glob names."""
    return matches(path, (glob.rstrip("*") for glob in globs if glob.endswith("/*")))


def expand(word: str, paths: Iterable[str]) -> list[str]:
    """The paths that the shell would give for `word`, or else the word itself."""
    if not _WILDCARD.search(word) or word.count("*") > 4:
        return [word]
    depth = None if "**" in word else word.count("/")
    found = [path for path in paths if depth in (None, path.count("/")) and matches(path, [word])]
    return found or [word]


def locate(path: str, root: str, folder: str = "") -> str:
    """`path`, used from `folder`, as a path below the workspace `root`, or else absolute."""
    if path.startswith(("~", "$")):
        return posixpath.normpath("/" + path)
    full = posixpath.normpath(posixpath.join(root, folder, path))
    return "." if full == root else full.removeprefix(root + "/")
