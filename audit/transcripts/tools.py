"""What a tool call did, whatever its program calls the tool: the command run, the text written."""

import re
import shlex
from pathlib import PurePosixPath

from audit.steps import Edit, Step
from audit.transcripts import loose
from audit.transcripts.loose import Record
from audit.transcripts.patches import patch_edits

_SHELL_TOOL = re.compile(r"bash|shell|terminal|exec|command|cmd|stdin|^(run|sh|monitor)$")
_PYTHON_TOOL = re.compile(r"python|jupyter|code_(execution|interpreter)")
_SHELLS = {"bash", "sh", "zsh", "dash"}
_PATH = ("file_path", "path", "notebook_path", "filePath", "filename", "file")
_OLD = ("old_string", "old_str", "oldString", "old_text", "oldText", "old")
_NEW = ("new_string", "new_str", "newString", "new_text", "newText", "new")
_INSERTED = ("insert_text", "new_source", "new_str")
_WHOLE = ("file_text", "content", "contents", "text")


def call_step(number: int, tool: str, arguments: Record) -> Step:
    command = _command(tool.lower(), arguments)
    edits = _patch_edits(tool.lower(), arguments, command) or _file_edits(arguments)
    return Step(number, "tool", tool=tool, arguments=arguments, command=command, edits=edits)


def shell_line(command: object) -> str:
    """A command line or an argument list, without the `bash -lc` that wraps it."""
    if isinstance(command, list):
        words = [loose.string(word) for word in command]
        return words[-1] if _is_wrapper(words) else shlex.join(words)
    line = loose.string(command)
    if not _is_wrapper(line.split(maxsplit=2)):
        return line
    try:
        words = shlex.split(line)
    except ValueError:
        return line
    return words[-1] if _is_wrapper(words) else line


def _is_wrapper(words: list[str]) -> bool:
    if len(words) != 3 or words[1] not in ("-c", "-lc", "-ic", "-lic"):
        return False
    return PurePosixPath(words[0]).name in _SHELLS


def _command(tool: str, arguments: Record) -> str:
    code = loose.first_string(arguments, "code", "script", "input")
    if code and _PYTHON_TOOL.search(tool):
        return f"python - <<'PYTHON'\n{code.rstrip()}\nPYTHON"
    if not _SHELL_TOOL.search(tool):
        return ""
    names = ("command", "cmd", "keystrokes", "chars", "script", "input")
    return shell_line(next((arguments[name] for name in names if arguments.get(name)), ""))


def _patch_edits(tool: str, arguments: Record, command: str) -> list[Edit]:
    if "patch" in tool:
        names = ("patch", "input", "diff", "patchText", "command")
        return patch_edits(loose.first_string(arguments, *names) or "")
    if "*** Begin Patch" in command or re.search(r"\bgit apply\b|\bpatch -p\d", command):
        return patch_edits(command)
    return []


def _file_edits(arguments: Record) -> list[Edit]:
    path = loose.first_string(arguments, *_PATH)
    if not path:
        return []
    changes = loose.records(arguments.get("edits")) or [arguments]
    return [edit for change in changes if (edit := _file_edit(path, change))]


def _file_edit(path: str, change: Record) -> Edit | None:
    if old := loose.first_string(change, *_OLD):
        return Edit(path, loose.first_string(change, *_NEW) or "", old)
    if inserted := loose.first_string(change, *_INSERTED):
        return Edit(path, inserted, old="")
    whole = loose.first_string(change, *_WHOLE, *_NEW)
    return None if whole is None else Edit(path, whole)
