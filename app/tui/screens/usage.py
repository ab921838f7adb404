"""What a run has done with its hardware."""

from collections.abc import Sequence

from app.tui.widgets.line import Line, Span, joined
from app.tui.widgets.meters import meter, sparkline
from audit.events import Telemetry
from runner.store.run import Run
from tasks.units import show_duration, show_size

READINGS = 12


def usage_lines(run: Run, readings: Sequence[Telemetry]) -> list[Line]:
    if not readings:
        return [[("No reading yet.", "dim")]]
    last = readings[-1]
    lines: list[Line] = []
    for gpu in last.gpus:
        history = [g.utilisation for it in readings for g in it.gpus if g.uuid == gpu.uuid]
        held: Line = ["memory ", *memory(gpu.memory_used, gpu.memory_total)]
        name = f"GPU {gpu.index} {gpu.name}"
        lines.append(joined([name, use(history), held, temperature(gpu.temperature)], "   "))
    mean = "" if run.gpu_use is None else f"mean GPU use {run.gpu_use:.0%}"
    processor = f"CPU time {show_duration(last.cpu_seconds)}"
    in_use = f"memory {show_size(last.memory)}" if run.state == "working" else ""
    return [*lines, joined([processor, in_use, mean])]


def use(history: Sequence[float | None]) -> list[Span]:
    if not history or history[-1] is None:
        return [("no data", "dim")]
    return [*sparkline(history, span=(0, 1)), (f" {history[-1]:4.0%}", "")]


def memory(used: int | None, total: int | None) -> list[Span]:
    if used is None or not total:
        return [("no data", "dim")]
    return [*meter(used / total), (f" {used / 2**30:.0f}/{total / 2**30:.0f} GB", "")]


def temperature(degrees: float | None) -> str:
    return "-" if degrees is None else f"{degrees:.0f}°C"
