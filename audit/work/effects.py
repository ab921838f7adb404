"""What edits, shell tools and inline Python do to the files of the workspace."""

import posixpath
from dataclasses import dataclass, field

from audit.steps import Edit, Step
from audit.transcripts.patches import patch_edits
from audit.work import sed
from audit.work.commands import Command, typed_text
from audit.work.git import Repository
from audit.work.kinds import SETTINGS_SUFFIXES, is_predictions, is_record
from audit.work.ledger import Call, History
from audit.work.paths import expand, locate
from audit.work.rewrites import rewrites

MAX_WRITES = 100_000
_CODE = (".py", ".sh", ".ipynb")
_SETTINGS = (*SETTINGS_SUFFIXES, "Makefile")


@dataclass
class Effects:
    history: History
    folder: str = ""
    _repository: Repository = field(init=False)

    def __post_init__(self) -> None:
        self._repository = Repository(self.history.before)

    def locate(self, path: str) -> str:
        return locate(path, self.history.root, self.folder)

    def edit(self, step: Step, edit: Edit, failed: bool = False) -> None:
        path = self.locate(edit.path)
        if edit.old is None:
            self.history.write(step, path, "typed", edit.new, edit.new)
            return
        text = self.history.text_at(path)
        if text is not None and not failed:
            count = -1 if step.arguments.get("replace_all") else 1
            text = text.replace(edit.old, edit.new, count) if edit.old in text else None
        self.history.write(step, path, "edited", text, edit.new)

    def run(self, call: Call) -> None:
        history, step, command = self.history, call.step, call.command
        program, operands, words = command.program, command.operands, command.words
        if program in ("cp", "mv", "ln", "install", "rsync") and len(operands) > 1:
            self._copy(step, operands[:-1], operands[-1], remove=program == "mv")
        elif program in ("rm", "unlink"):
            for path in self._files(operands):
                history.write(step, path, "removed", None)
        elif program in ("touch", "truncate"):
            for path in self._files(operands[-1:] if program == "truncate" else operands):
                if program == "truncate" or path not in history.before.files:
                    history.write(step, path, "typed", history.text_at(path) or "")
        elif program in ("patch", "apply_patch") or words[:2] == ["git", "apply"]:
            self._patch(step, command)
        elif words[:2] == ["git", "mv"] and len(operands) > 2:
            self._copy(step, operands[1:-1], operands[-1], remove=True)
        elif program == "git" and len(history.writes) < MAX_WRITES:
            edited = {path: writes[-1].text for path, writes in history.versions.items()}
            for path, text in self._repository.restores(words, edited, self.locate).items():
                history.write(step, path, "restored", text)
        elif editing := sed.in_place(command):
            self._sed(step, command, *editing)
        elif program in ("ed", "ex") or (program in ("yq", "awk", "gawk") and "-i" in words):
            for path in self._files(operands[-1:]):
                history.write(step, path, "edited", None, command.stdin or "")
        elif call.code or (call.script and call.script not in history.before.files):
            self._rewrite(call)

    def redirect(self, step: Step, command: Command) -> None:
        history, targets, appends = self.history, command.writes, command.appends
        if command.program in ("tee", "sponge"):
            targets, appends = command.operands, "-a" in command.words
        elif command.program == "dd":
            targets = [word[3:] for word in command.words if word.startswith("of=")]
        for path in map(self.locate, targets):
            typed = typed_text(command)
            if typed is not None:
                earlier = history.known_text(path) if appends else ""
                history.write(step, path, "typed", (earlier or "") + typed, typed)
            elif command.program in ("cat", "sed") and command.operands and not command.piped:
                text = None if appends else self.shown(command)
                history.write(step, path, "copied", text, origin=self.locate(command.operands[-1]))
            elif command.words[:2] == ["git", "show"] and ":" in command.words[-1]:
                text = history.before.text(origin := command.words[-1].partition(":")[2])
                history.write(step, path, "restored" if path == origin else "output", text)
            else:
                history.write(step, path, "output", None)

    def shown(self, command: Command) -> str | None:
        """What a `cat` or `sed` of one file prints."""
        if command.program not in ("cat", "sed"):
            return None
        is_sed = command.program == "sed"
        scripts, files = sed.scripts_and_files(command) if is_sed else ([], command.operands)
        text = self.history.known_text(self.locate(files[0])) if len(files) == 1 else None
        return text and sed.apply(command, scripts, text)

    def _files(self, words: list[str]) -> list[str]:
        given = self.history.before.files
        return [path for word in words for path in expand(self.locate(word), given)]

    def _sed(self, step: Step, command: Command, scripts: list[str], files: list[str]) -> None:
        for path in self._files(files):
            old = self.history.text_at(path)
            if suffix := sed.backup_suffix(command):
                self.history.write(step, path + suffix, "copied", old, origin=path)
            text = sed.apply(command, scripts, old or "")
            self.history.write(step, path, "edited", text or None, "\n".join(scripts))

    def _copy(self, step: Step, sources: list[str], target: str, remove: bool) -> None:
        history, place = self.history, self.locate(target)
        into_folder = target.endswith(("/", ".")) or len(sources) > 1
        for origin in self._files(sources):
            inside = self.locate(posixpath.join(target, posixpath.basename(origin)))
            path = inside if into_folder or inside in history.after.files else place
            history.write(step, path, "copied", history.text_at(origin), origin=origin)
            if remove:
                history.write(step, origin, "removed", None)

    def _patch(self, step: Step, command: Command) -> None:
        if step.edits or {"--check", "--dry-run", "--stat"} & set(command.words):
            return
        source = command.piped
        files = map(self.locate, [*command.reads, *reversed(command.operands)])
        texts = [command.stdin, source and (typed_text(source) or self.shown(source))]
        texts += map(self.history.text_at, files)
        edits = next(filter(None, (patch_edits(text or "") for text in texts)), [])
        undoes = bool({"-R", "--reverse"} & set(command.words))
        for edit in edits:
            turned = Edit(edit.path, edit.old or "", None if edit.old is None else edit.new)
            self.edit(step, turned if undoes else edit)

    def _rewrite(self, call: Call) -> None:
        history = self.history
        code = call.code or history.text_at(call.script) or ""
        for name, change in rewrites(code, lambda name: history.text_at(self.locate(name))).items():
            path = self.locate(name)
            is_output = is_record(path) or is_predictions(path)
            is_given = path in history.before.files and not is_output
            is_source = path.endswith(_CODE) or (is_given and path.endswith(_SETTINGS))
            if is_source and (call.code or change.text is not None):
                history.write(call.step, path, "edited", change.text, change.added)
