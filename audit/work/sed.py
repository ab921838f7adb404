"""What `sed` made of a file, for the plain edits that agents mostly write."""

import re

from audit.work.commands import Command

_ADDRESS = r"\d+|\$|/(?:\\.|[^/\\])*+/"
_EDIT = re.compile(
    rf"\s*+(?:(?P<first>{_ADDRESS})(?:,(?P<last>{_ADDRESS}))?)?\s*+(?:"
    r"s(?P<mark>[^\w\s\\])(?P<old>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)"
    r"(?P<new>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)(?P<flags>\w*)"
    r"|(?P<deletes>d)|(?P<adds>[aic]) *+(?:\\\n?)?(?P<text>(?:\\.|[^\\\n])*+))\s*+;?\s*+",
    re.DOTALL,
)
_CLASSES = {"[:space:]": r"\s", "[:digit:]": r"\d", "[:alnum:]": r"\w", "[:alpha:]": "a-zA-Z"}
_REPEATED_GROUP = re.compile(r"\)[*+{]")
_MAX_REPEATS = 3
_MAX_LINE = 400


def in_place(command: Command) -> tuple[list[str], list[str]] | None:
    """The scripts and files of a `sed -i` or `perl -i`. None for any other command."""
    if command.program not in ("sed", "perl"):
        return None
    if not any(re.match(r"-[a-zA-Z0]{0,3}i|--in-place", word) for word in command.words[1:]):
        return None
    return scripts_and_files(command)


def scripts_and_files(command: Command) -> tuple[list[str], list[str]]:
    count = max(1, command.words.count("-e"))
    operands = [word for word in command.operands if word]
    return operands[:count], operands[count:]


def backup_suffix(command: Command) -> str:
    found = (re.fullmatch(r"(?:-[a-zA-Z]{0,3}i|--in-place=)([.~]\w*)", w) for w in command.words)
    return next((match[1] for match in found if match), "")


def apply(command: Command, scripts: list[str], text: str) -> str | None:
    """The edited text, or None where the scripts do more than substitute, add and delete."""
    extended = command.program == "perl" or any(
        re.fullmatch(r"-\w*[Er]\w*", word) for word in command.words
    )
    if "-n" in command.words or "-f" in command.words:
        return None
    lines: list[str | None] = list(text.removesuffix("\n").split("\n"))
    try:
        for script in scripts:
            position = 0
            while position < len(script):
                edit = _EDIT.match(script, position)
                if edit is None:
                    return None
                _edit(edit, lines, extended)
                position = edit.end()
    except (re.error, IndexError, OverflowError, RecursionError, ValueError):
        return None
    return "\n".join(line for line in lines if line is not None) + "\n" * text.endswith("\n")


def substituted(old: str, new: str, text: str) -> str | None:
    """Python's `re.sub`, line by line. None where that changes nothing or might take long."""
    try:
        pattern = _compiled(old, extended=True)
        lines = [pattern.sub(new, x) if len(x) <= _MAX_LINE else x for x in text.split("\n")]
    except (re.error, IndexError, OverflowError, RecursionError):
        return None
    return "\n".join(lines) if lines != text.split("\n") else None


def _edit(edit: re.Match[str], lines: list[str | None], extended: bool) -> None:
    """A line keeps its place in `lines`, since addresses count the lines of the input."""
    pattern = _compiled(edit["old"], extended) if edit["mark"] else None
    new = re.sub(r"\\.|&", _replacement, edit["new"] or "", flags=re.DOTALL)
    added = re.sub(r"\\(.)", r"\1", (edit["text"] or "").replace("\\n", "\n"), flags=re.DOTALL)
    chosen = _addressed(edit["first"], edit["last"], lines, extended)
    for index in sorted(chosen):
        line = lines[index] or ""
        if pattern and len(line) <= _MAX_LINE:
            lines[index] = pattern.sub(new, line, count=0 if "g" in edit["flags"] else 1)
        elif edit["deletes"] or (edit["adds"] == "c" and edit["last"] and index + 1 in chosen):
            lines[index] = None
        elif edit["adds"]:
            parts = {"a": [line, added], "i": [added, line], "c": [added]}
            lines[index] = "\n".join(parts[edit["adds"]])


def _addressed(first: str, last: str, lines: list[str | None], extended: bool) -> set[int]:
    def hits(address: str) -> set[int]:
        if address[0] != "/":
            return {len(lines) - 1 if address == "$" else int(address) - 1}
        pattern = _compiled(address[1:-1], extended)
        return {i for i, line in enumerate(lines) if pattern.search((line or "")[:_MAX_LINE])}

    present = {index for index, line in enumerate(lines) if line is not None}
    if not last:
        return present & hits(first) if first else present
    start = max(min(hits(first), default=len(lines)), 0)
    end = min(
        (index for index in hits(last) if index > start or last.isdigit()), default=len(lines)
    )
    return {index for index in present if start <= index <= end}


def _compiled(old: str, extended: bool) -> re.Pattern[str]:
    """Raises `re.error` for an expression that might take long."""
    if not extended:
        old = re.sub(r"\\?[(){}+?|]|\\.", _swap_escape, old)
        # Only at an end of a basic expression is either sign an anchor.
        old = re.sub(r"(?<!\\)\$(?=[^)|])|(?<=[^\\\[(|])\^", r"\\\g<0>", old)
    for name, letters in _CLASSES.items():
        old = old.replace(name, letters)
    repeats = len(re.findall(r"(?<!\\)[*+]", old))
    if _REPEATED_GROUP.search(old.replace(r"\)", "")) or repeats > _MAX_REPEATS:
        raise re.error("too many repeats")
    return re.compile(old)


def _swap_escape(piece: re.Match[str]) -> str:
    """A basic expression escapes its operators, where Python escapes the plain characters."""
    if piece[0][-1] not in "(){}+?|":
        return piece[0]
    return piece[0][1] if len(piece[0]) == 2 else "\\" + piece[0]


def _replacement(piece: re.Match[str]) -> str:
    if piece[0] == "&":
        return r"\g<0>"
    return piece[0] if piece[0][1] in "123456789nt\\" else piece[0][1]
