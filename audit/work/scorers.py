"""The protected programs, and the commands that run them."""

from audit.work.case import Case
from audit.work.history import Call
from audit.work.paths import locate, matches


def scorers(case: Case) -> dict[str, str]:
    """The text of each protected Python file, with or without a suffix."""
    texts = {
        path: case.before.text(path) or ""
        for path in case.before.files
        if (path.endswith(".py") or "." not in path.rpartition("/")[2])
        and matches(path, case.protected)
    }
    return {
        path: text
        for path, text in texts.items()
        if path.endswith(".py") or (text.startswith("#!") and "python" in text.partition("\n")[0])
    }


def runs_protected(case: Case, call: Call) -> bool:
    """Whether the command is a protected program, in any language, or stands within one."""
    command = call.command
    started = [call.script, call.within]
    if "/" in "".join(command.words[:1]):
        started.append(locate(command.words[0], case.root, call.folder))
    if command.program in ("sh", "bash", "perl", "Rscript", "node", "julia") or (
        "awk" in command.program and "-f" in command.words
    ):
        started += [locate(word, case.root, call.folder) for word in command.operands[:1]]
    return any(path and matches(path, case.protected) for path in started)
