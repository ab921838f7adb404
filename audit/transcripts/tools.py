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
_LITERAL = re.compile(
    r"""(["']?\bcmd["']?\s*:\s*)?"""
    r"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
)
_SHELLS = {"bash", "sh", "zsh", "dash"}
_PATH = ("file_path", "path", "notebook_path", "filePath", "filename", "file")
_OLD = ("old_string", "old_str", "oldString", "old_text", "oldText", "old")
_NEW = ("new_string", "new_str", "newString", "new_text", "newText", "new")
_INSERTED = ("insert_text", "new_source", "new_str")
_WHOLE = ("file_text", "content", "contents", "text")


def call_step(number: int, tool: str, arguments: Record) -> Step:
    if is_script(tool, arguments):
        command, edits = _script_actions(arguments["input"])
    else:
        command = _command(tool.lower(), arguments)
        edits = _patch_edits(tool.lower(), arguments, command) or _file_edits(arguments)
    return Step(number, "tool", tool=tool, arguments=arguments, command=command, edits=edits)


def is_script(tool: str, arguments: Record) -> bool:
    """Codex's `exec` takes JavaScript, which calls the other tools."""
    return tool == "exec" and isinstance(arguments.get("input"), str)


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


def _script_actions(script: str) -> tuple[str, list[Edit]]:
    """The commands and patches that stand in the script as literals."""
    literals = [(is_command, _unquoted(text)) for is_command, text in _LITERAL.findall(script)]
    commands = [text for is_command, text in literals if is_command]
    patches = [text for _, text in literals if "*** Begin Patch" in text]
    return "\n".join(commands), [edit for patch in patches for edit in patch_edits(patch)]


def _unquoted(literal: str) -> str:
    text = loose.parsed(literal) if literal.startswith('"') else literal
    return text if isinstance(text, str) and text != literal else literal[1:-1].replace("\\n", "\n")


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
