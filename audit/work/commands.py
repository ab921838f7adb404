"""One simple shell command, and what is done to it once its words are known."""

import re
from dataclasses import dataclass, field

KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"}
_WRAPPERS = {"env", "time", "nohup", "sudo", "exec", "nice", "timeout", "stdbuf", "command"}
_WRAPPERS |= {"export", "local", "readonly", "setsid", "taskset", "srun", "/usr/bin/time"}
_RUNNERS = {"uv", "poetry", "pipenv", "pdm", "pixi", "conda", "mamba", "micromamba"}
_SILENT = {"", "for", "cd", "set", "mkdir", "rm", "cp", "mv", "[", "[[", "test", "read", "sleep"}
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
    subshells: tuple[int, ...] = ()
    """Tells apart the parentheses that it stands in, from the outermost."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]


def unwrap(command: Command) -> None:
    """Takes the variables, and the programs that only start another, from a command's front.

    `sort -o` becomes a redirection.
    """
    words, start, wrapped = command.words, 0, False
    for word in words:
        if assignment := _ASSIGNMENT.fullmatch(word):
            command.environment[assignment[1]] = assignment[2]
        elif word in _WRAPPERS:
            wrapped = True
        elif word not in KEYWORDS and not (wrapped and re.match(r"[-\d]", word)):
            break
        start += 1
    del words[:start]
    if words[:1] == ["sort"] and "-o" in words[:-1]:
        place = words.index("-o")
        command.writes.append(words[place + 1])
        del words[place : place + 2]
    if words[1:2] == ["run"] and words[0] in _RUNNERS:
        starts = (i for i, word in enumerate(words) if re.fullmatch(r"python[\d.]*|.*\.py", word))
        del words[: next(starts, 2)]


def pass_output(whole: Command, inner: list[Command]) -> Command:
    """Sends a group's output where the group's goes. Returns the command that stands for it."""
    feeding = {id(command.piped) for command in inner}
    printing = [
        command
        for command in inner
        if not (command.writes or id(command) in feeding or command.program in _SILENT)
    ]
    for index, command in enumerate(printing if whole.writes else ()):
        command.writes, command.appends = whole.writes[:2], whole.appends or index > 0
    for command in inner[:1]:
        command.reads += whole.reads
    computing = [command for command in printing if command.program not in ("echo", "printf")]
    return (computing or printing or [whole])[-1]


def typed_text(command: Command) -> str | None:
    """What the command prints, if it only repeats text that the agent gave it."""
    if command.program in ("echo", "printf"):
        words = [word for word in command.words[1:] if word not in ("-e", "-n")]
        return " ".join(words).replace("\\n", "\n").removesuffix("\n") + "\n"
    if command.program == "tee" and command.piped and command.piped.program != "tee":
        return typed_text(command.piped)
    if command.program in ("cat", "tee"):
        return command.stdin
    return None if command.words else ""
