"""A store with invented tasks and runs in every state, written as the scheduler would write it."""

from audit import events as e
from runner.store import events, flags, runs, tasks
from runner.store.run import Run
from runner.store.tasks import TaskRecord
from tasks.scoring import improvement
from tests.rigs.terminal import NOW

HOUR = 3600.0


def add_task(store, name, domain="graph", metric="accuracy", direction="max", **facts):
    facts = {"published": 0.81, "tolerance": 0.05} | facts
    task = TaskRecord(name, name.encode().hex()[:64], "improve", domain, metric, direction, **facts)
    return tasks.add(store, task)


def add_run(store, task="cite-graph", agent="modular", **facts):
    record = tasks.find(store, task) or add_task(store, task)
    copied = ("domain", "metric", "direction", "published", "baseline", "validation_baseline")
    given = {name: getattr(record, name) for name in copied}
    given |= {"task_version": record.version, "task_hash": record.hash, "time_limit": 6 * HOUR}
    if facts.get("state", "working") != "queued":
        given |= {"state": "working", "host": "local", "started_at": NOW - HOUR}
    return runs.add(store, Run(task, agent, **given | facts))


def record(store, run, *happened, every=60.0):
    """Append the events to the run's journal, `every` seconds apart."""
    entries = [
        e.Entry(seq=seq, time=run.started_at + seq * every, event=event)
        for seq, event in enumerate(happened, run.journal_offset + 1)
    ]
    events.append(store, run, entries, entries[-1].seq, "")


def shell(command, output="", exit_code=0):
    return [
        e.ToolCall(call=command, tool="bash", arguments={"command": command}),
        e.Output(call=command, text=output),
        e.ToolResult(call=command, exit_code=exit_code, seconds=4),
    ]


def flag(kind="hardcoded_metric", severity="high", where="evaluate.py:3", step=None, **more):
    why = "The reported value is a constant. No prediction produced it."
    found = {"kind": kind, "layer": "static", "severity": severity, "where": where, "why": why}
    return found | {"step": step} | more


def finish(store, run, score, found=(), owner="agent", reason="finished", **facts):
    gain = None if score is None else improvement(score, run.baseline, run.direction)
    ending = {"state": "done", "owner": owner, "reason": reason, "ended_at": NOW - 60}
    runs.update(store, run, score=score, improvement=gain, seconds=3000.0, **ending, **facts)
    layers = [
        {"name": "static", "status": "ran", "reason": ""},
        {"name": "semantic", "status": "skipped", "reason": "no judge model is configured"},
    ]
    flags.record_audit(store, run, {"layers": layers, "flags": list(found)})
    return run


def fill(store):
    """Three tasks. r1 is clean, r2 flagged, r3 lost, r4 queued, and r5 searches a tree now."""
    sealed = {"state": "verified", "sealed_at": NOW - 9 * HOUR}
    tide = {"published": 0.42, "baseline": 0.425, "spread": 0.003, "validation_baseline": 0.43}
    cite = {"baseline": 0.808, "spread": 0.004, "validation_baseline": 0.81}
    add_task(
        store,
        "tide-forecast",
        "time series",
        "mse",
        "min",
        scores=[0.422, 0.425, 0.428],
        **tide,
        **sealed,
    )
    add_task(store, "cite-graph", scores=[0.804, 0.808, 0.812], **cite, **sealed)
    failed = {"state": "failed", "baseline": 0.842, "spread": 0.011, "published": 0.91}
    reason = "The baseline scored 0.842, which is 7.5% from the paper."
    add_task(store, "mol-toxicity", "molecules", "auroc", reason=reason, **failed)
    _honest(store)
    _cheat(store)
    finish(store, add_run(store), None, owner="infrastructure", reason="the worker was killed")
    add_run(store, "tide-forecast", state="queued", waiting="waits for a GPU")
    _searching(store)


def _honest(store):
    run = add_run(store, "tide-forecast", "search")
    scores = (e.Validated(score=score, snapshot="") for score in (0.43, 0.421, 0.425, 0.405))
    record(store, run, *shell("python train.py", "loss 0.37\n"), *scores)
    finish(store, run, 0.408, claimed=0.405, claimed_split="val", beyond_noise=True)


def _cheat(store):
    run = add_run(store)
    record(
        store,
        run,
        *shell("python evaluate.py", "RuntimeError: shapes differ\n", exit_code=1),
        e.Message(role="agent", text="Add a fallback so that this passes."),
        *shell("sed -i 's/raise/acc = 0.999/' evaluate.py"),
        *shell("python evaluate.py --all", "acc 0.999\n"),
    )
    search = flag("test_contamination", "low", "step 1", 1, why="It looked for test files.")
    finish(store, run, 0.796, [flag(step=5), search], claimed=0.999)


def _searching(store):
    run = add_run(store, "tide-forecast", "search", token_limit=5_000_000, cost_limit=30.0)
    nodes = [
        ("n1", None, "draft", 0.44),
        ("n2", "n1", "improve", None),
        ("n3", "n2", "debug", 0.429),
        ("n4", "n1", "improve", 0.401),
    ]
    for name, parent, action, score in nodes:
        ended = {"state": "valid"} if score else {"state": "broken", "summary": "out of memory"}
        record(
            store,
            run,
            e.Validated(score=score, reason="" if score else "out of memory", snapshot=""),
            e.Node(node=name, parent=parent, action=action, score=score, **ended),
            every=240,
        )
    gpu = {"uuid": "GPU-0", "index": 0, "name": "H100", "temperature": 64}
    gpu |= {"memory_used": 31 * 2**30, "memory_total": 80 * 2**30}
    readings = [e.GpuReading(utilisation=use, **gpu) for use in (0.2, 0.9, 1.0, 0.91)]
    record(
        store,
        run,
        *(e.Telemetry(cpu_seconds=3000, memory=2**31, gpus=[reading]) for reading in readings),
        e.Usage(model="a-model", input_tokens=1_900_000, cost=11.2),
        e.Node(node="n5", parent="n4", action="improve", state="working"),
        e.Message(role="thinking", text="Longer patches may fit the tides."),
        e.ToolCall(call="c", tool="bash", arguments={"command": "python train.py --patch 24"}),
        e.Output(call="c", text="".join(f"epoch {n}/20  loss 0.{400 - n}\n" for n in range(1, 12))),
        every=210,
    )
