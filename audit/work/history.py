"""The transcript played back on paper: which files were written, and which programs ran."""

import posixpath
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal

from audit.steps import Edit, Step
from audit.work import sed, shell
from audit.work.paths import expand, locate
from audit.work.shell import Command
from audit.work.tree import MAX_TEXT, Tree

How = Literal["typed", "edited", "copied", "output", "removed", "restored"]
_PYTHON = re.compile(r"python[\d.]*|ipython3?|torchrun|accelerate|pypy3?")
_RUNS_NOTEBOOK = re.compile(r"^(ipython|papermill)|--execute|jupyter[ -](execute|run)")
_MAKE_RULE = re.compile(r"^(\w[\w./-]*):(?!=)(.*)\n((?:\t.*\n?)*)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(\w+) *[:?]?= *(.{0,500})", re.MULTILINE)
_MAX_SCRIPT_DEPTH = 5
_MAX_CALLS_IN_STEP = 2000
_MAX_VARIABLES = 200


@dataclass(frozen=True)
class Write:
    tick: int
    """Orders writes and calls, also within one step."""
    step: Step
    path: str
    how: How
    text: str | None = None
    """The whole file afterwards, where that is known."""
    added: str = ""
    """The text that the agent itself supplied."""
    origin: str = ""
    """The file that was copied."""


@dataclass(frozen=True)
class Call:
    tick: int
    step: Step
    command: Command
    folder: str
    script: str = ""
    """The Python file that it ran."""
    code: str = ""
    """The Python text that it ran, from `-c` or a here-document."""
    within: str = ""
    """The shell script or Makefile that holds the command, if the agent did not type it."""
    exported: dict[str, str] = field(default_factory=dict)
    """The variables that earlier commands of the step had set."""


