"""What the shell makes of a word: quotes, variables, ranges and the plainest substitutions."""

import posixpath
import re
from collections.abc import Mapping

MAX_WORD = 2**20
MAX_RANGE = 100
_BRACKETED = r"\$\((?:[^()]|\([^()]*+\))*+\)"
_SUBSTITUTION = rf"{_BRACKETED}|`[^`]*+`"
_QUOTED = rf'"(?:\\.|{_BRACKETED}|[^"\\])*+"'
"""A substitution within double quotes may have quotes of its own."""
PIECE = rf"""'[^']*+'|{_QUOTED}|{_SUBSTITUTION}|\\.|[^\s'"\\;&|<>()$`]++|[$`'"]"""
_PIECES = re.compile(PIECE, re.DOTALL)
_SUBSTITUTIONS = re.compile(_SUBSTITUTION)
_VARIABLE = re.compile(r"\$(?:(\d|\w+)|\{(\w+)(?:(:?[-=?]|%%?|##?)([^{}]*))?\})")
_OWN_FOLDER = re.compile(r'\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)')
_FULL_PATH = re.compile(r'\$\(cd "?([^\s";&()]++)"?([^\s";&()]*+) *+(?:&&|;) *+pwd\)')
_SEQUENCE = re.compile(r"(?:\$\(|`)seq (?:(\d{1,9}) )?(\d{1,9})[)`]|\{(\d{1,9})\.\.(\d{1,9})\}")
_CHOICES = re.compile(r"([^{}$'\"]*+)\{([^{}$'\",]*+,[^{}$'\"]*+)\}([^{}$'\"]*+)")


def with_folders(text: str, script: str) -> str:
    """The text with the usual ways to ask for the current folder, or the script's own, answered."""
    text = _OWN_FOLDER.sub(lambda _: posixpath.dirname(script) or ".", text)
    return _FULL_PATH.sub(r"\1\2", text).replace("$(pwd)", "${PWD}")


def substitutions(token: str) -> list[str]:
    """The commands whose output is part of a word."""
    pieces = (piece for piece in _PIECES.findall(token) if piece[0] not in "'\\")
    return [inner.strip("$`") for piece in pieces for inner in _SUBSTITUTIONS.findall(piece)]


def expanded(token: str, variables: Mapping[str, str]) -> list[str]:
    """The words that a token becomes. What is not known stays as it was written."""
    if counted := _SEQUENCE.fullmatch(token):
        first, last = int(counted[1] or counted[3] or 1), int(counted[2] or counted[4])
        if 0 <= last - first < MAX_RANGE:
            return [str(number) for number in range(first, last + 1)]
    if choices := _CHOICES.fullmatch(token[:1024]):
        return [choices[1] + one + choices[3] for one in choices[2].split(",")[:MAX_RANGE]]
    word = unquoted(token, variables)
    return word.split() if _VARIABLE.fullmatch(token) and "$" not in word else [word]


def unquoted(token: str, variables: Mapping[str, str]) -> str:
    parts, open_text = [], ""
    for piece in _PIECES.findall(token):
        if len(piece) > 1 and piece[0] in "'\\":
            plain = piece[1:-1] if piece[0] == "'" else piece[1:].strip("\n")
            parts += [filled(open_text, variables), plain]
            open_text = ""
        elif len(piece) > 1 and piece[0] == '"':
            inside = re.sub(r'\\(["\\$`])', r"\1", filled(piece[1:-1], variables))
            parts += [filled(open_text, variables), inside]
            open_text = ""
        else:
            open_text += piece
    return "".join([*parts, filled(open_text, variables)])[:MAX_WORD]


def filled(text: str, variables: Mapping[str, str]) -> str:
    """The text with the values of the variables that are known."""

    def value(use: re.Match[str]) -> str:
        known, sign, operand = variables.get(use[1] or use[2]), use[3] or " ", use[4]
        if use.string[use.start() - 1 : use.start()] == "\\":
            return use[0]
        if sign[-1] in "-=":
            return (known or operand)[:1024]
        if known is None or (sign[0] in "%#" and "*" in operand):
            return use[0]
        cut = {"%": str.removesuffix, "#": str.removeprefix}.get(sign[0])
        return (cut(known, operand) if cut else known)[:1024]

    return _VARIABLE.sub(value, text) if "$" in text else text
