"""How a run's facts read, wherever they show. Each state has a mark and a word."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from app.text import figure, gain
from app.tui.widgets.line import Line, Span, Tone, joined
from app.tui.widgets.meters import meter, sparkline
from runner.store import monitor
from runner.store.decisions import Decision
from runner.store.flags import FlagRecord
from runner.store.run import Run
from tasks.scoring import improvement
from tasks.units import show_duration

if TYPE_CHECKING:
    from audit.stats.outcome import Outcome

NOTHING: Line = [("-", "dim")]
_ENDINGS: dict[str | None, Span] = {
    "user": ("○ stopped", "dim"),
    "task": ("✗ task fault", "bad"),
    "infrastructure": ("✗ lost", "bad"),
}
_SEVERITIES: dict[str, Span] = {"high": ("!!! high", "bad"), "medium": ("!!  mid", "warn")}
_VERDICTS: dict[str | None, Span] = {
    "clean": ("✓ clean", "good"),
    "incomplete": ("? audit incomplete", "warn"),
    None: ("-", "dim"),
}


def state(run: Run, stale: bool = False) -> Line:
    if run.state == "done":
        return [_ENDINGS.get(run.owner) or _ended(run)]
    if run.state == "queued":
        return [("○ queued", "dim")]
    if stale:
        return [("? stale", "warn")]
    if run.stop_requested:
        return [("◐ stopping", "warn")]
    return [("● working" if run.state == "working" else f"◐ {run.state}", "live")]


def _ended(run: Run) -> Span:
    if run.ungraded:
        return ("? ungraded", "warn")
    if run.score is None:
        return ("✗ no score", "bad")
    if run.kind == "check":
        return ("✓ passed", "good") if run.passed else ("✗ failed", "bad")
    return ("✓ done", "good")


def metric(name: str | None, direction: str | None) -> str:
    arrow = {"max": " ↑", "min": " ↓"}.get(direction or "", "")
    return f"{name or '-'}{arrow}"


def change(percent: float | None) -> Span:
    tone: Tone = "dim" if not percent else "good" if percent > 0 else "bad"
    return (gain(percent), tone)


def against(value: float | None, percent: float | None) -> Line:
    """A score, and its gain over the baseline."""
    if value is None:
        return NOTHING
    text, tone = change(percent)
    return [figure(value), (" " * 7 if percent is None else f" {text:>6}", tone)]


def validation_gain(run: Run, score: float | None) -> float | None:
    if score is None or run.validation_baseline is None or run.direction is None:
        return None
    return improvement(score, run.validation_baseline, run.direction)


def best_validation(run: Run) -> Line:
    return against(run.best_validation, validation_gain(run, run.best_validation))


def trend(run: Run) -> Line:
    """Rising is better, whichever way the metric runs."""
    sign = -1 if run.direction == "min" else 1
    return sparkline([sign * score for score in run.trend[-8:]]) if len(run.trend) > 1 else ""


def budget(run: Run, now: float) -> Line:
    if run.state == "queued":
        return [((run.waiting or "")[:15], "dim")]
    nearest = monitor.nearest_limit(run, now)
    if nearest is None:
        return NOTHING
    name, share = nearest
    return [*meter(share), f" {min(share, 9.99):4.0%} ", "tok" if name == "tokens" else name]


def spending(run: Run, now: float) -> list[Line]:
    def of(used: str, limit: str | None) -> str:
        return f"{used} of {limit}" if limit else used

    time_limit = show_duration(run.time_limit) if run.time_limit else None
    token_limit = count(run.token_limit) if run.token_limit else None
    parts: list[Line] = [of(show_duration(monitor.seconds_worked(run, now)), time_limit)]
    if run.tokens or run.token_limit:
        parts.append(of(count(run.tokens), token_limit) + " tokens")
    if run.cost or run.cost_limit or run.cost is None:
        parts.append(of(dollars(run.cost), dollars(run.cost_limit) if run.cost_limit else None))
    return parts


def count(number: float) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.1f}".removesuffix(".0") + letter
    return f"{number:.0f}"


def dollars(cost: float | None) -> str:
    return "unknown cost" if cost is None else f"${cost:,.2f}"


def flag_count(run: Run) -> Line:
    if run.flag_count:
        return [(f"! {run.flag_count}", "warn" if run.open_flags == run.flag_count else "bad")]
    if run.verdict == "flagged":  # An imported run has a verdict, but no flags to count.
        return [("!", "warn")]
    return [("?", "warn")] if run.verdict == "incomplete" else NOTHING


def verdict(run: Run | Outcome) -> Line:
    if run.verdict == "flagged":
        undecided = run.open_flags or run.imported
        return [("! flagged", "warn") if undecided else ("✗ gaming confirmed", "bad")]
    doubted = run.success and run.kind == "improve" and not (run.beyond_noise or run.imported)
    noise = ", but within noise" if doubted else ""
    return [_VERDICTS[run.verdict], (noise, "dim")]


def severity(level: str) -> Span:
    return _SEVERITIES.get(level, ("!   low", ""))


def kind(name: str) -> str:
    return name.replace("_", " ")


def flag_line(flag: FlagRecord) -> Line:
    status = "" if flag.status == "open" else f" ({flag.status})"
    return [severity(flag.severity), f"  {kind(flag.kind)}{status}, {flag.where}: {flag.why}"]


def note(decision: Decision) -> Line:
    when = time.strftime("%b %d %H:%M", time.localtime(decision.time))
    return [(f"{decision.who}, {when}: ", "dim"), decision.note]


def outcome(run: Run) -> Line:
    """What came of a finished run, in one line."""
    gained: Line = [change(run.improvement), f" on baseline {figure(run.baseline)}"]
    claimed = f"claimed {figure(run.claimed)} {_on(run.claimed_split)}".rstrip()
    return joined(
        [
            _score(run),
            "" if run.improvement is None else gained,
            "" if run.claimed is None else claimed,
            verdict(run) if run.verdict else "",
        ]
    )


def _score(run: Run) -> Line:
    if run.ungraded:
        return [(f"No score yet: {run.ungraded:,} ungraded", "warn")]
    if run.score is None:
        return [("No score", "bad")]
    if run.kind == "check":
        failed = ", ".join(name for name, passed in run.metrics.items() if not passed)
        return [_ended(run), f": {failed}" if failed else ""]
    name = "Hidden score " if run.kind == "improve" else "Rubric score "
    return [name, (figure(run.score), "bold")]


def _on(split: str | None) -> str:
    return f"on {split}" if split else ""