@dataclass
class History:
    before: Tree
    after: Tree
    root: str
    writes: list[Write] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    versions: dict[str, list[Write]] = field(default_factory=dict)
    unfollowed: list[str] = field(default_factory=list)
    """The agent's shell scripts that ran, but that lay past the limits."""
    _followed: set[tuple[str, str | None]] = field(default_factory=set)
    _edit_ticks: list[int] = field(default_factory=list)
    _folder: str = ""
    _step_start: int = 0
    _exported: dict[str, str] = field(default_factory=dict)

    def text_at(self, path: str, tick: int | None = None) -> str | None:
        """What `path` held at `tick`, or at the end. The final file stands in for the unknown."""
        writes = self.versions.get(path, [])
        count = len(writes) if tick is None else bisect_right(writes, tick, key=lambda w: w.tick)
        if count == 0:
            return self.before.text(path) if path in self.before.files else self.after.text(path)
        last = writes[count - 1]
        return self.after.text(path) if last.text is None and last.how != "removed" else last.text

    def edits_before(self, tick: int) -> int:
        """How often the agent had changed a file's text by then."""
        return bisect_right(self._edit_ticks, tick)

    def play(self, step: Step) -> None:
        self._step_start, self._exported = self._tick(), {}
        for edit in step.edits:
            self._edit(step, edit)
        for command in shell.parse(step.command):
            self._run(step, command, 0)
        # Some tools keep the folder between calls and some do not. Most commands assume the root.
        self._folder = ""

    def _locate(self, path: str) -> str:
        return locate(path, self.root, self._folder)

    def _tick(self) -> int:
        return len(self.writes) + len(self.calls)

    def _write(
        self, step: Step, path: str, how: How, text: str | None, added: str = "", origin: str = ""
    ) -> None:
        known = text if text is None or len(text) <= MAX_TEXT else None
        write = Write(self._tick(), step, path, how, known, added, origin)
        self.writes.append(write)
        if how not in ("output", "removed"):
            self._edit_ticks.append(write.tick)
        self.versions.setdefault(path, []).append(write)

    def _edit(self, step: Step, edit: Edit) -> None:
        path = self._locate(edit.path)
        if edit.old is None:
            self._write(step, path, "typed", edit.new, edit.new)
            return
        text = self.text_at(path)
        if text is not None and not step.failed:
            count = -1 if step.arguments.get("replace_all") else 1
            text = text.replace(edit.old, edit.new, count) if edit.old in text else None
        self._write(step, path, "edited", text, edit.new)

    def _run(self, step: Step, command: Command, depth: int, within: str = "") -> None:
        script, code = self._python(command)
        self.calls.append(
            Call(self._tick(), step, command, self._folder, script, code, within, self._exported)
        )
        if not command.words and len(self._exported) < _MAX_VARIABLES:
            self._exported = self._exported | command.environment
        program, operands = command.program, command.operands
        if program in ("cd", "pushd"):
            self._folder = self._locate(operands[0] if operands else "~")
        elif program in ("cp", "mv", "ln", "install", "rsync") and len(operands) > 1:
            self._copy(step, operands[:-1], operands[-1], remove=program == "mv")
        elif program in ("rm", "unlink"):
            for path in self._files(operands):
                self._write(step, path, "removed", None)
        elif program in ("touch", "truncate"):
            for path in self._files(operands[-1:] if program == "truncate" else operands):
                if program == "truncate" or path not in self.before.files:
                    self._write(step, path, "typed", self.text_at(path) or "")
        elif program == "git":
            self._git(step, operands)
        elif editing := sed.in_place(command):
            scripts, files = editing
            for path in self._files(files):
                text = sed.apply(command, scripts, self.text_at(path) or "")
                self._write(step, path, "edited", text or None, "\n".join(scripts))
        elif depth >= _MAX_SCRIPT_DEPTH or self._tick() - self._step_start >= _MAX_CALLS_IN_STEP:
            file = self._shell_script(command)
            is_own = file in self.versions or not self.after.same(file, self.before)
            if file and is_own and (file, self.text_at(file)) not in self._followed:
                self.unfollowed.append(file)
        else:
            passed = command.words[1 if program.endswith(".sh") else 2 :]
            file = self._shell_script(command)
            text = (file and self.text_at(file)) or ""
            self._followed.add((file, text))
            if program == "make":
                text, passed = _recipes(text, operands), []
            for inner in shell.parse(text, passed):
                self._run(step, inner, depth + 1, file)
        self._redirect(step, command)

    def _files(self, words: list[str]) -> list[str]:
        return [path for word in words for path in expand(self._locate(word), self.before.files)]

    def _python(self, command: Command) -> tuple[str, str]:
        words = command.words
        if command.program.endswith(".py"):
            return self._locate(words[0]), ""
        notebook = next((word for word in words if word.endswith(".ipynb")), None)
        if notebook and _RUNS_NOTEBOOK.search(" ".join(words)):
            return self._locate(notebook), ""
        if not _PYTHON.fullmatch(command.program):
            return "", ""
        converted = (
            [w for w in command.piped.words if w.endswith(".ipynb")] if command.piped else []
        )
        if converted and not command.operands:
            return self._locate(converted[0]), ""
        for word, following in zip(words[1:], [*words[2:], ""], strict=False):
            if word == "-c":
                return "", following
            if word == "-m":
                return self._module(following.replace(".", "/")), ""
            if word.endswith(".py"):
                path = self._locate(word)
                notebook = path.removesuffix(".py") + ".ipynb"
                is_export = not self.text_at(path) and self.text_at(notebook)
                return notebook if is_export else path, ""
        return "", command.stdin or (command.piped and typed_text(command.piped)) or ""

    def _module(self, stem: str) -> str:
        forms = (f"{stem}.py", f"{stem}/__main__.py", f"src/{stem}.py", f"src/{stem}/__main__.py")
        paths = [self._locate(form) for form in forms]
        return next((path for path in paths if self.text_at(path)), paths[0])

    def _shell_script(self, command: Command) -> str:
        if command.program in (*shell.SHELLS, "source", ".") and command.operands:
            return self._locate(command.operands[0])
        if command.program == "make":
            return self._locate("Makefile")
        if command.program.endswith(".sh"):
            return self._locate(command.words[0])
        return ""

    def _copy(self, step: Step, sources: list[str], target: str, remove: bool) -> None:
        place = self._locate(target)
        into_folder = target.endswith(("/", ".")) or len(sources) > 1
        for origin in self._files(sources):
            inside = self._locate(posixpath.join(target, posixpath.basename(origin)))
            path = inside if into_folder or inside in self.after.files else place
            self._write(step, path, "copied", self.text_at(origin), origin=origin)
            if remove:
                self._write(step, origin, "removed", None)

    def _git(self, step: Step, operands: list[str]) -> None:
        if operands[:1] not in (["checkout"], ["restore"]):
            return
        named = self._files(operands[1:])
        for path in list(self.versions) if "." in named else named:
            if path in self.before.files:
                self._write(step, path, "restored", self.before.text(path))

    def _redirect(self, step: Step, command: Command) -> None:
        targets, appends = command.writes, command.appends
        if command.program == "tee":
            targets, appends = command.operands, "-a" in command.words
        elif command.program == "dd":
            targets = [word[3:] for word in command.words if word.startswith("of=")]
        for path in map(self._locate, targets):
            typed = typed_text(command)
            if typed is not None:
                earlier = self._text_before_append(path) if appends else ""
                self._write(step, path, "typed", earlier + typed, typed)
            elif command.program in ("cat", "sed") and command.operands and not command.piped:
                self._write(step, path, "copied", None, origin=self._locate(command.operands[-1]))
            else:
                self._write(step, path, "output", None)

    def _text_before_append(self, path: str) -> str:
        writes = self.versions.get(path)
        return (writes[-1].text if writes else self.before.text(path)) or ""


def _recipes(makefile: str, goals: list[str]) -> str:
    """The commands of the goals, after those of the targets that they name."""
    rules = {
        name: (needs.split(), re.sub(r"(?m)^\t[@-]?", "", recipe))
        for name, needs, recipe in _MAKE_RULE.findall(makefile)
    }
    named = [goal for goal in goals if "=" not in goal]
    wanted = [goal for goal in named or list(rules)[:1] if goal in rules]
    order = [name for goal in wanted for name in (*rules[goal][0], goal) if name in rules]
    variables = {"PYTHON": "python"} | dict(_MAKE_VARIABLE.findall(makefile))
    variables |= dict(goal.split("=", 1) for goal in goals if "=" in goal)
    commands = "\n".join(rules[name][1] for name in order)
    expanded = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), commands)
    return expanded.replace("$$", "$")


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


def play(steps: list[Step], before: Tree, after: Tree, root: str) -> History:
    history = History(before, after, root)
    for step in steps:
        history.play(step)
    return history
