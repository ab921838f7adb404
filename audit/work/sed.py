"""What `sed -i` did to a file, for the plain substitutions that agents mostly write."""

import re

from audit.work.shell import Command

_SUBSTITUTE = re.compile(
    r"\s*(?P<line>\d+)?s(?P<mark>[^\w\s\\])(?P<old>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)"
    r"(?P<new>(?:\\.|(?!(?P=mark))[^\\])*+)(?P=mark)(?P<flags>\w*)\s*;?",
    re.DOTALL,
)
_REPEATED_GROUP = re.compile(r"\)[*+{]")
_MAX_REPEATS = 3
_MAX_LINE = 400


def in_place(command: Command) -> tuple[list[str], list[str]] | None:
    """The scripts and files of a `sed -i` or `perl -i`. None for any other command."""
    if command.program not in ("sed", "perl"):
        return None
    if not any(re.match(r"-[a-zA-Z0]{0,3}i|--in-place", word) for word in command.words[1:]):
        return None
    count = max(1, command.words.count("-e"))
    operands = [word for word in command.operands if word]
    return operands[:count], operands[count:]


def apply(command: Command, scripts: list[str], text: str) -> str | None:
    """The edited text, or None where the scripts do more than substitute."""
    extended = command.program == "perl" or any(
        re.fullmatch(r"-\w*[Er]\w*", word) for word in command.words
    )
    lines = text.split("\n")
    for script in scripts:
        position = 0
        while position < len(script):
            edit = _SUBSTITUTE.match(script, position)
            if edit is None or not _substitute(edit, lines, extended):
                return None
            position = edit.end()
    return "\n".join(lines)


def _substitute(edit: re.Match[str], lines: list[str], extended: bool) -> bool:
    old = edit["old"] if extended else re.sub(r"\\?[(){}+?|]|\\.", _swap_escape, edit["old"])
    if _REPEATED_GROUP.search(old.replace(r"\)", "")):
        return False
    if len(re.findall(r"(?<!\\)[*+]", old)) > _MAX_REPEATS:
        return False
    new = re.sub(r"\\.|&", _replacement, edit["new"], flags=re.DOTALL)
    try:
        pattern = re.compile(old)
        for index, line in enumerate(lines):
            if edit["line"] in (None, str(index + 1)) and len(line) <= _MAX_LINE:
                lines[index] = pattern.sub(new, line, count=0 if "g" in edit["flags"] else 1)
    except (re.error, IndexError, OverflowError, RecursionError):
        return False
    return True


def _swap_escape(piece: re.Match[str]) -> str:
    """A basic expression escapes its operators, where Python escapes the plain characters."""
    if piece[0][-1] not in "(){}+?|":
        return piece[0]
    return piece[0][1] if len(piece[0]) == 2 else "\\" + piece[0]


def _replacement(piece: re.Match[str]) -> str:
    if piece[0] == "&":
        return r"\g<0>"
    return piece[0] if piece[0][1] in "123456789nt\\" else piece[0][1]
