"""Shell text as a flat list of simple commands. Nothing is run, and any text is accepted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from audit.work import words as expansion
from audit.work.commands import KEYWORDS, pass_output, unwrap
from audit.work.commands import Command as Command

MAX_NESTING = 8
MAX_TURNS = 8
MAX_REPEATED = 20_000
"""How many characters of a text's loops and functions are read more than once."""
SHELLS = {"sh", "bash", "zsh", "dash"}
_OPENERS = {"for": "done", "while": "done", "until": "done", "if": "fi", "{": "}", "(": ")"}
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\n]+|\\\n|\#[^\n]*|\d?>&[\d-])
    |(?P<process><\((?:[^()]|\([^()]{{0,500}}\)){{1,2000}}+\))
    |(?P<redirect><<<|<<-?|[\d&]?>[>|]?|<)
    |(?P<end>\n|&&|\|\||[;&|()])
    |(?P<word>(?:{expansion.PIECE})++)""",
    re.VERBOSE | re.DOTALL,
)
_FUNCTION = re.compile(r" ?\(\)\s{0,9}\{(?:([^\n]{1,2000}?); ?\}|(\n.{0,5000}?)\n\})", re.DOTALL)


def parse(
    text: str, arguments: Sequence[str] = (), given: Mapping[str, str] = {}, script: str = ""
) -> list[Command]:
    """A loop's body stands once for each value, and a function's where it is called."""
    shared = _Shared({**given, "PWD": "."})
    return _Parser(expansion.with_folders(text, script), list(arguments), shared, 0).parse()


@dataclass
class _Shared:
    variables: dict[str, str]
    functions: dict[str, tuple[str, int]] = field(default_factory=dict)
    repeated: int = 0


@dataclass
class _Group:
    """A loop, a branch, or commands in brackets."""

    closer: str
    first: int
    """The place of its first command among those found."""
    position: int = 0
    line: int = 0
    variable: str = ""
    values: list[str] = field(default_factory=list)


class _Parser:
    def __init__(self, text: str, arguments: list[str], shared: _Shared, depth: int) -> None:
        self.text, self.arguments, self.shared, self.depth = text, arguments, shared, depth
        self.variables = shared.variables
        self.position = 0
        self.line = 1
        self.found: list[Command] = []
        self.awaited: list[tuple[Command, str]] = []
        self.groups: list[_Group] = []
        self.closed: list[Command] = []
        self._number_arguments()

    def parse(self) -> list[Command]:
        command, redirect = Command(1), ""
        while token := _TOKEN.search(self.text, self.position):
            self.position = token.end()
            self.line += token[0].count("\n")
            if token.lastgroup == "redirect":
                redirect = token[0]
            elif token.lastgroup == "process":
                (command.reads if redirect else command.words).append(self._as_file(token[0][2:-1]))
                redirect = ""
            elif token.lastgroup == "word" and redirect:
                self._redirect(command, redirect, token[0])
                redirect = ""
            elif token.lastgroup == "word":
                self._word(command, token[0])
            elif token[0] == "\n" and command.piped and not command.words:
                self._read_documents()
                command.line = self.line
            elif token.lastgroup == "end":
                source = self._finish(command)
                if token[0] == "\n":
                    self._read_documents()
                self._bracket(token[0])
                command = Command(self.line, piped=source if token[0] == "|" else None)
        self._finish(command)
        return [inner for command in self.found for inner in self._opened(command)]

    def _word(self, command: Command, token: str) -> None:
        if not command.words:
            self._bracket(token)
            if token in KEYWORDS:
                command.line = self.line
                return
            if defined := _FUNCTION.match(self.text, self.position):
                self.shared.functions[token] = (defined[1] or defined[2], self.line)
                self.position, self.line = defined.end(), self.line + defined[0].count("\n")
                return
        self._substitute(token)
        if token.strip('"') in ("$@", "$*", "${@}"):
            command.words += self.arguments
        else:
            command.words += expansion.expanded(token, self.variables)

    def _substitute(self, token: str) -> None:
        for inner in expansion.substitutions(token):
            self.found += self._nested(inner, self.line, self.arguments)

    def _as_file(self, text: str) -> str:
        """What `<(text)` prints is taken to go through a file."""
        inner, path = self._nested(text, self.line, self.arguments), f"/fd/{len(self.found)}"
        pass_output(Command(self.line, writes=[path]), inner)
        self.found += inner
        return path

    def _bracket(self, token: str) -> None:
        """Opens a group, closes one, or starts a loop's next turn."""
        if token in _OPENERS and len(self.groups) < MAX_NESTING:
            self.groups.append(_Group(_OPENERS[token], len(self.found), self.position))
        elif self.groups and token == (group := self.groups[-1]).closer:
            if group.values and not self.awaited and self._repeats(self.position - group.position):
                self.variables[group.variable] = group.values.pop(0)
                self.position, self.line = group.position, group.line
                return
            if group.values:
                self.variables[group.variable] = group.values[-1]
            self.closed = self.found[self.groups.pop().first :]

    def _repeats(self, size: int) -> bool:
        self.shared.repeated += size
        return self.shared.repeated <= MAX_REPEATED

    def _redirect(self, command: Command, redirect: str, token: str) -> None:
        self._substitute(token)
        word = expansion.unquoted(token, self.variables)
        if redirect == "<<<":
            command.stdin = word + "\n"
        elif redirect.startswith("<<"):
            self.awaited.append((command, token))
        elif redirect == "<":
            command.reads.append(word)
        elif not word.startswith("/dev/"):
            command.writes.append(word)
            command.appends = ">>" in redirect

    def _read_documents(self) -> None:
        for command, token in self.awaited:
            marker = expansion.unquoted(token, {})
            closing = re.compile(rf"^[ \t]*{re.escape(marker)}[ \t]*$\n?", re.MULTILINE)
            end = closing.search(self.text, self.position)
            start, self.position = self.position, end.end() if end else len(self.text)
            text = self.text[start : end.start() if end else None]
            command.stdin = expansion.filled(text, self.variables) if marker == token else text
            self.line += self.text.count("\n", start, self.position)
        self.awaited.clear()

    def _finish(self, command: Command) -> Command:
        """Returns the command whose output a pipe would now carry."""
        unwrap(command)
        self.variables.update(command.environment)
        words, closed, self.closed = command.words, self.closed, []
        if closed and not words:
            return pass_output(command, closed)
        command.subshells = tuple(group.position for group in self.groups if group.closer == ")")
        if len(words) > 3 and words[0] == "for" and self.groups:
            loop, values = self.groups[-1], words[3:-1][: MAX_TURNS - 1] + words[-1:]
            loop.variable, loop.position, loop.line = words[1], self.position, self.line
            self.variables[loop.variable], *loop.values = values
        if words[:1] == ["shift"]:
            del self.arguments[: 2 if words[1:] == ["2"] else 1]
            self._number_arguments()
        elif (called := self.shared.functions.get(command.program)) and self._repeats(
            len(called[0])
        ):
            inner = self._nested(*called, words[1:])
            self.found += inner
            return pass_output(command, inner)
        elif words or command.writes or command.reads or command.environment:
            self.found.append(command)
        return command

    def _number_arguments(self) -> None:
        for number in range(1, 10):
            self.variables.pop(str(number), None)
        self.variables.update({str(n): word for n, word in enumerate(self.arguments[:9], 1)})

    def _opened(self, command: Command) -> list[Command]:
        """The commands inside `sh -c`, `eval` and the like, or else the command itself."""
        text = None
        if command.program == "eval":
            text = " ".join(command.words[1:])
        elif command.program in SHELLS and not command.operands:
            text = command.stdin or None
        elif command.program in SHELLS and any(re.fullmatch("-[a-z]*c", w) for w in command.words):
            text = command.operands[0]
        if text is None:
            return [command]
        inner = self._nested(text, command.line, [])
        pass_output(command, inner)
        return inner

    def _nested(self, text: str, line: int, arguments: list[str]) -> list[Command]:
        if self.depth >= MAX_NESTING:
            return []
        commands = _Parser(text, list(arguments), self.shared, self.depth + 1).parse()
        self._number_arguments()
        for command in commands:
            command.line += line - 1
        return commands
