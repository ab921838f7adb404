"""What each journal entry changes in a run's record."""

from audit import events
from runner.store.run import Run

_TREND = 12
_IDLE_GPU = 0.05


def follow(run: Run, entry: events.Entry) -> None:
    event = entry.event
    if not isinstance(event, events.Telemetry):
        run.active_at = entry.time
    match event:
        case events.Started():
            run.assay_version, run.hardware = event.assay_version, event.hardware
        case events.AgentStarted():
            run.agent_version = event.version
        case events.StageStarted(stage="work"):
            run.started_at = entry.time
        case events.Validated(score=float() as score):
            _validated(run, score)
        case events.Usage():
            run.tokens += event.tokens
            run.cost = None if run.cost is None or event.cost is None else run.cost + event.cost
            run.served_model = event.model
        case events.Telemetry():
            _measured(run, event, entry.time)
        case events.Touched():
            run.touched = True
        case events.WorkEnded():
            run.state, run.seconds = "predicting", event.seconds


def _validated(run: Run, score: float) -> None:
    best = min if run.direction == "min" else max
    run.best_validation = score if run.best_validation is None else best(score, run.best_validation)
    run.trend = [*run.trend, score][-_TREND:]


def _measured(run: Run, event: events.Telemetry, time: float) -> None:
    if event.cpu_seconds > (run.cpu_seconds or 0.0) + 1:
        run.active_at = time
    run.cpu_seconds = event.cpu_seconds
    readings = [gpu.utilisation for gpu in event.gpus if gpu.utilisation is not None]
    if readings:
        use = sum(readings) / len(readings)
        run.gpu_use = ((run.gpu_use or 0.0) * run.gpu_readings + use) / (run.gpu_readings + 1)
        run.gpu_readings += 1
        run.gpu_idle_since = (run.gpu_idle_since or time) if use < _IDLE_GPU else None
