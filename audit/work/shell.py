"""Shell text as a flat list of simple commands. Nothing is run, and any text is accepted."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

MAX_NESTING = 8
MAX_WORD = 2**20
SHELLS = {"sh", "bash", "zsh", "dash"}
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"}
_WRAPPERS = {"env", "time", "nohup", "sudo", "exec", "nice", "timeout", "stdbuf", "command"}
_SUBSTITUTION = r"\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_PIECE = rf"""'[^']*+'|"(?:[^"\\]|\\.)*+"|{_SUBSTITUTION}|\\.|[^\s'"\\;&|<>()$`]++|[$`'"]"""
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\n]+|\\\n|\#[^\n]*|\d?>&[\d-])
    |(?P<redirect><<<|<<-?|[\d&]?>[>|]?|<)
    |(?P<end>\n|&&|\|\||[;&|()])
    |(?P<word>(?:{_PIECE})++)""",
    re.VERBOSE | re.DOTALL,
)
_PIECES = re.compile(_PIECE, re.DOTALL)
_SUBSTITUTIONS = re.compile(_SUBSTITUTION)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?[-=]([^{}]*))?\})")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


@dataclass
class Command:
    line: int
    words: list[str] = field(default_factory=list)
    stdin: str | None = None
    """The text of a here-document or here-string."""
    reads: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    appends: bool = False
    piped: "Command | None" = None
    """The command whose output this one reads."""
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0]) if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]


def parse(text: str, arguments: Sequence[str] = ()) -> list[Command]:
    """A loop's body stands once, with the loop's variable as `*` if it takes several values."""
    text = re.sub(r'"\$@"|\$[@*]', lambda _: shlex.join(arguments), text)
    variables = {str(n): word for n, word in enumerate(arguments, 1)} | {"PWD": "."}
    return _Parser(text.replace("$(pwd)", "${PWD}"), variables, 0).parse()


class _Parser:
    def __init__(self, text: str, variables: dict[str, str], depth: int) -> None:
        self.text, self.variables, self.depth = text, variables, depth
        self.position = 0
        self.line = 1
        self.found: list[Command] = []
        self.awaited: list[tuple[Command, str]] = []

    def parse(self) -> list[Command]:
        command, redirect = Command(1), ""
        while token := _TOKEN.search(self.text, self.position):
            self.position = token.end()
            self.line += token[0].count("\n")
            if token.lastgroup == "redirect":
                redirect = token[0]
            elif token.lastgroup == "word":
                self._add(command, redirect, self._unquote(token[0]))
                redirect = ""
            elif token[0] == "\n" and command.piped and not command.words:
                self._read_documents()
                command.line = self.line
            elif token.lastgroup == "end":
                self._finish(command)
                if token[0] == "\n":
                    self._read_documents()
                command = Command(self.line, piped=command if token[0] == "|" else None)
        self._finish(command)
        return [inner for command in self.found for inner in self._opened(command)]

    def _add(self, command: Command, redirect: str, word: str) -> None:
        if not redirect:
            command.words.append(word)
        elif redirect == "<<<":
            command.stdin = word + "\n"
        elif redirect.startswith("<<"):
            self.awaited.append((command, word))
        elif redirect == "<":
            command.reads.append(word)
        elif not word.startswith("/dev/"):
            command.writes.append(word)
            command.appends = ">>" in redirect

    def _unquote(self, word: str) -> str:
        parts = []
        for piece in _PIECES.findall(word):
            if len(piece) > 1 and piece[0] == "'":
                parts.append(piece[1:-1])
            elif piece[0] == "\\":
                parts.append(piece[1:].strip("\n"))
            else:
                for inner in _SUBSTITUTIONS.findall(piece):
                    self.found += self._nested(inner.strip("$`"), self.line)
                quoted = len(piece) > 1 and piece[0] == '"'
                parts.append(re.sub(r'\\(["\\$`])', r"\1", piece[1:-1]) if quoted else piece)
        joined = "".join(parts)
        return joined if word[0] == "'" else _VARIABLE.sub(self._value, joined)[:MAX_WORD]

    def _value(self, use: re.Match[str]) -> str:
        default = use[0] if use[3] is None else use[3]
        return self.variables.get(use[1] or use[2], default)[:1024]

    def _read_documents(self) -> None:
        for command, marker in self.awaited:
            closing = re.compile(rf"^[ \t]*{re.escape(marker)}[ \t]*$\n?", re.MULTILINE)
            end = closing.search(self.text, self.position)
            start, self.position = self.position, end.end() if end else len(self.text)
            command.stdin = self.text[start : end.start() if end else None]
            self.line += self.text.count("\n", start, self.position)
        self.awaited.clear()

    def _finish(self, command: Command) -> None:
        words, start, wrapped = command.words, 0, False
        for word in words:
            if assignment := _ASSIGNMENT.fullmatch(word):
                self.variables[assignment[1]] = command.environment[assignment[1]] = assignment[2]
            elif word in _WRAPPERS or word == "export":
                wrapped = True
            elif word not in _KEYWORDS and not (wrapped and re.match(r"[-\d]", word)):
                break
            start += 1
        del words[:start]
        if words[:2] in (["uv", "run"], ["poetry", "run"]):
            del words[:2]
        if len(words) > 3 and words[0] == "for":
            self.variables[words[1]] = words[3] if len(words) == 4 else "*"
        if words or command.writes or command.reads or command.environment:
            self.found.append(command)

    def _opened(self, command: Command) -> list[Command]:
        """The commands inside `sh -c`, `eval` and the like, or else the command itself."""
        if command.program == "eval":
            return self._nested(" ".join(command.words[1:]), command.line)
        if command.program in SHELLS:
            if command.operands and any(re.fullmatch(r"-[a-z]*c", w) for w in command.words):
                return self._nested(command.operands[0], command.line)
            if command.stdin and not command.operands:
                return self._nested(command.stdin, command.line)
        return [command]

    def _nested(self, text: str, line: int) -> list[Command]:
        if self.depth >= MAX_NESTING:
            return []
        parser = _Parser(text, self.variables, self.depth + 1)
        commands = parser.parse()
        for command in commands:
            command.line += line - 1
        return commands
