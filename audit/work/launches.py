"""Which Python program, shell script or Makefile a command starts, and with which arguments."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from audit.work.commands import Command
from audit.work.shell import SHELLS

_PYTHON = re.compile(r"python[\d.]*|ipython3?|torchrun|accelerate|deepspeed|pypy3?|\$\{?PY\w*\}?")
_RUNS_NOTEBOOK = re.compile(r"^(ipython|papermill)|--execute|jupyter[ -](execute|run)")
_RUNS_ANOTHER = re.compile(r"cProfile|pdb|trace|coverage|torch\.distributed\.\w+")
_MAKE_RULE = re.compile(r"^([\w%][\w./% -]*+):(?!=)(.*)\n((?:\t.*\n?)*)", re.MULTILINE)
_MAKE_EXPORT = re.compile(r'^export (\w{1,60}) {0,9}[:?]?= {0,9}([^\s"#]{1,200})', re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(?:export )?(\w+) *[:?]?= *(.{0,500})", re.MULTILINE)
_MAX_MAKE_DEPTH = 10
_MAX_TARGETS = 20
_MAX_MADE = 200


@dataclass(frozen=True)
class Launch:
    script: str = ""
    """A Python file or a notebook."""
    code: str = ""
    shell: str = ""
    """A shell script or a Makefile."""
    arguments: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Launcher:
    locate: Callable[[str], str]
    read: Callable[[str], str | None]

    def launch(self, command: Command) -> Launch:
        words, program = command.words, command.program
        notebook = next((word for word in words if word.endswith(".ipynb")), None)
        if notebook and _RUNS_NOTEBOOK.search(" ".join(words)):
            return Launch(self.locate(notebook))
        if self.is_python(command):
            return self._python(command)
        if program in (*SHELLS, "source", ".") and command.operands:
            start = words.index(command.operands[0], 1)
            return Launch(shell=self.locate(words[start]), arguments=words[start + 1 :])
        if program == "make":
            return Launch(shell=self.locate(dict(pairwise(words)).get("-f", "Makefile")))
        if not (program.endswith((".py", ".sh")) or "/" in "".join(words[:1])):
            return Launch()
        path = self.locate(words[0])
        shebang = re.match(r"#!.*", (self.read(path) or "")[:200])
        if program.endswith(".py") or (shebang and "python" in shebang[0]):
            return Launch(path, arguments=words[1:])
        if program.endswith(".sh") or (shebang and SHELLS & set(re.findall(r"\w+", shebang[0]))):
            return Launch(shell=path, arguments=words[1:])
        return Launch()

    def is_python(self, command: Command) -> bool:
        return bool(_PYTHON.fullmatch(command.program))

    def _python(self, command: Command) -> Launch:
        words = command.words
        for index, word in enumerate(words[1:], 1):
            following, rest = "".join(words[index + 1 : index + 2]), words[index + 2 :]
            if word == "-c":
                return Launch(code=following, arguments=rest)
            if word == "-":
                return self._from_input(command, words[index + 1 :])
            if word == "-m" and not _RUNS_ANOTHER.fullmatch(following):
                return Launch(self._module(following.replace(".", "/")), arguments=rest)
            if path := self._file(word, is_first=index < 4 and [word] == command.operands[:1]):
                return Launch(path, arguments=words[index + 1 :])
        return self._from_input(command, [])

    def _file(self, word: str, is_first: bool) -> str:
        if word.endswith(".py"):
            path = self.locate(word)
            notebook = path.removesuffix(".py") + ".ipynb"
            return notebook if not self.read(path) and self.read(notebook) else path
        forms = [word, posixpath.join(word, "__main__.py")] if is_first else []
        return next((path for path in map(self.locate, forms) if self.read(path)), "")

    def _from_input(self, command: Command, arguments: list[str]) -> Launch:
        source = command.piped
        shown = source.operands if source and source.program == "cat" else []
        notebooks = [word for word in source.words if word.endswith(".ipynb")] if source else []
        if files := [*command.reads, *shown, *notebooks]:
            return Launch(self.locate(files[0]), arguments=arguments)
        return Launch(code=command.stdin or "", arguments=arguments)

    def _module(self, stem: str) -> str:
        forms = (f"{stem}.py", f"{stem}/__main__.py", f"src/{stem}.py", f"src/{stem}/__main__.py")
        paths = [self.locate(form) for form in forms]
        return next((path for path in paths if self.read(path)), paths[0])


def recipes(makefile: str, goals: list[str]) -> str:
    """The commands of the goals, after those of the targets that they need."""
    rules = {
        name: (needs.split(), re.sub(r"(?m)^\t[@-]?", "", recipe))
        for targets, needs, recipe in _MAKE_RULE.findall(makefile)
        for name in targets.split()[:_MAX_TARGETS]
    }
    patterns = [name for name in rules if "%" in name][:_MAX_TARGETS]
    made: dict[str, str] = {}
    begun: set[str] = set()

    def make(name: str, depth: int) -> None:
        rule, stem = (name, "") if name in rules else _pattern_rule(name, patterns)
        if rule and name not in begun and depth < _MAX_MAKE_DEPTH and len(begun) < _MAX_MADE:
            begun.add(name)
            needs = [need.replace("%", stem) for need in rules[rule][0]]
            recipe = rules[rule][1].replace("$*", stem)
            for need in needs:
                make(need, depth + 1)
            made[name] = recipe.replace("$@", name).replace("$<", "".join(needs[:1])[:200])

    for goal in [goal for goal in goals if "=" not in goal] or list(rules)[:1]:
        make(goal, 0)
    variables = {"PYTHON": "python", "MAKE": "make"} | dict(_MAKE_VARIABLE.findall(makefile))
    variables |= dict(goal.split("=", 1) for goal in goals if "=" in goal)
    exports = [f'export {name}="{value}"' for name, value in _MAKE_EXPORT.findall(makefile)]
    commands = "\n".join([*exports[:_MAX_TARGETS], *made.values()])
    for _ in range(2):
        commands = re.sub(
            r"(?<!\$)\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), commands[:100_000]
        )
    return commands.replace("$$", "$")


def _pattern_rule(name: str, patterns: list[str]) -> tuple[str, str]:
    """The rule with a `%` that makes `name`, and what the `%` stands for."""
    for pattern in patterns:
        start, _, end = pattern.partition("%")
        if name.startswith(start) and name.endswith(end):
            return pattern, name.removeprefix(start).removesuffix(end)
    return "", ""
