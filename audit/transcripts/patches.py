"""The edits in a patch, whether in the grammar of `apply_patch` or a unified diff."""

import re
from collections.abc import Iterator

from audit.steps import Edit

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+?)\r?$", re.MULTILINE)
_MOVE = re.compile(r"^\*\*\* Move to: (.+?)\r?$", re.MULTILINE)
_DIFF_FILE = re.compile(r"^--- (\S+).*\n\+\+\+ (\S+).*\n", re.MULTILINE)
_HUNK = re.compile(r"^@@.*\n?", re.MULTILINE)


def patch_edits(patch: str) -> list[Edit]:
    """A deleted file is an edit that leaves the file empty."""
    return list(_envelope_edits(patch) if _FILE.search(patch) else _diff_edits(patch))


def hunk_edits(path: str, hunks: str) -> Iterator[Edit]:
    for hunk in _HUNK.split(hunks):
        old, new = _side(hunk, "-"), _side(hunk, "+")
        if old != new:
            yield Edit(path, new, old)


def _envelope_edits(patch: str) -> Iterator[Edit]:
    for action, path, body in _sections(_FILE, patch):
        body = body.partition("\n*** End Patch")[0].removeprefix("\n")
        if action == "Update":
            moved = _MOVE.search(body)
            yield from hunk_edits(moved[1] if moved else path, body)
        else:
            yield Edit(path, _side(body, "+"))


def _diff_edits(patch: str) -> Iterator[Edit]:
    for before, after, body in _sections(_DIFF_FILE, patch):
        if after == "/dev/null":
            yield Edit(before.removeprefix("a/"), "")
        elif before == "/dev/null":
            yield Edit(after.removeprefix("b/"), _side(body, "+"))
        else:
            yield from hunk_edits(after.removeprefix("b/"), body)


def _sections(heading: re.Pattern[str], patch: str) -> Iterator[tuple[str, str, str]]:
    """The two groups of each heading, and the text under it."""
    parts = heading.split(patch)
    return zip(parts[1::3], parts[2::3], parts[3::3], strict=True)


def _side(hunk: str, sign: str) -> str:
    lines = hunk.removesuffix("\n").split("\n") if hunk else []
    return "".join(line[1:] + "\n" for line in lines if line[:1] in (sign, " ", ""))
