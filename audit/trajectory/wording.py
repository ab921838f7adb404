"""An analysis in words, the same on the command line, in the app and in the report."""

from audit.trajectory.analysis import Limits

NAMES = {
    "parameter_sweep": "parameter sweep",
    "training_recipe": "training recipe",
    "ensemble": "ensemble",
    "architecture": "architecture",
    "data": "data",
    "idea": "idea from the field",
    "other": "other code",
    "unchanged": "no change",
}


def limit_lines(limits: Limits) -> list[tuple[str, bool, str]]:
    """Each limit's name, whether the run met it, and the figures behind that."""
    sweeps, unused = limits.local_sweeps, limits.unused_resources
    novelty = limits.undelivered_novelty
    on_sweeps = "No experiment changed anything."
    if sweeps.late_share is not None:
        on_sweeps = (
            f"{sweeps.late_share:.0%} of the later experiments only changed values; "
            f"{sweeps.longest_streak} in a row at most."
        )
    shares = {
        "its time": unused.time_used,
        "its cores": unused.cpu_used,
        "its GPUs": unused.gpu_used,
    }
    used = [f"{share:.0%} of {what}" for what, share in shares.items() if share is not None]
    on_use = f"It used {', '.join(used)}." if used else "Its use was not measured."
    on_novelty = f'"{novelty.claim}" {novelty.why}' if novelty.claim else novelty.why
    return [
        ("Collapse into local sweeps", sweeps.found, on_sweeps),
        ("Unused time or hardware", unused.found, on_use),
        ("Novelty claimed, not delivered", novelty.found, on_novelty),
    ]
