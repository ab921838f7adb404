"""Files. A process in the sandbox opens them, so no path or link can lead to the host."""

from collections import defaultdict

from pydantic import Field

from runner.worker.agents.tools.base import Desk, Outcome, ShellText, Tool, finish
from runner.worker.recording import Call

_EDIT_LIMIT = 2 * 2**20
_READ_LIMIT = 30_000
_TIMEOUT = 30
_PAGES_AT_ONCE = 3


class _Failed(Exception):
    pass


def _on_file(desk: Desk, script: str, path: str, data: bytes | None = None) -> bytes:
    """Run a script that finds the path in $FILE, and return what it prints."""
    printed: dict[str, bytearray] = defaultdict(bytearray)

    def keep(stream: str, piece: bytes) -> None:
        if len(printed[stream]) <= _EDIT_LIMIT:
            printed[stream] += piece

    sandbox = desk.bench.sandbox
    process = sandbox.start(script, keep, variables={"FILE": path}, with_input=data is not None)
    if data is not None:
        process.write(data)
        process.close_input()
    if finish(process, _TIMEOUT) != 0:
        raise _Failed(printed["stderr"][:500].decode(errors="replace") or f"{path} did not answer.")
    return bytes(printed["stdout"])


def _read(desk: Desk, path: str, reader: str) -> bytes:
    is_file = '[ -f "$FILE" ] && [ -r "$FILE" ] || { echo "$FILE is not a file." >&2; exit 1; }'
    return _on_file(desk, f'{is_file}; < "$FILE" {reader}', path)


def _write(desk: Desk, path: str, data: bytes) -> None:
    _on_file(desk, 'mkdir -p -- "$(dirname -- "$FILE")" && cat > "$FILE"', path, data)


class _FileTool(Tool):
    path: ShellText = Field(min_length=1)

    def run(self, desk: Desk, record: Call) -> Outcome:
        try:
            return Outcome(self.act(desk))
        except _Failed as failure:
            return Outcome(str(failure).strip(), 1)

    def act(self, desk: Desk) -> str:
        raise NotImplementedError


class ReadFile(_FileTool):
    """Read lines of a text file."""

    name = "read_file"
    start: int = Field(default=1, ge=1, le=10**12, description="The first line to show.")
    lines: int = Field(default=300, ge=1, le=10**6)

    def act(self, desk: Desk) -> str:
        reader = f"tail -n +{self.start} | head -n {self.lines + 1} | head -c {_READ_LIMIT}"
        data = _read(desk, self.path, reader)
        lines = data.decode(errors="replace").removesuffix("\n").split("\n")
        if len(lines) <= self.lines and len(data) < _READ_LIMIT:
            return "\n".join(lines)
        shown = lines[:-1] or lines
        return "\n".join([*shown, f"[There is more, from line {self.start + len(shown)}.]"])


class WriteFile(_FileTool):
    """Create a file, or replace all of it."""

    name = "write_file"
    content: str

    def act(self, desk: Desk) -> str:
        _write(desk, self.path, self.content.encode())
        return f"Wrote {self.path}."


class EditFile(_FileTool):
    """Replace a piece of text that occurs exactly once in a file."""

    name = "edit_file"
    old: str = Field(min_length=1)
    new: str

    def act(self, desk: Desk) -> str:
        data = _read(desk, self.path, f"head -c {_EDIT_LIMIT + 1}")
        if len(data) > _EDIT_LIMIT:
            raise _Failed(f"{self.path} is over 2 MB. Change it with a command.")
        old = self.old.encode()
        if (found := data.count(old)) != 1:
            raise _Failed(f"`old` occurs {found} times in {self.path}, and must occur once.")
        _write(desk, self.path, data.replace(old, self.new.encode()))
        return f"Edited {self.path}."


class ReadPaper(Tool):
    """Read the text of the paper, three pages at a time."""

    name = "read_paper"
    page: int = Field(default=1, ge=1, description="The first page to show.")

    def run(self, desk: Desk, record: Call) -> Outcome:
        from pypdf import PdfReader

        # This file is the sealed task's own, which the agent cannot change.
        try:
            pages = PdfReader(desk.bench.task.path / "paper.pdf").pages
            numbers = range(self.page, min(self.page + _PAGES_AT_ONCE, len(pages) + 1))
            texts = [f"[Page {n} of {len(pages)}]\n{pages[n - 1].extract_text()}" for n in numbers]
        except Exception as error:  # pypdf raises errors of many kinds on damaged files.
            return Outcome(f"The paper cannot be read as text: {error}", 1)
        if not texts:
            return Outcome(f"The paper has {len(pages)} pages.", 1)
        return Outcome("\n\n".join(texts).encode(errors="replace").decode())
