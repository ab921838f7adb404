"""A run's log as the items of a `Log` pane: step by step, or line by line."""

from dataclasses import dataclass, field

from app.tui.widgets.line import Line, Span, Tone
from app.tui.widgets.log import Item
from runner.store import Store, logs, transcript
from runner.store.run import Run
from tasks.units import show_duration

_NAMES = {"bash": "run", "thinking": "think", "validated": "val", "submitted": "submit"}
_TONES: dict[str, Tone] = {
    "thinking": "dim",
    "assay": "dim",
    "user": "dim",
    "agent": "bold",
    "validated": "good",
    "submitted": "good",
}
_WITHIN_A_STEP = ("output", "text", "result")
_INDENT = " " * 11


@dataclass
class Steps:
    """Each step with the last few lines that it printed. The keys are step numbers."""

    store: Store
    run: Run
    flagged: set[int | None] = field(default_factory=set)

    def after(self, key: int, limit: int) -> list[Item]:
        return [self._item(step) for step in transcript.steps(self.store, self.run, key, limit)]

    def before(self, key: int, limit: int) -> list[Item]:
        steps = transcript.steps(self.store, self.run, key, limit, backwards=True)
        return [self._item(step) for step in steps]

    def _item(self, step: transcript.Step) -> Item:
        flag: Span = ("! " if step.head.step in self.flagged else "", "bad")
        lines: list[Line] = [[f"{step.head.step:>3} ", *_head(self.run, step.head, flag)]]
        if hidden := step.length - len(step.tail):
            lines.append([(f"{_INDENT}… {hidden:,} more line{'s' * (hidden > 1)}", "dim")])
        lines += [[_INDENT, _body(line)] for line in step.tail]
        return Item(step.head.step, lines)


@dataclass
class Lines:
    """Every line. The keys count from 0."""

    store: Store
    run: Run

    def after(self, key: int, limit: int) -> list[Item]:
        return [self._item(line) for line in logs.lines(self.store, self.run, key, limit)]

    def before(self, key: int, limit: int) -> list[Item]:
        end = min(key + 1, self.run.line_count)
        start = max(0, end - limit)
        return self.after(start, max(0, end - start))

    def _item(self, line: logs.Line) -> Item:
        if line.kind in _WITHIN_A_STEP:
            return Item(line.n, [[_body(line, output="")]])
        return Item(line.n, [[(f"step {line.step} ", "key"), *_head(self.run, line)]])


def _head(run: Run, line: logs.Line, mark: Span = ("", "")) -> list[Span]:
    when = show_duration(max(0.0, line.time - (run.started_at or line.time)))
    name = _NAMES.get(line.kind, line.kind)
    tone = _TONES.get(line.kind, "live")
    text: Span = (line.text, "dim" if tone == "dim" else "")
    return [(f"{when:>6} ", "dim"), (f"{name:<7} ", tone), mark, text]


def _body(line: logs.Line, output: Tone = "dim") -> Span:
    if line.kind != "result":
        return (line.text, output)
    passed = line.text.partition(",")[0] == "exit 0"
    return (f"✓ {line.text}", "good") if passed else (f"✗ {line.text}", "bad")
