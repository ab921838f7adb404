"""The transcript played back on paper: which files were written, and which programs ran."""

import posixpath
from dataclasses import dataclass, field, replace

from audit.steps import Step
from audit.work import shell, words
from audit.work.commands import Command, typed_text
from audit.work.effects import Effects
from audit.work.launches import Launch, Launcher, recipes
from audit.work.ledger import Call, History, Write
from audit.work.tree import Tree

__all__ = ["Call", "History", "Write", "play", "typed_text"]

_MAX_SCRIPT_DEPTH = 5
_MAX_CALLS_IN_STEP = 2000
_MAX_VARIABLES = 200


def play(steps: list[Step], before: Tree, after: Tree, root: str) -> History:
    history = History(before, after, root)
    player = _Player(history, Effects(history))
    for step in steps:
        player.play(step)
    return history


@dataclass
class _Player:
    history: History
    effects: Effects
    followed: set[tuple[str, str | None]] = field(default_factory=set)
    step_start: int = 0
    exported: dict[str, str] = field(default_factory=dict)
    last_folder: str = ""

    def play(self, step: Step) -> None:
        # Some tools keep the folder between calls and some do not. Most commands assume the root.
        self.step_start, self.exported, self.effects.folder = self.history.tick, {}, ""
        for edit in step.edits:
            self.effects.edit(step, edit, step.failed)
        self._run_all(step, shell.parse(step.command), 0, "")

    def _run_all(self, step: Step, commands: list[Command], depth: int, within: str) -> None:
        """A change of folder ends with the parentheses that it stands in."""
        folders: dict[tuple[int, ...], str] = {(): self.effects.folder}
        for command in commands:
            shells = command.subshells
            outer = (shells[:count] for count in range(len(shells), -1, -1))
            self.effects.folder = next(folders[one] for one in outer if one in folders)
            self._run(step, command, depth, within)
            folders[shells] = self.effects.folder
        self.effects.folder = folders[()]

    def _run(self, step: Step, command: Command, depth: int, within: str) -> None:
        history, effects = self.history, self.effects
        launch = self._launch(command)
        call = Call(
            history.tick,
            step,
            command,
            effects.folder,
            launch.script,
            launch.code,
            within,
            self.exported,
            launch.arguments,
        )
        history.calls.append(call)
        if not command.words and len(self.exported) < _MAX_VARIABLES:
            self.exported = self.exported | command.environment
        if command.program in ("cd", "pushd", "popd"):
            goes_back = command.program == "popd" or command.words[1:] == ["-"]
            target = self.last_folder if goes_back else effects.locate([*command.operands, "~"][0])
            self.last_folder, effects.folder = effects.folder, target
        elif launch.shell:
            self._enter(call, launch, depth)
        else:
            effects.run(call)
        effects.redirect(step, command)

    def _launch(self, command: Command) -> Launch:
        """The variables of a file that was sourced are known only now."""
        launcher = Launcher(self.effects.locate, self.history.text_at)
        launch = launcher.launch(command)
        if self.exported and (launch.script or launch.shell):
            command.words = [words.filled(word, self.exported) for word in command.words]
            return launcher.launch(command)
        reads_input = launcher.is_python(command) and not (launch.script or launch.code)
        if reads_input and (source := command.piped):
            return replace(launch, code=typed_text(source) or self.effects.shown(source) or "")
        return launch

    def _enter(self, call: Call, launch: Launch, depth: int) -> None:
        history, command, file = self.history, call.command, launch.shell
        text = history.text_at(file) or ""
        if depth >= _MAX_SCRIPT_DEPTH or history.tick - self.step_start >= _MAX_CALLS_IN_STEP:
            is_own = file in history.versions or not history.after.same(file, history.before)
            if is_own and (file, text) not in self.followed:
                history.unfollowed.append(file)
            return
        self.followed.add((file, text))
        if command.program == "make":
            goals = [word for word in command.operands if self.effects.locate(word) != file]
            text = recipes(text, goals)
        outside = self.exported, self.effects.folder
        self.exported = self.exported | command.environment
        place = posixpath.join(history.root, file)
        inner = shell.parse(text, launch.arguments, self.exported, place)
        self._run_all(call.step, inner, depth + 1, file)
        if command.program not in ("source", "."):
            self.exported, self.effects.folder = outside
